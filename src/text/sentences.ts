import { insideAny, proseOf, spansIn, type Span } from './spans';

/** What comes before a full stop that ends nothing. */
const ABBREVIATION = [
  String.raw`\.`,
  String.raw`\b(?:Mrs?|Ms|Dr|Prof|Gen|Col|Capt|Lt|Sgt|Sen|Rep|Gov|Rev|St|Mt|Fig|Eq|vs|cf|sq|approx|[a-zA-Z]\.[a-zA-Z])`,
  String.raw`(?:\p{L}|\b\d\d?)(?=\. (?!(?:it|this|that|i|we|the|so|there|[x-z])\b)\p{Ll})`, // Staph. aureus, 13. ledna
  String.raw`\b(?:No|Nr|Vol|Art|Sec|Ch|pp?|ca|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)(?=\. \d)`,
  String.raw`\b[A-Z][a-z]{1,20} v`, // Roe v. Wade
  String.raw`\b[A-Z](?=\. (?:[a-z]|[A-Z]\.))`, // E. coli, J. K.
  String.raw`\b[A-Z][a-z]{0,12}\.? [A-Z](?=\. (?!It\b|Th(?:e|is|at)\b|I |We ))`, // John F. Kennedy
].join('|');

/** The `!` of "5!" ends nothing either. */
const SENTENCE_END = new RegExp(
  [
    String.raw`(?:\.(?<!(?:${ABBREVIATION})\.)|!(?<=\p{L}{2}!)|\?)[*"”'’)]{0,3}(?=\s|<|$|\[\^?\d)`,
    '[。！？।]+[」』”）]*',
    '\n+',
  ].join('|'),
  'gu',
);

/** The offset just past each sentence or line, outside code and maths. */
export function sentenceEnds(text: string, spans: readonly Span[] = spansIn(text)): number[] {
  const isInside = insideAny(spans);
  const ends: number[] = [];
  for (const { 0: ending, index } of text.matchAll(SENTENCE_END)) {
    if (!isInside(index)) ends.push(index + ending.length);
  }
  // LaTeX puts a sentence's full stop inside its last formula.
  for (const { kind, body, end } of spans) {
    const isMath = kind === 'inline-math' || kind === 'display-math';
    if (isMath && body.endsWith('.') && /^ +[A-Z]/.test(text.slice(end, end + 4))) ends.push(end);
  }
  return ends.sort((a, b) => a - b);
}

/** Splits at sentence ends and line breaks. Each sentence keeps its ending. */
export function sentencesOf(text: string): string[] {
  const ends = sentenceEnds(text);
  return [0, ...ends].map((start, index) => text.slice(start, ends[index]).trim()).filter(Boolean);
}

/** How many words of prose a text has. Two Chinese or Japanese characters count as one. */
export const wordCount = (text: string): number =>
  proseOf(text)
    .replace(/\\[a-z]+(?:\{[^{}]*\})?/gi, ' ')
    .match(/[\u3040-\u30FF\u4E00-\u9FFF]{1,2}|\p{L}[\p{L}\p{M}'’]+/gu)?.length ?? 0;

/** The first and the last `reach` characters of a long text, on lines of their own. */
export const endsOf = (text: string, reach: number): string =>
  text.length > 2 * reach ? `${text.slice(0, reach)}\n${text.slice(-reach)}` : text;
