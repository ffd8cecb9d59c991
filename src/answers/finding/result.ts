/** The one result that a sentence gives, where it gives just one. */
import { outline } from '../../text/brackets';
import { withoutCitations } from '../../text/citations';
import { stripMarkup } from '../../text/markup';
import { wordCount } from '../../text/sentences';
import { proseOf } from '../../text/spans';
import { unitSymbol } from '../keys/units';
import type { Cues } from '../question/cues';
import { isFunctionWord, wordsOf } from '../question/wording';
import type { Found } from './found';
import { contextOf, isName, isShortAnswer, isValue, leadingPhrase, withoutHedge } from './phrase';
import { BOUND, COPULA, DENIAL, opening, THEREFORE } from './words';

/** All up to a "therefore" is working. */
const LEAD_UP = new RegExp(
  `(?:^.*, (?=so ))?${opening(THEREFORE).source.slice(1)}[,，、]? ?`,
  'iuy',
);
const NUMBER =
  /(?<![\w.{#-])-?[$€£]?\p{Nd}+(?:[,./:]\p{Nd}+)*(?:%|°[CF]?| ?[apAP]\.?[mM]\b| m(?![\p{L}²³])| [$€]|(?![\w-]))/gu;

/** `isMarked` says that a label or a "therefore" puts the sentence forward as the answer. */
export function resultOf(written: string, cues: Cues, isMarked = false): Found | null {
  const sentence = withoutCitations(written).replace(LEAD_UP, '');
  const prose = proseOf(sentence);
  // A name such as "Symphony No. 9" is whole already.
  if (isName(stripMarkup(sentence)) || DENIAL.test(prose.replace('not guilty', ''))) return null;
  // "The width is 3 and the height is 4" has two results, while "it is 3 + 1 = 4" has one.
  const amounts = prose.match(new RegExp(`(?:${COPULA.source})(?<!= )\\W{0,4}\\d`, 'g')) ?? [];
  if (amounts.length > 1 || /\d\W* and \w+ = /.test(prose)) return null;

  const withContext = (answer: string | null): Found | null =>
    answer ? { answer, context: contextOf(sentence, answer) } : null;
  const isAskedFor = ({ context }: Found): boolean => cues.wantsAmount || cues.restates(context!);
  const isSupplied = ({ answer }: Found): boolean =>
    !!answer.match(NUMBER)?.every(cues.suppliesFigure);

  const bold = [...sentence.matchAll(/\*\*[^*]+\*\*/g)];
  const own = bold.length > 1 ? bold.filter(([phrase]) => !cues.restates(phrase)) : bold;
  if (own.length > 1 || BOUND.test(sentence.slice(0, own[0]?.index ?? 0).slice(-12))) return null;
  const marked = withContext(own[0] ? emphasised(own[0], cues) : null);
  if (marked && (!isSupplied(marked) || isAskedFor(marked))) return marked;
  const figure = withContext(soleNumber(sentence, cues));
  if (figure && isAskedFor(figure)) return figure;

  const named = withContext(sideOfVerb(sentence, prose, cues));
  if (!named || !isValue(named.answer) || /[\\=^+√]/.test(named.answer)) return named;
  return !isSupplied(named) && (isMarked || isAskedFor(named)) ? named : null;
}

/** "**12** cm" is 12 cm. */
function emphasised({ 0: bold, index, input }: RegExpExecArray, cues: Cues): string | null {
  const phrase = phraseOf(bold, cues);
  return (
    phrase && phrase + (/\d$/.test(phrase) ? countedAfter(input.slice(index + bold.length)) : '')
  );
}

/** The side of the last "is" that the question did not supply. */
function sideOfVerb(sentence: string, prose: string, cues: Cues): string | null {
  const verb = [...prose.matchAll(COPULA)].at(-1);
  // With no verb that we know, as in "George Eliot wrote it", a name that opens the sentence is the subject.
  const subject = verb
    ? sentence.slice(0, verb.index)
    : (/^\p{Lu}\S+(?: \p{Lu}\S+)*/u.exec(sentence)?.[0] ?? '');
  const predicate = sentence.slice(subject.length + (verb?.[0].length ?? 0));
  const whole = phraseOf(sentence, cues);
  const isEquation = verb?.[0] === '= ' && /^\W?\p{L}\W*$/u.test(subject);
  if (whole && isValue(whole) && (isEquation || !verb)) return whole;

  const [before, after] = [phraseOf(subject, cues), verb && phraseOf(predicate, cues)];
  const isPicked =
    before && (isValue(before) || isName(before)) && !isFunctionWord(before.toLowerCase());
  if (isPicked && (cues.wantsName || !cues.restates(before)) && cues.restates(predicate))
    return before;
  return after &&
    (isValue(after) || isName(after) || (wordCount(after) <= 3 && cues.restates(subject)))
    ? after
    : null;
}

function phraseOf(text: string, cues: Cues): string | null {
  const phrase = withoutHedge(leadingPhrase(text, cues));
  return isShortAnswer(phrase, cues) ? phrase : null;
}

/** The number in a sentence that has only one of its own outside brackets, with what it counts. */
function soleNumber(sentence: string, cues: Cues): string | null {
  const text = sentence.replace(/\\[()]|\\(?=[$%])|\*\*/g, '');
  if (/[\\^=<>+√π²³]/.test(text) || BOUND.test(text)) return null;
  const [number, ...others] = [...outline(text).matchAll(NUMBER)].flatMap(
    ({ 0: figure, index }) => {
      const [before, counted] = [
        text.slice(0, index),
        countedAfter(text.slice(index + figure.length)),
      ];
      // "Article 5" and "March 31" are names. "The 2023 report" gives a year, and no amount.
      const isLabel =
        /^\d+$/.test(figure) &&
        (counted
          ? /^(?:19|20)\d\d$/.test(figure) && /the $/i.test(before)
          : !isFunctionWord(wordsOf(before).at(-1) ?? '') && !before.endsWith(': '));
      return isLabel || cues.suppliesFigure(figure) || wordCount(before) === 0
        ? []
        : figure + counted;
    },
  );
  return others.length === 0 ? (number ?? null) : null;
}

const UNSPACED_UNIT =
  /^ ?(?:[万亿]?(?:小时|分钟|时间|公里|千米|千克|厘米)|[万亿]?[\u4E00-\u9FFF]|[\u30A1-\u30FC]+)/;
const ENDS_A_NOUN =
  /^(?:\p{L}{1,2}|each|every|from|left|remaining|after|when|which|today|pro|übrig)$/u;

/** The unit and up to three words that follow a number, as in "200 mg of aspirin", with the space before. */
function countedAfter(rest: string): string {
  const words = (/^(?: [\p{L}\p{M}²³/]+){1,4}/u.exec(rest)?.[0] ?? '').split(' ').slice(1);
  const isNoun = (word = 'a'): boolean => !isFunctionWord(word) && !ENDS_A_NOUN.test(word);
  const isKept = (word: string, at: number): boolean =>
    /^(?:of|per)$/.test(word)
      ? at > 0 && isNoun(words[at + 1])
      : isNoun(word) || (at === 0 && word !== 'in' && !!unitSymbol(word));
  const end = [...words.slice(0, 3), 'a'].findIndex((word, at) => !isKept(word, at));
  return UNSPACED_UNIT.exec(rest)?.[0] ?? ['', ...words.slice(0, end)].join(' ');
}
