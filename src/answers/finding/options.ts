import { letterAt } from '../../conversations/options';
import { stripMarkup } from '../../text/markup';
import { mathForms } from '../keys/math';
import { plainText, textKey } from '../keys/text';
import { isValue } from './phrase';
import { DENIAL } from './words';

export type Options = readonly string[];

const MAX_VALUE_LENGTH = 80;

export const isOffered = (letter: string, options: Options): boolean =>
  letter.charCodeAt(0) - 65 < options.length;

/** A way of comparing text with options. Their keys are kept, as every candidate needs them. */
function comparison(keyOf: (text: string) => string) {
  const known = new WeakMap<Options, string[]>();
  const optionKeys = (options: Options): string[] => {
    const keys = known.get(options) ?? options.map(keyOf);
    known.set(options, keys);
    return keys;
  };
  const find = (text: string, options: Options): string | null => {
    const key = keyOf(text);
    const matching = optionKeys(options).flatMap((other, index) => (other === key ? index : []));
    const wordings = new Set(matching.map((index) => options[index]));
    return wordings.size === 1 ? letterAt(matching[0]!) : null;
  };
  return { optionKeys, find };
}

/** Case comes first because it can be all that differs, as between the genotypes Aa and aa. */
const AS_WRITTEN = comparison((text) => stripMarkup(plainText(text)));
const AS_TEXT = comparison((text) => textKey(text).toLowerCase());
const AS_VALUE = comparison((text) => mathForms(text, { ordered: true }).key);
/** For a value that leaves out the dollars, the unit or the name that its option has. */
const AS_BARE_VALUE = comparison((text) => {
  const { key, shorter } = mathForms(text);
  return shorter.at(-1) ?? key;
});

export const optionWithText = (text: string, options: Options): string | null =>
  AS_WRITTEN.find(text, options) ?? AS_TEXT.find(text, options);

export function optionWithValue(text: string, options: Options): string | null {
  if (text.length > MAX_VALUE_LENGTH || !isValue(text)) return null;
  const isBare =
    mathForms(text).shorter.length === 0 || options.every((option) => !/[^\d\s.,/-]/.test(option));
  return AS_VALUE.find(text, options) ?? (isBare ? AS_BARE_VALUE.find(text, options) : null);
}

/** The one option whose words occur in a text. Of "cell" and "cell wall", the longer counts. */
export function optionQuotedIn(text: string, options: Options): string | null {
  const haystack = textKey(text).toLowerCase();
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
