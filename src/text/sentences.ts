import { INSIDE } from './brackets';

/** Maths and inline code. A `$` before a digit and a later word is money, not maths. */
const SPANS =
  /\$\$[^$]+\$\$|\\\[[^]*?\\\]|\\\(.*?\\\)|\\begin\{[^]*?\\end\{\w+\*?\}|`[^`\n]+`|(?<!\\)\$(?![\d,.]+ [a-z]{2}|[\d,]+(?:\.\d+)?[.,] )(?:[^$\\\n]|\\.)+\$/g;

/** The text with its maths and code blanked out, so that a pattern sees only its prose. */
export const proseOf = (text: string): string =>
  text.replace(SPANS, (span) => INSIDE.repeat(span.length));

/** What comes before a full stop that ends nothing. */
const ABBREVIATION = [
  String.raw`\.`,
  String.raw`\b(?:Mrs?|Ms|Dr|St|Mt|vs|sq|approx|[a-zA-Z]\.[a-zA-Z])`,
  String.raw`\b[A-Z](?=\. (?:[a-z]|[A-Z]\.))`, // E. coli, J. K.
  String.raw`\b[A-Z][a-z]{0,12}\.? [A-Z](?=\. (?!It\b|Th(?:e|is|at)\b|I |We ))`, // John F. Kennedy
].join('|');

const SENTENCE_END = new RegExp(
  String.raw`\.(?<!(?:${ABBREVIATION})\.)[*"”]{0,3}(?=\s|<|$)|[!?](?<=[a-z]{2}.)(?=\s|$)|[。！？।\n]`,
  'g',
);

/** Splits at sentence ends and line breaks outside maths. Each sentence keeps its ending. */
export function sentencesOf(text: string): string[] {
  const ends = [...proseOf(text).matchAll(SENTENCE_END)].map(
    ({ 0: end, index }) => index + end.length,
  );
  // LaTeX puts a sentence's full stop inside its last formula.
  for (const match of text.matchAll(/\.(?:\$\$?|\\[)\]])(?= +[A-Z])/g)) {
    ends.push(match.index + match[0].length);
  }
  return [0, ...ends.sort((a, b) => a - b)]
    .map((start, index) => text.slice(start, ends[index]).trim())
    .filter(Boolean);
}

/** How many words of prose a text has. Two Chinese or Japanese characters count as one. */
export const wordCount = (text: string): number =>
  proseOf(text)
    .replace(/\\[a-z]+(?:\{[^{}]*\})?/gi, ' ')
    .match(/[\u3040-\u30FF\u4E00-\u9FFF]{1,2}|\p{L}[\p{L}\p{M}'’]+/gu)?.length ?? 0;
