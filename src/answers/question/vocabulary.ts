/** What a reply's words have in common with its question. */
import { blankedOut, spansIn } from '../../text/spans';
import { contentOf, isMinor, wordsOf } from './wording';

export interface Vocabulary {
  /** Whether the question uses this word or phrase, in any case. */
  mentions: (words: string) => boolean;
  /** The stems of a text's words that say something which the question does not. */
  newsIn: (text: string) => string[];
  /** Whether a text says what the question said and no more, as "the capital of Kenya" does. */
  restates: (text: string) => boolean;
  /** Whether it says mostly that: two or more of its words are the question's, and fewer are new. */
  echoes: (text: string) => boolean;
  /** Whether it has most of the question's words. */
  covers: (text: string) => boolean;
  /** Whether the question gives this stem as a fact. Those of "up or down?" it only offers. */
  supplies: (stem: string) => boolean;
  /** The same for every number in an amount such as `$1,200 a month`. False when it has none. */
  suppliesFigure: (amount: string) => boolean;
}

export function vocabularyOf(question: string): Vocabulary {
  const lower = question.toLowerCase();
  // Most replies mark their answer, and then the question's words are never needed.
  let read: Stems | undefined;
  const stems = (): Stems => (read ??= stemsIn(question));
  const sharedWith = (text: string): number =>
    new Set(contentOf(wordsOf(text)).filter((stem) => stems().all.has(stem))).size;
  const newsIn = (text: string): string[] =>
    contentOf(wordsOf(text)).filter((stem) => !isMinor(stem) && !stems().all.has(stem));
  return {
    mentions: (words) => hasWord(lower, words.toLowerCase()),
    newsIn,
    restates: (text) => sharedWith(text) > 0 && newsIn(text).length === 0,
    echoes: (text) => sharedWith(text) > Math.max(1, newsIn(text).length),
    covers: (text) => sharedWith(text) > stems().all.size / 2,
    supplies: (stem) => stems().supplied.has(stem),
    suppliesFigure: (amount) =>
      /\p{Nd}/u.test(amount) && numbersIn(amount).every((number) => stems().figures.has(number)),
  };
}

type Stems = Record<'all' | 'supplied' | 'figures', Set<string>>;

function stemsIn(question: string): Stems {
  const words = wordsOf(question).filter((word) => !/^(?:an?|the)$/.test(word));
  const offered = contentOf(
    words.filter((_, at) => words[at - 1] === 'or' || words[at + 1] === 'or'),
  );
  const given = (some: string[]) => new Set(some.filter((stem) => !offered.includes(stem)));
  // The 2 of a formula's x^2 is no figure that a reply could repeat.
  const formulas = spansIn(question).filter(
    ({ kind, body }) => kind.endsWith('math') && /[a-z^]/i.test(body),
  );
  const all = contentOf(words);
  return {
    all: new Set(all),
    supplied: given(all),
    figures: given(numbersIn(blankedOut(question, formulas))),
  };
}

const numbersIn = (text: string): string[] => wordsOf(text).filter((word) => /^\p{Nd}/u.test(word));

function hasWord(text: string, word: string): boolean {
  if (!word) return false;
  const isPart = /[a-z\d\u00C0-\u052F]/;
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    if (!isPart.test(text.charAt(at - 1) + text.charAt(at + word.length))) return true;
  }
  return false;
}
