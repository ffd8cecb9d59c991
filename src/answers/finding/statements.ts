import { stripMarkup } from '../markup';
import { lastBoxed } from './boxes';
import { markersIn } from './markers';
import { proseOf } from './sentences';

/** Text that a reply puts forward as its answer. */
export interface Statement {
  /** Delimited text is exactly the answer. Other text starts with it and may run on. */
  isDelimited: boolean;
  isFirm: boolean;
  text: string;
}

/** How far past its marker an answer may reach. */
const REACH = 700;

const LEAD_IN = /^(?:[\s:：、}]|\*{1,3}(?=[\s:：]|$)|_{1,2}(?=\s))*/;
const BULLET = /^(?:[-*•]|\d\.) /;
const JSON_VALUE = /^"((?:[^"\\]|\\.)*)"\s*[,}]|^(-?[\d.]+|true|false)\s*[,}]/;

/** A reply's statements, latest first. There are none when it stops inside its last box. */
export function* statementsIn(text: string): Generator<Statement> {
  const box = lastBoxed(text);
  if (box?.value === null) return;
  let boxed = box && { isDelimited: true, isFirm: true, text: stripMarkup(box.value) };

  for (const { end, isFirm } of markersIn(text)) {
    if (box && boxed && end < box.end) {
      yield boxed;
      boxed = null;
    }
    const after = text.slice(end, end + REACH);
    const delimited = delimitedText(text.slice(Math.max(0, end - 8), end), after);
    if (delimited === null) return;
    yield { isDelimited: delimited !== undefined, isFirm, text: delimited ?? passage(after) };
  }
  if (boxed) yield boxed;
}

/** The contents of an answer tag or a JSON field. Null when the tag is never closed. */
function delimitedText(marker: string, after: string): string | null | undefined {
  if (marker.endsWith('":')) {
    const field = JSON_VALUE.exec(after.trimStart());
    return field?.[1]?.replace(/\\(["\\])/g, '$1') ?? field?.[2];
  }
  if (marker.toLowerCase() !== '<answer>') return undefined;
  const close = after.search(/<\/answer>/i);
  return close < 0 ? null : stripMarkup(after.slice(0, close));
}

/** The line after a marker. A list, or a run of equations, that starts there becomes one line. */
function passage(after: string): string {
  const text = after.replace(LEAD_IN, '');
  const lines = linesOf(text);
  const isItem = (line: string): boolean => BULLET.test(line) || /^\W{0,3}\w{1,3} ?=/.test(line);
  const length = [...lines, ''].findIndex((line) => !isItem(line));
  const startsLine = after.slice(0, after.length - text.length).includes('\n');
  if (!startsLine || length === 0) return lines[0]!;
  return lines
    .slice(0, length)
    .map((line) => stripMarkup(line.replace(BULLET, '')))
    .join(', ');
}

/** Display maths stays on one line with its breaks as spaces. */
function linesOf(text: string): string[] {
  let start = 0;
  return proseOf(text)
    .split('\n')
    .map(({ length }) => {
      start += length + 1;
      return text
        .slice(start - length - 1, start - 1)
        .replace(/\s+/g, ' ')
        .trim();
    });
}
