import { mathKey } from '../keys/math';
import { plainText, textKey } from '../keys/text';
import { stripMarkup } from '../markup';
import { anyOf } from '../rewrite';

export const letterAt = (index: number): string => String.fromCharCode(65 + index);

export const isOffered = (letter: string, options: readonly string[]): boolean =>
  letter.charCodeAt(0) - 65 < options.length;

/** A way of comparing text with options. Their keys are kept, as every candidate needs them. */
function comparison(keyOf: (text: string) => string) {
  const known = new WeakMap<readonly string[], string[]>();
  const optionKeys = (options: readonly string[]): string[] => {
    const keys = known.get(options) ?? options.map(keyOf);
    known.set(options, keys);
    return keys;
  };
  return { keyOf, optionKeys };
}

/** Case comes first because it can be all that differs, as between the genotypes Aa and aa. */
const AS_WRITTEN = comparison((text) => stripMarkup(plainText(text)));
const AS_TEXT = comparison(textKey);
const AS_VALUE = comparison(mathKey);

/** The option that a text is, by its wording or its value. */
export function optionWithText(text: string, options: readonly string[]): string | null {
  const comparisons = /\d/.test(text) ? [AS_WRITTEN, AS_TEXT, AS_VALUE] : [AS_WRITTEN, AS_TEXT];
  for (const { keyOf, optionKeys } of comparisons) {
    const key = keyOf(text);
    const matching = optionKeys(options).flatMap((other, index) => (other === key ? index : []));
    const wordings = new Set(matching.map((index) => options[index]));
    if (wordings.size > 0) return wordings.size === 1 ? letterAt(matching[0]!) : null;
  }
  return null;
}

/** The one option whose words occur in a text. Of "cell" and "cell wall", the longer counts. */
export function optionQuotedIn(text: string, options: readonly string[]): string | null {
  const haystack = textKey(text);
  const keys = AS_TEXT.optionKeys(options);
  const quoted = keys.filter((key) => {
    const at = /\p{L}{4}/u.test(key) ? haystack.indexOf(key) : -1;
    return (
      at >= 0 && !/[\p{L}\d-]/u.test(haystack.charAt(at - 1) + haystack.charAt(at + key.length))
    );
  });
  const [longest, ...others] = quoted.sort((a, b) => b.length - a.length);
  if (!longest || !others.every((key) => longest.includes(key))) return null;
  return DENIAL.test(haystack.replace(longest, '')) ? null : letterAt(keys.indexOf(longest));
}

export const DENIAL = new RegExp(
  String.raw`\b${anyOf("not no none neither nor cannot never \\w+n't incorrect wrong false eliminate\\w* rul\\w+.out except")}\b`,
  'i',
);
