/**
 * Tells apart equal answers whose sentences disagree. "Raise it by 5 mg" and "Lower it by 5 mg" both
 * give `5 mg`, and it is the rest of each sentence, its context, that splits them.
 */
import { range } from '../lib/numbers';
import type { Found } from './finding/found';
import type { Cues } from './question/cues';
import {
  contentOf,
  isFunctionWord,
  isGrammar,
  isMinor,
  isPronoun,
  stemOf,
  wordsOf,
} from './question/wording';

interface Context {
  words: string[];
  content: Set<string>;
  /** The content that the question did not supply. */
  news: string[];
  /** Whether it may say more than another and still agree with it. */
  mayAdd: boolean;
}

/** A label for each context of one answer. Those with equal labels vote together. */
export function tellApart(answers: readonly Found[], cues: Cues): string[] {
  const texts = answers.map(({ context = '' }) => context.trim());
  const distinct = [...new Set(texts)];
  if (distinct.length === 1) return texts.map(() => '');
  const isFigure = answers.every(({ answer }) => /\p{Nd}|\\/u.test(answer));
  const contexts = distinct.map((text) => read(text, isFigure, cues));
  // Asked who, replies describe one name in many ways: "wrote it", "is the author".
  const isName = cues.wantsPerson && !isFigure;
  const disagree = (a: Context, b: Context): boolean =>
    differsInOnePlace(a.words, b.words, cues) ||
    (!isName && (contradicts(a, b) || contradicts(b, a)));
  const rivals = contexts.map((a) =>
    range(contexts.length).filter((at) => disagree(a, contexts[at]!)),
  );

  // One that agrees with all could mean either side of a disagreement, so it joins only those with no news.
  const news = contexts.map((context, at) =>
    rivals[at]!.length > 0 ? context.news.join(' ') : '',
  );
  const labels = rivals.map(
    (own, at) => `${news[at]!}|${own.filter((rival) => news[rival] === news[at]).join()}`,
  );
  return texts.map((text) => labels[distinct.indexOf(text)]!);
}

function read(text: string, isFigure: boolean, cues: Cues): Context {
  const words = wordsOf(text);
  const content = new Set(contentOf(words));
  // Shorter words, such as "to" and "a", are also words of other languages.
  const isUnderstood =
    cues.wantsAmount || words.some((word) => isFunctionWord(word) && /^is$|.../.test(word));
  return {
    words,
    content,
    news: [...content].filter((stem) => !cues.supplies(stem)).sort(),
    // In a language that we know, a figure that is denied or only a bound was never read.
    mayAdd: isFigure && isUnderstood,
  };
}

/** `a` says something new that `b` does not, and `b` says something else in its place. */
function contradicts(a: Context, b: Context): boolean {
  const news = a.news.filter((stem) => !b.content.has(stem));
  if (!a.mayAdd && !news.every(isMinor)) return true;
  return news.length > 0 && [...b.content].some((stem) => !a.content.has(stem));
}

/** One word is replaced, or two change places: "Ann owes Bob", "Bob owes Ann". */
function differsInOnePlace(a: string[], b: string[], cues: Cues): boolean {
  if (a.length !== b.length) return false;
  const standsFor = (pronoun: string, word: string): boolean =>
    isPronoun(pronoun) && !isFunctionWord(word) && cues.supplies(stemOf(word));
  const isSame = (x: string, y: string): boolean =>
    x === y ||
    stemOf(x) === stemOf(y) ||
    (isGrammar(x) && isGrammar(y)) ||
    standsFor(x, y) ||
    standsFor(y, x);

  const places: number[] = [];
  for (let at = 0; at < a.length && places.length <= 2; at++)
    if (!isSame(a[at]!, b[at]!)) places.push(at);
  const [i = 0, j = 0] = places;
  return (
    places.length === 1 || (places.length === 2 && j > i + 1 && a[i] === b[j] && a[j] === b[i])
  );
}
