/** The figures in a sentence, each with the unit and the noun that belong in its key. */
import { outline } from '../../text/brackets';
import { anyOf } from '../../text/rewrite';
import { isFunctionWord, wordsOf } from '../question/wording';
import { unitSymbol } from './units';

export interface Figure {
  /** With its sign, currency or percent sign. */
  number: string;
  /** The number and what it counts. */
  amount: string;
  /** True where a plain number may be a name, as in "page 5" or "the 2023 report". */
  mayBeName: boolean;
}

const NUMBER =
  /(?<![\w.{#-])-?[$€£]?\p{Nd}+(?:[,./:]\p{Nd}+)*(?:%|°[CF]?| ?[apAP]\.?[mM]\b| m(?![\p{L}²³])| [$€%]|(?![\w-]))/gu;

/** Not those in brackets, in a name such as "March 31", or in a sentence that has a formula. */
export function figuresIn(sentence: string): Figure[] {
  const text = sentence
    .replace(/(?<!\\)\$([^$ ]+)\$/g, '$1')
    .replace(/\\[()]|\\(?=[$%])|\*\*/g, '');
  if (/[\\^=<>+√π²³]/.test(text)) return [];
  return [...outline(text).matchAll(NUMBER)].flatMap(({ 0: number, index }) => {
    const before = text.slice(Math.max(0, index - 30), index);
    const counted = countedAfter(text.slice(index + number.length));
    const isAmount = counted
      ? !/the (?:19|20)\d\d$/i.test(before + number)
      : isFunctionWord(wordsOf(before).at(-1) ?? '');
    const mayBeName = !isAmount && /^\d+$/.test(number);
    return mayBeName && /\p{Lu}\p{L}+ $/u.test(before)
      ? []
      : { number, amount: number + counted, mayBeName };
  });
}

const UNSPACED_UNIT =
  /^ ?(?:[万亿]?(?:小时|分钟|时间|公里|千米|千克|厘米)|[万亿]?[\u4E00-\u9FFF]|[\u30A1-\u30FC]+)/;
const ENDS_A_NOUN = new RegExp(
  `^${anyOf('\\p{L}{1,2} each every from left remaining after before during into over when which who if today pro übrig')}$`,
  'u',
);

/** In a sentence, the unit and up to three words that follow a number, with the space before them. */
export function countedAfter(rest: string): string {
  const words = (/^(?: [\p{L}\p{M}²³/]+){1,4}/u.exec(rest)?.[0] ?? '').split(' ').slice(1);
  const isNoun = (word = 'a'): boolean => !isFunctionWord(word) && !ENDS_A_NOUN.test(word);
  // "200 mg of aspirin" and "5 km per hour", but not "5 of the boys".
  const isKept = (word: string, at: number): boolean =>
    /^(?:of|per)$/.test(word)
      ? at > 0 && isNoun(words[at + 1])
      : isNoun(word) || (at === 0 && word !== 'in' && !!unitSymbol(word));
  const end = [...words.slice(0, 3), 'a'].findIndex((word, at) => !isKept(word, at));
  return UNSPACED_UNIT.exec(rest)?.[0] ?? ['', ...words.slice(0, end)].join(' ');
}
