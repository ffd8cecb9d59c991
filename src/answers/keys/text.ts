import { asciiDigits } from '../../text/characters';
import { stripMarkup } from '../../text/markup';
import { anyOf, narrow, rewrite, type Rule } from '../../text/rewrite';

const TYPOGRAPHY: Rule[] = [
  [/[\u200B\u2060\uFEFF\u00AD]/g, ''],
  [/[‐‑‒–—−]/g, '-'],
  [/[‘’]/g, "'"],
  [/[“”]/g, '"'],
  [/\s{2,}|[^\S ]/g, ' '],
];

/** One spelling for characters that only look different. */
export const plainText = (text: string): string =>
  rewrite(asciiDigits(narrow(text)).normalize('NFC'), TYPOGRAPHY).trim();

/** Longer text is compared as it is, so that a key never costs more than milliseconds. */
const MAX_LENGTH = 10_000;

const WORDING: Rule[] = [
  [/^[¡¿]|(?<=\p{L})\?$/gu, ''],
  [/^the (?=.)/i, ''],
  [/ ?([,;:/()+-]) ?/g, '$1'],
];

/** Ignores spacing, width, the punctuation around and most case. Signs stay: C, C++ and C# differ. */
export function textKey(answer: string, caseSensitive = false): string {
  if (answer.length > MAX_LENGTH) return answer.trim();
  const text = rewrite(stripMarkup(plainText(answer)), WORDING);
  return caseSensitive && !YES_OR_NO.test(text) ? text : text.replace(/[\p{L}\p{M}]+/gu, foldCase);
}

const YES_OR_NO = /^(?:yes|no|true|false)$/i;
const SHORT_WORD = new RegExp(
  `^${anyOf(`a am an as at be by do go he i if in is it me my no of ok on or pm so to up us we
    da de di du el en er es et ja la le si sí и в да не`)}$`,
);

/**
 * A word in lower case, where its case is only style: `Paris`, `PARIS`. Case is meaning in a symbol
 * (`CO`, `Co`), in a genotype (`Aabb`), and wherever it changes inside a word (`mW`, `hELLO`).
 */
function foldCase(word: string): string {
  const lower = word.toLowerCase();
  if (word === lower) return word;
  const isMeaningful =
    (word.length <= 2 && !SHORT_WORD.test(lower)) ||
    /^(?:(.)\1)+$/.test(lower) ||
    (/\p{Ll}\p{Lu}/u.test(word) && !/^\p{Lu}\p{Ll}{2,}\p{Lu}\p{Ll}{2,}$/u.test(word));
  return isMeaningful ? word : lower;
}

const FORMULA = /[\\^_=<>(|]/;

const SPELLING: Rule[] = [
  [/(?<![\\\p{L}])\p{Lu}\p{Ll}{2,}(?= |$)/gu, (word) => word.toLowerCase()],
  [/\{(\w)\}/g, ' $1 '],
  [/ {2,}/g, ' '],
  // The space in "1 2" or "\pi r" separates two things. Any other is layout.
  [/(?<![\p{L}\d]) | (?![\p{L}\d])|(?<=\d) (?=\p{L})/gu, ''],
];

/**
 * The key of something that has no value to compute. A formula keeps its case, since R and r are
 * two variables. The quotes keep these keys apart from those of values.
 */
export const writtenKey = (text: string): string =>
  JSON.stringify(FORMULA.test(text) ? rewrite(text, SPELLING) : textKey(text));

export const isWrittenKey = (key: string): boolean => key.startsWith('"');
