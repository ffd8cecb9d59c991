/** Which option of a multiple-choice question has the same key as a text. */
import { letterAt } from '../../conversations/options';
import { stripMarkup } from '../../text/markup';
import { mathForms } from './math';
import { plainText, textKey } from './text';

export type Options = readonly string[];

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
export const AS_TEXT = comparison((text) => textKey(text).toLowerCase());
const AS_VALUE = comparison((text) => mathForms(text, { ordered: true }).key);
/** For a value that leaves out the dollars, the unit or the name that its option has. */
const AS_BARE_VALUE = comparison((text) => {
  const { key, shorter } = mathForms(text);
  return shorter.at(-1) ?? key;
});

export const optionWithText = (text: string, options: Options): string | null =>
  AS_WRITTEN.find(text, options) ?? AS_TEXT.find(text, options);

const MAX_VALUE_LENGTH = 80;

export function optionWithValue(text: string, options: Options): string | null {
  if (text.length > MAX_VALUE_LENGTH || !/[\p{Nd}\\=^π√∞]/u.test(text)) return null;
  const isBare =
    mathForms(text).shorter.length === 0 || options.every((option) => !/[^\d\s.,/-]/.test(option));
  return AS_VALUE.find(text, options) ?? (isBare ? AS_BARE_VALUE.find(text, options) : null);
}
