import { stripMarkup } from '../../text/markup';
import { narrow, rewrite, type Rule } from '../../text/rewrite';

const TYPOGRAPHY: Rule[] = [
  [/[\u200B\u2060\uFEFF\u00AD]/g, ''],
  [/[‐‑‒–—−]/g, '-'],
  [/[‘’]/g, "'"],
  [/[“”]/g, '"'],
  [/\s{2,}|[^\S ]/g, ' '],
];

/** One spelling for characters that only look different. */
export const plainText = (text: string): string =>
  rewrite(narrow(text).normalize('NFC'), TYPOGRAPHY).trim();

/** Longer text is compared as it is, so that a key never costs more than milliseconds. */
const MAX_LENGTH = 10_000;

const WORDING: Rule[] = [
  [/^[¡¿]|(?<=\p{L})\?$/gu, ''],
  [/^the (?=.)/, ''],
  [/ ?([,;:/()+-]) ?/g, '$1'],
];

/** Ignores case, spacing, width and the punctuation around. Signs stay: C, C++ and C# differ. */
export const textKey = (answer: string): string =>
  answer.length > MAX_LENGTH
    ? answer.trim()
    : rewrite(stripMarkup(plainText(answer)).toLowerCase(), WORDING);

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
