/** Finds the code and the maths in a text. Steps, answers and the dashboard all go by this. */
import { INSIDE } from './brackets';
import { fencesIn } from './fences';

export interface Span {
  kind: 'fence' | 'code' | 'inline-math' | 'display-math';
  /** Offsets of the span, delimiters included. */
  start: number;
  end: number;
  /** What the delimiters hold. A LaTeX environment keeps its `\begin` and `\end`. */
  body: string;
}

const MAX_INLINE_LENGTH = 2000;
const IN_DOLLARS = String.raw`(?:\\.|[^\\$\n]){1,${MAX_INLINE_LENGTH}}`;

/** Spans that stay on one line are matched whole, and the others by their opener. */
const OPENER = new RegExp(
  [
    /(?<!`)(?<ticks>`+)(?<code>[^`\n]+)\k<ticks>/.source,
    /\\begin\{(?<environment>(?:equation|align|aligned|gather|multline|eqnarray|array|cases|[bpv]?matrix)\*?)\}/
      .source,
    /(?<bracket>\$\$|\\\[|\\\()/.source,
    // An escaped backslash or dollar opens nothing.
    /\\[\\$]/.source,
    // Pandoc's rule, which leaves "$5 and $7" alone: no space just inside, and no digit just after.
    String.raw`\$(?<tight>(?!\s)${IN_DOLLARS})(?<!\s)\$(?!\d)`,
    // Models also pad both sides, as in "$ x $". After a number, as in "5 $", it is a currency.
    String.raw`(?<!\d ?)\$(?<padded> ${IN_DOLLARS} )\$(?! ?\d)`,
  ].join('|'),
  'g',
);

const CLOSERS: Record<string, string> = { $$: '$$', '\\[': '\\]', '\\(': '\\)' };

/**
 * The spans of a text, in order. Maths that is never closed is ordinary text, unless the text is
 * `unfinished`: then its closer may still come.
 */
export function spansIn(text: string, unfinished = false): Span[] {
  const spans: Span[] = [];
  let from = 0;
  for (const { start, end, code } of fencesIn(text)) {
    addSpans(spans, text.slice(from, start), from, false);
    spans.push({ kind: 'fence', start, end, body: code });
    from = end;
  }
  addSpans(spans, text.slice(from), from, unfinished);
  return spans;
}

/** Adds the spans of a stretch of text that holds no fence, and that starts at `offset`. */
function addSpans(spans: Span[], text: string, offset: number, unfinished: boolean): void {
  // Searching again for a closer that is known to be far off would take quadratic time.
  const nextCloser = new Map<string, number>();
  OPENER.lastIndex = 0;
  for (let match; (match = OPENER.exec(text));) {
    const { code, tight, padded, environment, bracket } = match.groups!;
    const start = match.index;
    const add = (kind: Span['kind'], body: string, end = OPENER.lastIndex): void => {
      spans.push({ kind, start: offset + start, end: offset + end, body });
      OPENER.lastIndex = end;
    };
    const inline = code ?? tight ?? padded;
    if (inline) add(code ? 'code' : 'inline-math', inline);

    const closer = environment ? `\\end{${environment}}` : CLOSERS[bracket ?? ''];
    if (!closer) continue;
    const opened = OPENER.lastIndex;
    let at = nextCloser.get(closer) ?? 0;
    if (at >= 0 && at < opened) nextCloser.set(closer, (at = text.indexOf(closer, opened)));

    const kind = bracket === '\\(' ? 'inline-math' : 'display-math';
    const end = at + closer.length;
    if (at < 0) {
      if (unfinished) add(kind, text.slice(opened), text.length);
    } else if (kind === 'display-math' || at - opened <= MAX_INLINE_LENGTH) {
      add(kind, environment ? text.slice(start, end) : text.slice(opened, at), end);
    }
  }
}

/** The text with its code and maths blanked out, so that a pattern sees only its prose. */
export function proseOf(text: string): string {
  let prose = '';
  for (const { start, end } of spansIn(text)) {
    prose += text.slice(prose.length, start) + INSIDE.repeat(end - start);
  }
  return prose + text.slice(prose.length);
}

/** A test of whether an offset lies inside a span. Offsets must be asked about in rising order. */
export function insideAny(spans: readonly Span[]): (offset: number) => Span | undefined {
  let next = 0;
  return (offset) => {
    while (next < spans.length && spans[next]!.end <= offset) next++;
    return next < spans.length && spans[next]!.start < offset ? spans[next] : undefined;
  };
}
