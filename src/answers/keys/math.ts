import { resetBudget } from '../algebra/budget';
import { nestingOf, splitOutside } from '../brackets';
import { stripMarkup } from '../markup';
import { repairEscapes, standardNotation } from './notation';
import { bothSigns } from './objects';
import { setKey, tupleKey } from './shapes';
import { readEntry, type Entry } from './relations';
import { isWrittenKey, plainText, writtenKey } from './text';

const MAX_LENGTH = 600;
const MAX_NESTING = 8;

const INTEGER = /^(?:-?[1-9]\d*|0)$/;
const SET_BUILDER = /^\\?\{ ?(\p{L})(?: ?∈ ?ℝ)? ?[|:](?=.*\1)([^|]+?)\\?\}$/u;
/** "(C) 42", where the question held its own options. A second letter would make it two choices. */
const CHOSEN_OPTION = /^\(?([A-Z])\) (?!.*\b[A-Z]\))(?!or |and )\S/;

/** The key of a mathematical answer. What cannot be evaluated is compared as it is written. */
export function mathKey(answer: string): string {
  if (INTEGER.test(answer)) return answer;
  const text = stripMarkup(plainText(repairEscapes(answer)));
  if (text.length > MAX_LENGTH || nestingOf(text) > MAX_NESTING) return writtenKey(text);

  resetBudget();
  const standard = stripMarkup(standardNotation(text)) || text;
  const conditions = SET_BUILDER.exec(standard)?.[2];
  return listKey(conditions ?? CHOSEN_OPTION.exec(standard)?.[1] ?? standard);
}

function listKey(text: string): string {
  const { parts, separators } = splitOutside(text, /,? (?:and|or) |[,;]/g);
  const entries = parts.flatMap(bothSigns).map(readEntry);
  if (entries.length === 1) return entries[0]!.key;

  const joiners = separators.map((separator) => separator.replace(/^, /, ''));
  return (
    solutionsKey(entries, joiners) ??
    assignmentKey(entries, joiners) ??
    `list[${joiners.join(' ')}]${tupleKey(entries.map(labelledKey))}`
  );
}

const labelledKey = ({ label, key }: Entry): string =>
  label ? `${writtenKey(label)}=${key}` : key;

/** Values of one unknown, in any order: "2, 3", "x = 3 or x = 2", "x < 1 or x > 2". */
function solutionsKey(entries: Entry[], joiners: string[]): string | null {
  const keys = entries.map(({ key }) => key);
  const distinct = new Set(keys);
  const labels = new Set(entries.flatMap(({ label }) => label ?? []));
  // Words and letters may be a ranking, and parts after a semicolon answer different questions.
  const isOrdered =
    joiners.includes(';') || keys.some((key) => isWrittenKey(key) || /^[a-z]$/i.test(key));
  if (isOrdered || labels.size > 1) return null;

  if (joiners.every((joiner) => joiner === 'or'))
    return distinct.size > 1 ? setKey(keys) : keys[0]!;
  // A list that repeats a value is a sequence.
  const isSet = distinct.size === keys.length && !entries.some(({ isCondition }) => isCondition);
  return isSet ? setKey(keys) : null;
}

/** A value for each of several unknowns, in any order. "y = 2, x = 1" is also the point (1, 2). */
function assignmentKey(entries: Entry[], joiners: string[]): string | null {
  const labels = new Set(entries.flatMap(({ label }) => label ?? []));
  if (labels.size < entries.length || joiners.includes('or')) return null;

  const sorted = entries.toSorted((a, b) => (a.label! < b.label! ? -1 : 1));
  const isPoint =
    'abcdefghijklmnopqrstuvwxyz'.includes(sorted.map(({ label }) => label).join('')) &&
    !entries.some(({ isCondition }) => isCondition);
  return isPoint ? tupleKey(sorted.map(({ key }) => key)) : `all${setKey(sorted.map(labelledKey))}`;
}
