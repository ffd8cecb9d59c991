import { splitOutside } from '../../text/brackets';
import type { Comparison } from '../question/rules';
import { bothSigns, enclosedConditions } from './objects';
import { readEntry, type Entry } from './relations';
import { setKey, tupleKey } from './shapes';
import { isWrittenKey, writtenKey } from './text';

export interface List {
  key: string;
  /** The key without the names that it gives values to: that of `4` for `x = 4`. */
  unnamed?: string;
  /** Where the order was ignored, the key of the same values as a tuple. */
  inOrder?: string;
  /** Where it was kept, the key of the same values as a set. */
  asSet?: string;
}

/** Reads entries joined by commas, "and" or "or". Their order counts unless something says that it cannot. */
export function readList(text: string, comparison: Comparison): List {
  const conditions = enclosedConditions(text.replace(SET_NAME, ''));
  if (conditions) return readList(conditions, comparison);

  const { parts, separators } = splitOutside(text, /,? (?:and|or) |[,;]/g);
  const entries = parts.flatMap(bothSigns).map((part): Entry => {
    const inner = enclosedConditions(part);
    if (!inner) return readEntry(part);
    const { key, unnamed } = readList(inner, comparison);
    return { key: unnamed ?? key };
  });
  // Only words have their case folded, so only they need it back.
  const casing = comparison.caseSensitive && entries.some(({ key }) => isWrittenKey(key));
  const list = listOf(
    entries,
    separators.map((separator) => separator.replace(/^, /, '')),
    comparison,
  );
  return casing ? { key: `${list.key} ${text.replace(/[^\p{L}]/gu, '')}` } : list;
}

/** The name before a set, as in `S = {x | x > 1}`. */
const SET_NAME = /^\p{L} ?[=∈] ?(?=\\?\{)/u;

function listOf(entries: Entry[], joiners: string[], { ordered }: Comparison): List {
  if (entries.length === 1) return named(entries[0]!.label, entries[0]!.key);
  const keys = entries.map((entry) => named(entry.label, entry.key).key);
  const isSequence = joiners.length === keys.length - 1 && !joiners.includes('or');
  const areBare = entries.every(({ label, isCondition }) => !label && !isCondition);
  if (ordered && isSequence && areBare)
    return { key: tupleKey(keys), asSet: solutions(entries, joiners, false)?.key };
  return (
    solutions(entries, joiners, isSequence && areBare) ??
    assignments(entries, joiners) ?? {
      key: `list[${joiners.join(' ')}]${tupleKey(keys)}`,
      inOrder: isSequence && areBare ? tupleKey(keys) : undefined,
    }
  );
}

function named(label: string | undefined, key: string): List {
  if (!label) return { key };
  // A curve is the same one whether it is called y or f(x).
  const name = writtenKey(/^f ?\(x\)$/.test(label) ? 'y' : label);
  return { key: `${name}=${key}`, unnamed: key };
}

/** Values of one unknown, in any order: "2, 3", "x = 3 or x = 2", "x < 1 or x > 2". */
function solutions(entries: Entry[], joiners: string[], mayBeTuple: boolean): List | null {
  const keys = entries.map(({ key }) => key);
  const distinct = new Set(keys);
  const [label, ...others] = new Set(entries.flatMap((entry) => entry.label ?? []));
  // Words and letters may be a ranking, and parts after a semicolon answer different questions.
  const isOrdered =
    joiners.includes(';') || keys.some((key) => isWrittenKey(key) || /^[a-z]$/i.test(key));
  if (isOrdered || others.length > 0) return null;

  if (joiners.every((joiner) => joiner === 'or')) {
    return named(label, distinct.size > 1 ? setKey(keys) : keys[0]!);
  }
  // A list that repeats a value is a sequence.
  if (distinct.size < keys.length || entries.some(({ isCondition }) => isCondition)) return null;
  return { ...named(label, setKey(keys)), inOrder: mayBeTuple ? tupleKey(keys) : undefined };
}

const ALPHABET = 'abcdefghijklmnopqrstuvwxyz';

/** A value for each of several unknowns, in any order. "y = 2, x = 1" is short for (1, 2). */
function assignments(entries: Entry[], joiners: string[]): List | null {
  const labels = new Set(entries.flatMap(({ label }) => label ?? []));
  if (labels.size < entries.length || joiners.includes('or')) return null;

  const sorted = entries.toSorted((a, b) => (a.label! < b.label! ? -1 : 1));
  const valuesOf = (list: Entry[]): string => tupleKey(list.map(({ key }) => key));
  const names = sorted.map(({ label }) => label!);
  const { key } = named(`(${names.join(',')})`, valuesOf(sorted));
  if (entries.some(({ isCondition }) => isCondition)) return { key: `all ${key}` };
  const areCoordinates = ALPHABET.includes(names.join('').replaceAll('(x)', ''));
  return { key, unnamed: valuesOf(areCoordinates ? sorted : entries) };
}
