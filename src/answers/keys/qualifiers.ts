/** The words after an amount that say more of it: `5 wins`, `10 km north`, `8% (increase)`, `7台`. */
import { anyOf, anyWord } from '../../text/rewrite';
import { FUNCTIONS } from './parser';
import { scaleOf, unitSymbol } from './units';

const IN_BRACKETS = /^(.*\d.*?) \((\p{L}{2}[\p{L}\p{M} '-]*)\)$/u;
const TRAILING_WORDS = /^(.*[\d})%°])( ?)(\p{L}[\p{L}\p{M} '-]*)$/u;
const UNSPACED_SCRIPT = /^[\u0E00-\u0E7F\u3040-\uD7FF]/;

/** Words that change the number, so that it alone would be another answer. */
const CHANGES_THE_NUMBER = anyWord(`or and than less fewer plus minus negative below squared cubed
  \\p{L}*(?:illi[aoó]|ilh[aãõ]|иллио|иллиар)\\p{L}* factorial mod base pi sqrt ${FUNCTIONS} halves thirds \\w+(?<!mon|leng|dea|pa|bir|wid|dep)ths 以上 以下 半`);

/** They belong to the units around them. */
const JOINS_UNITS = new RegExp(`^${anyOf('square sq cubic per mph')}$`);

/** Null when there is no qualifier, or only a unit. */
export function splitQualifier(text: string): { amount: string; qualifier: string } | null {
  const [, before, inBrackets] = (text.endsWith(')') ? IN_BRACKETS.exec(text) : null) ?? [];
  const split = before ? { amount: before, qualifier: inBrackets! } : atFirstUnknownWord(text);
  return split && !CHANGES_THE_NUMBER.test(split.qualifier) ? split : null;
}

function atFirstUnknownWord(text: string): { amount: string; qualifier: string } | null {
  const [, number, space, trailing] = TRAILING_WORDS.exec(text) ?? [];
  if (!trailing) return null;
  const isUnspaced = UNSPACED_SCRIPT.test(trailing);
  // Letters that touch a number are variables.
  if (!space && !isUnspaced) return null;

  const isKnown = (word: string): boolean =>
    (unitSymbol(word) ?? scaleOf(word)) !== undefined || JOINS_UNITS.test(word);
  const words =
    isUnspaced && !isKnown(trailing) ? trailing.split(/(?<=^[万萬亿億])/) : trailing.split(' ');
  let known = words[0] === 'per' ? 0 : words.findIndex((word) => !isKnown(word));
  if (known < 0) return null;
  // "5 per person" and "5 in total" are no units.
  while (known > 0 && /^(?:per|in)$/.test(words[known - 1]!)) known--;

  const qualifier = words.slice(known).join(' ');
  if (!isUnspaced && !/[\p{L}\p{M}]{3}/u.test(qualifier)) return null;
  return { amount: [number, ...words.slice(0, known)].join(' '), qualifier };
}
