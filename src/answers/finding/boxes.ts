import { closerOf } from '../../text/brackets';
import { anyOf } from '../../text/rewrite';

export interface Boxed {
  /** Null when the box is cut off, or left empty by a model that gave up. */
  value: string | null;
  start: number;
  end: number;
}

/** A backspace is what `\b` becomes in a string whose backslashes were not escaped. */
const BOX = /(?:\\b|[\b])oxed(?![a-z]) ?|\\f(?:rame)?box(?=\{)/g;
const MAX_BOXES = 32;
const MAX_GAP = 120;
const CONTEXT = 20;

/** What comes before the empty box of "put the answer in \boxed{}". */
const REPEATS_PROMPT = /\b(?:in|within|inside|into|using|use|with)(?: a| the)?\W*$/;
const DELIMITERS = /\\[()[\],;! ]|\\q?quad|\\text|[${}*]/g;
const LABEL = /(?<![\w\\])\\?[a-z]+(?:_\w)? ?= ?$/i;
const LISTING = /^[\s,]*(?:(?:and|or|和|或)\s*)?$/;
const NEXT_PART = /^[\s.,;]*(?:;|-|(?:part )?\(?(?:[a-h]|[ivx]+|\d)[.):])[^.\n]*$/i;
const SAME_SENTENCE = /^(?:[^.!?。\n]|\.\d)*$|^ ?\p{Ll}{1,4}\. ?$/u;
const MOVES_ON = new RegExp(
  String.raw`\b${anyOf('so thus therefore hence then which giv\\w+ get answer but wait actually instead rather correct\\w* simplif\\w+')}\b|^\W*(?:=|≈|\\approx)`,
  'i',
);

/** The last box, with those before it that are parts of the same answer and not earlier tries. */
export function lastBoxed(text: string): Boxed | null {
  const openings = [...text.matchAll(BOX)].slice(-MAX_BOXES);
  let found: { value: string; start: number; end: number } | null = null;
  let limit = text.length;
  for (const opening of openings.reverse()) {
    const box = readBox(text.slice(0, limit), opening.index + opening[0].length);
    limit = opening.index;
    const before = text.slice(Math.max(0, limit - CONTEXT), limit);
    if (box?.value === '' && REPEATS_PROMPT.test(before)) continue;
    if (!box?.value) return found ?? { value: null, start: limit, end: text.length };
    if (!found) {
      found = { ...box, start: opening.index };
      continue;
    }
    const joined = join(box.value, text.slice(box.end, found.start), found.value);
    if (joined === null) break;
    const label = LABEL.exec(clean(before))?.[0] ?? '';
    found = { value: label + joined, start: opening.index - label.length, end: found.end };
  }
  return found;
}

function readBox(text: string, start: number): { value: string; end: number } | null {
  if (text[start] !== '{') {
    const bare = /^-?\d+(?:\.\d+)?/.exec(text.slice(start, start + 40))?.[0] ?? '';
    return { value: bare, end: start + bare.length };
  }
  const close = closerOf(text, start);
  return close < 0 ? null : { value: text.slice(start + 1, close).trim(), end: close + 1 };
}

const clean = (gap: string): string => gap.replace(DELIMITERS, '');

/** Two boxes as one answer, judged by the text between them. Null when the later one stands alone. */
function join(earlier: string, between: string, later: string): string | null {
  if (between.length > MAX_GAP || earlier === later) return null;
  const gap = clean(between);
  const label = LABEL.exec(gap)?.[0] ?? '';
  const listing = LISTING.exec(gap.slice(0, gap.length - label.length));
  if (listing) return `${earlier}${/or|或/.test(listing[0]) ? ' or' : ','} ${label}${later}`;
  const isNextPart = (NEXT_PART.test(gap) || SAME_SENTENCE.test(gap)) && !MOVES_ON.test(gap);
  return isNextPart ? `${earlier}; ${later}` : null;
}
