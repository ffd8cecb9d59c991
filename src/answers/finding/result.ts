/** The one result that a sentence gives, where it gives just one. */
import { outline } from '../../text/brackets';
import { withoutCitations } from '../../text/citations';
import { stripMarkup } from '../../text/markup';
import { wordCount } from '../../text/sentences';
import { proseOf } from '../../text/spans';
import { countedAfter } from '../keys/qualifiers';
import type { Cues } from '../question/cues';
import { isFunctionWord, wordsOf } from '../question/wording';
import type { Found } from './found';
import {
  contextOf,
  isName,
  isShortAnswer,
  isValue,
  leadingPhrase,
  NAME,
  withoutHedge,
} from './phrase';
import { BOUND, COPULA, DENIAL, THEREFORE } from './words';

/** A "therefore", and any working before it. */
const LEAD_UP = new RegExp(`^(?:.*, (?=so )|\\W{0,6})${THEREFORE.source}[,，、]? ?`, 'iu');
const NUMBER =
  /(?<![\w.{#-])-?[$€£]?\p{Nd}+(?:[,./:]\p{Nd}+)*(?:%|°[CF]?| ?[apAP]\.?[mM]\b| m(?![\p{L}²³])| [$€%]|(?![\w-]))/gu;
/** "The width is 3 and the height is 4" has two results, while "it is 3 + 1 = 4" has one. */
const TWO_RESULTS = new RegExp(
  `(?:(?:${COPULA.source})(?<!= )\\W{0,4}\\d.*){2}|\\d\\W* and \\w+ = `,
);

/** `mark` is what puts the sentence forward as the answer, if anything does. */
export function resultOf(written: string, cues: Cues, mark?: 'label' | 'therefore'): Found | null {
  const sentence = withoutCitations(written).replace(LEAD_UP, '');
  const prose = proseOf(sentence);
  const denial = DENIAL.exec(prose.replace('not guilty', ''))?.[0];
  // A name such as "Symphony No. 9" is whole already.
  if (
    isName(stripMarkup(sentence)) ||
    (denial && !cues.mentions(denial)) ||
    TWO_RESULTS.test(prose)
  )
    return null;

  /** With its context, unless a word beside it makes it a bound or denies it. */
  function taken(answer?: string | null): Found | null {
    if (!answer) return null;
    const [before = '', after = ''] = sentence.replaceAll('**', '').split(answer).slice(-2);
    const near = before.split(' ').slice(-3).join(' ');
    const isWhole =
      !DENIAL.test(near) &&
      !(isValue(answer) && (BOUND.test(near) || /^ or |^以[上下]/.test(after)));
    return isWhole ? { answer, context: contextOf(sentence, answer) } : null;
  }
  const isAskedFor = ({ context }: Found): boolean => cues.wantsAmount || cues.restates(context!);
  const isSupplied = ({ answer }: Found): boolean =>
    !!answer.match(NUMBER)?.every(cues.suppliesFigure);

  const bold = [...sentence.matchAll(/\*\*[^*]+\*\*/g)];
  const own = bold.length > 1 ? bold.filter(([phrase]) => !cues.restates(phrase)) : bold;
  if (own.length > 1) return null;
  const marked = taken(own[0] && emphasised(own[0], cues));
  if (marked && (!isSupplied(marked) || isAskedFor(marked))) return marked;

  const figure = taken(soleNumber(sentence, cues));
  if (
    figure &&
    (isAskedFor(figure) ||
      (mark === 'label' && !/ \p{Lu}|^\d{4}$/u.test(sentence) && !cues.wantsName))
  )
    return figure;
  const [name, ...others] = (prose.match(NAME) ?? []).filter((one) => cues.newsIn(one).length > 0);
  // Any word has a capital at the start of a sentence.
  const isPlainWord =
    /^\S+$/.test(name ?? '') &&
    sentence.startsWith(`${name!} `) &&
    !cues.wantsName &&
    sentence.search(COPULA) !== name!.length + 1;
  if (name && others.length === 0 && !isPlainWord && cues.restates(contextOf(sentence, name)))
    return taken(name);

  const side = taken(sideOfVerb(sentence, prose, cues));
  if (!side || !isValue(side.answer) || /[\\=^+√]/.test(side.answer)) return side;
  return !isSupplied(side) && (mark || isAskedFor(side)) ? side : null;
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
  const subject = sentence.slice(0, verb?.index ?? 0);
  const whole = phraseOf(sentence, cues);
  const isEquation = verb?.[0] === '= ' && /^\W?\p{L}\W*$/u.test(subject);
  if (!verb || isEquation) return whole && isValue(whole) ? whole : null;

  const predicate = sentence.slice(verb.index + verb[0].length);
  const [before, after] = [phraseOf(subject, cues), phraseOf(predicate, cues)];
  const isPicked = before && (isValue(before) || (isName(before) && cues.mentions(before)));
  if (isPicked && (cues.wantsName || !cues.restates(before)) && cues.restates(predicate))
    return before;
  const isResult =
    after && (isValue(after) || isName(after) || (wordCount(after) <= 3 && cues.restates(subject)));
  return isResult ? after : soleNumber(`is ${predicate}`, cues, true);
}

function phraseOf(text: string, cues: Cues): string | null {
  const phrase = withoutHedge(leadingPhrase(text, cues));
  return isShortAnswer(phrase, cues) ? phrase : null;
}

/** The number in a sentence that has only one of its own outside brackets, with what it counts. */
function soleNumber(sentence: string, cues: Cues, mustOpen = false): string | null {
  const text = sentence
    .replace(/(?<!\\)\$([^$ ]+)\$/g, '$1')
    .replace(/\\[()]|\\(?=[$%])|\*\*/g, '');
  if (/[\\^=<>+√π²³]/.test(text)) return null;
  const own = [...outline(text).matchAll(NUMBER)].flatMap(({ 0: figure, index }) => {
    const [before, after] = [text.slice(0, index), text.slice(index + figure.length)];
    const [words, counted] = [wordsOf(before), countedAfter(after)];
    // A plain number after a noun is a name, as in "Article 5" or "March 31". So is "the 2023 report".
    const isAmount = counted
      ? !/the (?:19|20)\d\d$/i.test(before + figure)
      : isFunctionWord(words.at(-1) ?? '');
    const isOwn =
      /\D/.test(figure) ||
      isAmount ||
      (!/\p{Lu}\p{L}+ $/u.test(before) && cues.restates(before + after));
    const isPlaced = mustOpen ? words.every(isFunctionWord) : words.length > 0;
    return isOwn && !cues.suppliesFigure(figure) ? [isPlaced ? figure + counted : null] : [];
  });
  return own.length === 1 ? own[0]! : null;
}
