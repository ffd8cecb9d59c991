/** Matches answers against a gold one by their keys alone, so that it also works on their hashes. */
import { StepvoteError } from '../lib/errors';
import { stripMarkup } from '../text/markup';
import { callsInGold, callsKey } from './calls';
import { readAnswer } from './finding';
import { formsOf } from './keys';
import { jsonKey } from './keys/code';
import type { Forms } from './keys/forms';
import { mathForms } from './keys/math';
import { plainText, textKey } from './keys/text';
import { cuesOf } from './question/cues';
import type { Rules } from './question/rules';

/** Raise it with any change to a key. The log keeps it with each row. */
export const KEY_VERSION = 3;

/**
 * `goldKeys` still gives every key that these versions did, so a gold answer that matches no group
 * of such a row shows all of them wrong. In any other row it shows nothing.
 */
export const FULLY_GRADED_VERSIONS = [2, KEY_VERSION];

/** The gold answer in the form of a candidate's. */
export function readGold(gold: string, rules: Rules): string {
  const answer = readAnswer(gold, rules, cuesOf('')) ?? (callsInGold(gold) && gold);
  if (answer !== null) return answer;
  throw new StepvoteError(
    'invalid_request',
    rules.options ? 'names no option; give its letter or its text' : 'is blank',
    'gold',
  );
}

const itself = (key: string): string => `is ${key}`;
const shortened = (key: string): string => `has ${key}`;

/** What is kept of a group's answer, to grade it by later. */
export function gradingKeys({ key, aliases, shorter }: Forms): string[] {
  return [...[key, ...aliases].map(itself), ...shorter.map(shortened)];
}

/**
 * An answer is right when one of its grading keys is among these. Either side may leave out a unit,
 * a name or a qualifier: 864 is right for 864 in², and 864 in² for 864, but neither for 864 cm².
 */
export function goldKeys(gold: string, rules: Rules): string[] {
  const { key, aliases, shorter } = formsOf(readGold(gold, rules), rules);
  const calls = callsInGold(gold);
  // Calls and JSON also count with their explanations, which an `exact` pool and an older row keep.
  const ofCalls = [true, false].map((isExact) => (calls ? callsKey(calls, isExact) : null));
  const own = [key, ...aliases, ...[...ofCalls, jsonKey(gold, true)].filter((one) => one !== null)];
  return [...new Set([...[...own, ...shorter].map(itself), ...own.map(shortened)])];
}

export const matchesGold = (keys: readonly string[], gold: readonly string[]): boolean =>
  keys.some((key) => gold.includes(key));

/**
 * Release 0.1.0 kept an answer's key and then its shorter form, with no mark to tell which is which,
 * and it had no keys for dates or JSON. A gold answer matches where either one's `own` key is the other's.
 */
export function unmarkedGoldKeys(gold: string, rules: Rules): Record<'own' | 'shorter', string[]> {
  const answer = readGold(gold, rules);
  if (rules.format === 'math') {
    const { key, shorter } = mathForms(answer);
    return { own: [key], shorter };
  }
  return { own: [rules.format === 'text' ? textKey(answer).toLowerCase() : answer], shorter: [] };
}

/** The keys by which a gold answer can name an option, closest first: as written, then as words. */
export const keysOfOptionText = (text: string): string[] => [
  `as written ${stripMarkup(plainText(text))}`,
  textKey(text),
];

/** One key for each option. Options that differ only in case are kept as they are written. */
export function optionKeys(options: readonly string[]): string[] {
  const keys = options.map(keysOfOptionText);
  return keys.map(([written, words]) =>
    keys.filter((other) => other[1] === words).length > 1 ? written! : words!,
  );
}
