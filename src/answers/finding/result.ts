/** The one result that a sentence gives, where it gives just one. */
import { stripMarkup } from '../../text/markup';
import { anyOf } from '../../text/rewrite';
import { wordCount } from '../../text/sentences';
import { proseOf } from '../../text/spans';
import { unitSymbol } from '../keys/units';
import type { Cues } from '../question/cues';
import { isName, isShortAnswer, isValue, leadingPhrase, withoutHedge } from './phrase';
import { BOUND, COPULA, DENIAL, DISTINGUISHING, opening, THEREFORE } from './words';

const CONNECTIVE = new RegExp(`${opening(THEREFORE).source}[,，、]? ?`, 'iu');
const NUMBER =
  /(?<![\w.{#])-?[$€£]?\p{Nd}+(?:[,./:]\p{Nd}+)*(?:%|°[CF]?| ?[apAP]\.?[mM]\b| m(?![\p{L}²³])| [$€]|(?![\w-]))/gu;

export function resultOf(written: string, cues: Cues): string | null {
  const sentence = written.replace(CONNECTIVE, '');
  const prose = proseOf(sentence);
  // A name such as "Symphony No. 9" is whole already.
  if (isName(stripMarkup(sentence)) || (DENIAL.test(prose) && !/\bnot guilty/.test(prose)))
    return null;
  const result = namedResult(sentence, prose, cues) ?? soleNumber(sentence, cues);
  if (!result || !isValue(result)) return result;

  // "Bob has 5 more" is not "Ann has 5 more", nor is a loss of 5 a profit of 5.
  const rest = prose.replace(result, '');
  if (
    cues.wantsName &&
    /\p{Lu}\p{Ll}+ (?:has|is|was|won|wins|got|by)\b/u.test(rest.replace(/^The \w+|^It/, ''))
  )
    return null;
  const kind = DISTINGUISHING.exec(rest)?.[0];
  return kind ? `${result} (${kind.toLowerCase()})` : result;
}

/** Its one bold phrase, or the side of its last "is" that the question did not supply. */
function namedResult(sentence: string, prose: string, cues: Cues): string | null {
  const bold = [...sentence.matchAll(/\*\*[^*]+\*\*/g)];
  const verbs = [...prose.matchAll(COPULA)];
  const complements = verbs.map(({ 0: verb, index }) => sentence.slice(index + verb.length));
  // "The width is 3 and the height is 4" has two results, while "it is 3 + 1 = 4" has one.
  const numeric = complements.filter(
    (rest, at) => verbs[at]![0] !== '= ' && /^\W{0,4}\d/.test(rest),
  );
  if (numeric.length > 1 || /\d\W* and \w+ = /.test(prose)) return null;

  const emphasised = bold.length > 1 ? bold.filter(([phrase]) => !restates(phrase, cues)) : bold;
  if (emphasised.length > 1) return null;
  if (emphasised[0]) {
    const { 0: phrase, index } = emphasised[0];
    if (BOUND.test(sentence.slice(Math.max(0, index - 12), index))) return null;
    // "**12** cm" is 12 cm.
    const unit = /\d\*\*$/.test(phrase) ? countedAfter(sentence.slice(index + phrase.length)) : '';
    const result = phraseOf(phrase, cues);
    if (result) return result + unit;
  }

  const verb = verbs.at(-1);
  const subject = sentence.slice(0, verb?.index ?? 0);
  const complement = complements.at(-1) ?? '';
  const isEquation = verb?.[0] === '= ' && /^\W?\p{L}\W*$/u.test(subject);
  const [after, whole] = [phraseOf(complement, cues), phraseOf(sentence, cues)];
  if (whole && isValue(whole) && (isEquation || !verb)) return whole;
  // With no verb that we know, as in "George Eliot wrote it", a name that opens the sentence is the subject.
  const opener = verb ? subject : (/^\p{Lu}\S+(?: \p{Lu}\S+)*/u.exec(sentence)?.[0] ?? '');
  const before = phraseOf(opener, cues);
  const isPicked =
    before && (isValue(before) || isName(before)) && (cues.wantsName || !restates(before, cues));
  if (isPicked && restates(verb ? complement : sentence.slice(opener.length), cues)) return before;
  if (after && (isValue(after) || isName(after))) return after;
  return after && wordCount(after) <= 3 && restates(subject, cues) ? after : null;
}

function phraseOf(text: string, cues: Cues): string | null {
  const phrase = withoutHedge(leadingPhrase(text, cues));
  return isShortAnswer(phrase, cues) ? phrase : null;
}

/** Whether some words say only what the question said, as "the capital of Kenya" does. */
export function restates(text: string, cues: Cues): boolean {
  const words = text.match(/[\u3040-\u9FFF]{2}|[\p{L}\p{M}]{4,}|\d+/gu) ?? [];
  return (
    words.length <= 20 &&
    words.some((word) => cues.mentions(word)) &&
    words.every((word) => FUNCTION_WORD.test(word) || cues.mentions(word))
  );
}

/** The number in a sentence that has only one of its own, with what it counts. */
function soleNumber(sentence: string, cues: Cues): string | null {
  const text = sentence.replace(/\\[()]|\\(?=[$%])|\*\*/g, '');
  const numbers = [...text.matchAll(NUMBER)];
  const own = numbers.filter(([number]) => !cues.mentions(number.replace(/^[$€£]|%$/, '')));
  const [match, ...others] = numbers.length === 1 ? numbers : own;
  if (!match || others.length > 0 || /[\\^=<>+√π²³]/.test(text) || BOUND.test(text)) return null;
  const counted = countedAfter(text.slice(match.index + match[0].length));
  // "It is set out in Article 5" gives a name, and "rule 5" is too short to be a sentence.
  const before = text.slice(0, match.index);
  const isNamed = !counted && /\s\p{Lu}\p{L}+ $/u.test(before);
  return isNamed || wordCount(before) < 2 ? null : match[0] + counted;
}

const FUNCTION_WORD = new RegExp(
  `^${anyOf(`\\p{L}{1,2} the and for are was has had can who all now but per total each from with that
    this than when which after every left remaining altogether today overall will would were have into
    der die das den und für pro von zum zur auf aus insgesamt übrig por para con que los las pour dans`)}$`,
  'u',
);
const MAX_COUNTED_WORDS = 3;

/** The unit and the noun phrase that follow a number, as in "200 mg of aspirin", with the space before. */
function countedAfter(rest: string): string {
  const unspaced =
    /^ ?(?:[万亿]?(?:小时|分钟|时间|公里|千米|千克|厘米)|[万亿]?[\u4E00-\u9FFF]|[\u30A1-\u30FC]+)/.exec(
      rest,
    )?.[0];
  if (unspaced) return unspaced;
  const words = (/^(?: [\p{L}\p{M}²³/]+){1,6}/u.exec(rest)?.[0] ?? '').split(' ').slice(1);
  const isKept = (word: string, at: number): boolean =>
    word === 'of' || word === 'per'
      ? at > 0 && !FUNCTION_WORD.test(words[at + 1] ?? 'a')
      : !FUNCTION_WORD.test(word) || (at === 0 && word !== 'in' && unitSymbol(word) !== undefined);
  const end = words.findIndex((word, at) => !isKept(word, at));
  return words
    .slice(0, Math.min(end < 0 ? Infinity : end, MAX_COUNTED_WORDS))
    .map((word) => ` ${word}`)
    .join('');
}
