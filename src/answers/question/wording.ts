/** The words of a sentence, and which of them say something. A word in no list here always does. */

const setOf = (words: string): Set<string> => new Set(words.trim().split(/\s+/));

/** One of these in place of another changes nothing. */
const GRAMMAR =
  setOf(`a an the this that these there its of in on at to for by with as and than what which who s
  is are was were be been will would so therefore thus hence then now also just simply exactly indeed
  about approximately approx roughly around total overall altogether all currently
  der die das den dem ein eine ist sind und für im von insgesamt also daher
  el la los las un una es son de del en que y por para le les une est sont du des et il è di da é
  yang adalah и в это 的 是 为 了 一 共 总 は が を の で す`);

const PRONOUNS = setOf('i you we he she it they your our his their er sie ella él elle 他 她');

/** They only attach a result to its subject, though one may not replace another: "has", "needs". */
const LIGHT = setOf(`has have had get gets got make makes made take takes took need needs cost
  costs leaves leaving come comes came equal equals totals totaled totalled gives amounts stood should must
  can value answer number result amount figure expression final given means remain remains remaining hat haben beträgt tiene hay reste 有`);

const AS_SUBJECT: Record<string, string> = {
  me: 'i',
  us: 'we',
  him: 'he',
  her: 'she',
  them: 'they',
};

/** Chinese and Japanese have no spaces, so there each character stands for a word. */
const WORD = /[\u3040-\u9FFF]|(?:(?![\u3040-\u9FFF])[\p{L}\p{M}])+|\p{Nd}+(?:[.,]\p{Nd}+)*/gu;

/** The "left" of "has 7 left", which is no direction. */
const LEFT_OVER = /left\b(?<=\b(?:ha[sd]|have|are|is) [^.]{0,40}(?<!the )\bleft)/g;

/** In lower case and in order. */
export function wordsOf(text: string): string[] {
  const words =
    text
      .toLowerCase()
      .replace(/\\[a-z]+/g, ' ')
      .replace(LEFT_OVER, 'remaining')
      .match(WORD) ?? [];
  return words.map((word) => (Object.hasOwn(AS_SUBJECT, word) ? AS_SUBJECT[word]! : word));
}

export const isGrammar = (word: string): boolean => GRAMMAR.has(word);

export const isPronoun = (word: string): boolean => PRONOUNS.has(word);

export const isFunctionWord = (word: string): boolean =>
  GRAMMAR.has(word) || PRONOUNS.has(word) || LIGHT.has(word);

/** Without an English ending, so that "opened" in a reply is the question's "open". */
export const stemOf = (word: string): string =>
  word.replace(/(?<=[a-z]{4})(?:ing|e[ds]?|s)$|(?<=^[a-z]{3})s$/, '');

/** In most languages so short a word is grammar. It may be "no" or "up", so it can still split a vote. */
export const isMinor = (word: string): boolean => /^[a-z\u00E0-\u052F]{1,2}$/.test(word);

/** The stems of the words that say something. */
export const contentOf = (words: readonly string[]): string[] =>
  words.filter((word) => !isFunctionWord(word)).map(stemOf);
