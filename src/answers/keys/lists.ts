import { splitOutside } from '../../text/brackets';
import { bothSigns, enclosedConditions } from './objects';
import { readEntry, type Entry } from './relations';
import { setKey, tupleKey } from './shapes';
import { isWrittenKey, writtenKey } from './text';

/** The key of entries joined by commas, "and" or "or". Their order counts unless it clearly cannot. */
export function listKey(text: string): string {
  const { parts, separators } = splitOutside(text, /,? (?:and|or) |[,;]/g);
  const entries = parts.flatMap(bothSigns).map(entryOf);
  if (entries.length === 1) return entries[0]!.key;

  const joiners = separators.map((separator) => separator.replace(/^, /, ''));
  return (
    solutionsKey(entries, joiners) ??
    assignmentKey(entries, joiners) ??
    `list[${joiners.join(' ')}]${tupleKey(entries.map(labelledKey))}`
  );
}

/** The name before a set, as in `S = {x | x > 1}`. */
const SET_NAME = /^\p{L} ?[=∈] ?(?=\\?\{)/u;

function entryOf(text: string): Entry {
  const conditions = enclosedConditions(text.replace(SET_NAME, ''));
  return conditions ? { key: listKey(conditions) } : readEntry(text);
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

const ALPHABET = 'abcdefghijklmnopqrstuvwxyz';

/** A value for each of several unknowns, in any order. "y = 2, x = 1" is also the point (1, 2). */
function assignmentKey(entries: Entry[], joiners: string[]): string | null {
  const labels = new Set(entries.flatMap(({ label }) => label ?? []));
  if (labels.size < entries.length || joiners.includes('or')) return null;

  const sorted = entries.toSorted((a, b) => (a.label! < b.label! ? -1 : 1));
  const isPoint =
    ALPHABET.includes(sorted.map(({ label }) => label!.replace('(x)', '')).join('')) &&
    !entries.some(({ isCondition }) => isCondition);
  return isPoint ? tupleKey(sorted.map(({ key }) => key)) : `all${setKey(sorted.map(labelledKey))}`;
}
