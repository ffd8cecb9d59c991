/** Splits a solution into steps, never inside code or maths. */

/** A full stop after one of these ends no sentence: a title, an initial or a list's number. */
const ABBREVIATION = String.raw`(?:\b(?:Mrs?|Ms|Dr|Prof|St|No|Fig|Eq|vs|cf|approx|e\.g|i\.e|v)|(?:^|[.:] )(?:Step )?\d{1,3}|\.\p{Lu}|\p{Lu}\p{Ll}{1,20} \p{Lu})\.`;

/** Coarsest first. The first kind of break that the text has is the one used. */
const BREAKS = [
  /\n[^\S\n]*\n/g,
  /\n(?=(?:#{1,6} )?\*{0,2}(?:step ?\d|\d{1,3}[.)]\*{0,2} |\(\d{1,3}\) ))/gi,
  /\n/g,
  new RegExp(
    String.raw`(?<=[.!?]["'”’)*]{0,2})(?<!${ABBREVIATION})[^\S\n]+(?=[\p{Lu}\p{Lo}\d$\\"“¿¡*])|(?<=[。！？])(?![」』”）。！？])`,
    'gu',
  ),
];

/** Where code or maths starts. The inline kinds are matched whole. */
const OPENER = new RegExp(
  [
    /^[ \t>]*(?:[-*+] |\d+[.)] )?(?<fence>`{3,}(?![^\n]*`)|~{3,})/,
    /\\begin\{(?<environment>(?:equation|align|aligned|gather|multline|eqnarray|array|cases|[bpv]?matrix)\*?)\}/,
    /(?<bracket>\$\$|\\\[|\\\()/,
    /\\[\\$]/,
    /`[^`\n]+`/,
    /\$[^\s$][^$\n]*(?<!\s)\$(?![\d$])/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gm',
);

const CLOSERS: Record<string, string> = { $$: '$$', '\\[': '\\]', '\\(': '\\)' };

type Span = [start: number, end: number];

/**
 * Splits on blank lines; failing that on numbered lines, then single lines, then sentences.
 * Stops after `limit` steps, and leaves the rest of the text in the last one.
 */
export function splitSteps(text: string, limit = Infinity): string[] {
  const trimmed = text.trim();
  const spans = unbreakableSpans(trimmed);
  for (const pattern of BREAKS) {
    const steps = splitOutside(trimmed, pattern, spans, limit);
    if (steps.length > 1) return steps;
  }
  return trimmed ? [trimmed] : [];
}

/**
 * Where the step after the first one starts, in a text that is still being written. Null until a
 * blank line outside code and maths has been followed by more text.
 */
export function secondStepStart(text: string): number | null {
  // Maths that is not closed yet may still be.
  const [first, rest] = splitOutside(text, BREAKS[0]!, unbreakableSpans(text, true), 2);
  if (!rest) return null;
  const start = text.indexOf(rest, text.indexOf(first!) + first!.length);
  return text.lastIndexOf('\n', start) + 1;
}

function splitOutside(text: string, pattern: RegExp, spans: Span[], limit: number): string[] {
  const steps: string[] = [];
  let start = 0;
  let next = 0;
  for (const { index } of text.matchAll(pattern)) {
    if (steps.length + 1 >= limit) break;
    while (next < spans.length && spans[next]![1] <= index) next++;
    if (next < spans.length && spans[next]![0] < index) continue;
    const step = text.slice(start, index).trim();
    if (step) steps.push(step);
    start = index;
  }
  const rest = text.slice(start).trim();
  return rest ? [...steps, rest] : steps;
}

function unbreakableSpans(text: string, unfinished = false): Span[] {
  const spans: Span[] = [];
  // Looking again for a closer that is known to be missing would take quadratic time.
  const missing = new Set<string>();
  const opener = new RegExp(OPENER);
  for (let match; (match = opener.exec(text));) {
    const { fence, environment, bracket } = match.groups!;
    const closer = environment ? `\\end{${environment}}` : CLOSERS[bracket ?? ''];
    if (fence) {
      opener.lastIndex = fenceEnd(text, fence, opener.lastIndex);
    } else if (closer && !missing.has(closer)) {
      const at = text.indexOf(closer, opener.lastIndex);
      if (at >= 0) opener.lastIndex = at + closer.length;
      else if (unfinished) opener.lastIndex = text.length;
      else missing.add(closer);
    }
    spans.push([match.index, opener.lastIndex]);
  }
  return spans;
}

/** As in CommonMark, a fence that is never closed runs to the end. */
function fenceEnd(text: string, fence: string, from: number): number {
  const closer = /^[ \t>]*(`{3,}|~{3,})[ \t]*$/gm;
  closer.lastIndex = from;
  for (const match of text.matchAll(closer)) {
    if (match[1]!.startsWith(fence)) return match.index + match[0].length;
  }
  return text.length;
}
