import { stripMarkup } from '../../text/markup';
import { proseOf } from '../../text/spans';
import { lastBoxed } from './boxes';
import { markersIn } from './markers';

/** Text that a reply puts forward as its answer. */
export interface Statement {
  text: string;
  /** Where in the reply it starts. */
  start: number;
  /** A box, tag or label, as against a passing "the answer is". */
  isFirm: boolean;
  /** The text is exactly the answer. Otherwise it starts with the answer and may run on. */
  isDelimited?: boolean;
  /** The text was several lines of a list. */
  isList?: boolean;
}

/** How far past its marker an answer may reach. */
export const REACH = 700;

const LEAD_IN = /^(?:\n> |[\s:：、}]|\*{1,3}(?=[\s:：]|$)|_{1,2}(?=\s))*/;
const BULLET = /^(?:[-*•]|\d\.) /;
const ITEM = /^(?:(?:[-*•]|\d\.|\(?[A-Za-z][.)]) |\W{0,3}\w{1,3} ?=)/;
const JSON_VALUE = /^\s*(?:"((?:[^"\\]|\\.)*)"|(-?[\d.]+|true|false))\s*[,}]/;

/** A reply's statements, latest first. There are none when its last box or tag holds nothing. */
export function* statementsIn(text: string): Generator<Statement> {
  const box = lastBoxed(text);
  if (box?.value === null) return;
  const boxed = box ? [delimited(box.value, box.start)] : [];

  for (const { kind, end } of markersIn(text)) {
    if (box && end < box.end) yield* boxed.splice(0);
    const after = text.slice(end, end + REACH);
    if (kind === 'tag') {
      const close = after.search(/<\/answer>/i);
      if (close < 0) return;
      yield delimited(after.slice(0, close), end);
    } else if (kind === 'field') {
      const [, string, other] = JSON_VALUE.exec(after) ?? [];
      yield delimited(string?.replace(/\\(["\\])/g, '$1') ?? other ?? '', end);
    } else {
      const leadIn = LEAD_IN.exec(after)![0];
      const line = passage(after.slice(leadIn.length), leadIn.includes('\n'));
      yield { ...line, start: end + leadIn.length, isFirm: kind === 'label' };
    }
  }
  yield* boxed;
}

const delimited = (text: string, start: number): Statement => ({
  text: stripMarkup(text),
  start,
  isFirm: true,
  isDelimited: true,
});

/** The line after a marker. A list, or a run of equations, that starts below it becomes one line. */
function passage(text: string, isBelow: boolean): { text: string; isList: boolean } {
  const lines = linesOf(text);
  const length = isBelow ? [...lines, ''].findIndex((line) => !ITEM.test(line)) : 0;
  const items = lines.slice(0, length).map((line) => line.replace(BULLET, ''));
  if (length > 1) return { text: items.map(stripMarkup).join(', '), isList: true };
  return { text: items[0] ?? lines[0]!, isList: false };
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
