/** A pattern and what replaces it, as `String.replace` takes them. */
export type Rule = readonly [RegExp, string | ((match: string, ...groups: string[]) => string)];

/** Applies the rules in order. */
export const rewrite = (text: string, rules: readonly Rule[]): string =>
  rules.reduce((result, [pattern, to]) => result.replace(pattern, to as string), text);

/** A pattern for any of the alternatives. White space separates them, and `~` is a space in one. */
export const anyOf = (alternatives: string): string =>
  `(?:${alternatives.trim().split(/\s+/).join('|').replaceAll('~', ' ')})`;

/** Full-width letters, digits and signs as ASCII. NFKC on everything would turn 2² into 22. */
export const narrow = (text: string): string =>
  text.replace(/[\uFF01-\uFFEF\u3000]+/g, (wide) => wide.normalize('NFKC'));

/** Scripts that put spaces between words. */
const WORD_CHARACTER = String.raw`[\w\u00C0-\u052F]`;

/** As `anyOf`, for whole words in any case. `\b` knows only ASCII, and Chinese has no spaces. */
export function anyWord(alternatives: string): RegExp {
  const words = alternatives.trim().split(/\s+/);
  const isSpaced = (word: string): boolean => !/^[\u0E00-\u0E7F\u3000-\uD7FF]/.test(word);
  const spaced = `(?<!${WORD_CHARACTER})${anyOf(words.filter(isSpaced).join(' '))}(?!${WORD_CHARACTER})`;
  return new RegExp(`(?:${[spaced, ...words.filter((word) => !isSpaced(word))].join('|')})`, 'iu');
}
