/** The one result that a sentence gives, where it gives just one. */
import { withoutCitations } from '../../text/citations';
import { stripMarkup } from '../../text/markup';
import { wordCount } from '../../text/sentences';
import { proseOf } from '../../text/spans';
import { countedAfter, figuresIn } from '../keys/figures';
import { splitQualifier } from '../keys/qualifiers';
import type { Cues } from '../question/cues';
import type { Found } from './found';
import { contextOf, isName, isValue, NAME, shortPhrase } from './phrase';
import { BOUND, COPULA, DENIAL, THEREFORE } from './words';

export interface Result extends Found {
  /** Whether the rest of its sentence says what was asked, as "The capital of Kenya is" does. */
  restates: boolean;
}

/** A "therefore", and any working before it. */
const LEAD_UP = new RegExp(`^(?:.*, (?=so )|\\W{0,6})${THEREFORE.source}[,，、]? ?`, 'iu');
/** "The width is 3 and the height is 4" has two results, while "it is 3 + 1 = 4" has one. */
const TWO_RESULTS = new RegExp(
  `(?:(?:${COPULA.source})(?<!= )\\W{0,4}\\d.*){2}|\\d\\W* and \\w+ = `,
);

/** A figure counts only if it was asked for, or `mark` puts its sentence forward as the answer. */
export function resultOf(written: string, cues: Cues, mark?: 'label' | 'therefore'): Result | null {
  const sentence = withoutCitations(written).replace(LEAD_UP, '');
  const prose = proseOf(sentence);
  const denial = DENIAL.exec(prose.replace('not guilty', ''))?.[0];
  // A name such as "Symphony No. 9" is whole already.
  if (isName(stripMarkup(sentence)) || TWO_RESULTS.test(prose)) return null;
  if (denial && !cues.mentions(denial)) return null;

  const verb = [...prose.matchAll(COPULA)].at(-1);
  const subject = sentence.slice(0, verb?.index ?? 0);
  const predicate = verb ? sentence.slice(verb.index + verb[0].length) : '';
  function taken(answer?: string | null): Result | null {
    if (!answer || isQualified(answer, sentence)) return null;
    // "90°" would join "90° right", so that last word must be there to disagree with "left".
    const context = contextOf(sentence, splitQualifier(answer)?.amount ?? answer);
    const follows = predicate
      .replace(/^\W*(?:approximately|about)?\W*/, '')
      .startsWith(answer.replace(/^\W+/, ''));
    const restates =
      cues.restates(context) ||
      (follows && (cues.echoes(subject) || /^(?:it|they) $/i.test(subject)));
    return { answer, context, restates: restates && (cues.asks || cues.covers(sentence)) };
  }
  const isAskedFor = ({ restates }: Result): boolean => restates || cues.wantsAmount;

  const bold = [...sentence.matchAll(/\*\*[^*]+\*\*/g)];
  const own = bold.length > 1 ? bold.filter(([phrase]) => !cues.restates(phrase)) : bold;
  if (own.length > 1) return null;
  const inBold = own[0] && shortPhrase(own[0][0], cues);
  // "**12** cm" is 12 cm.
  const unit = /\d$/.test(inBold ?? '') ? countedAfter(sentence.split('**').at(-1)!) : '';
  const marked = taken(inBold && inBold + unit);
  if (marked && (!cues.suppliesFigure(marked.answer) || isAskedFor(marked))) return marked;

  const figure = taken(soleFigure(sentence, cues) ?? soleFigure(`is ${predicate}`, cues));
  const isLabelled = mark === 'label' && !cues.wantsName && !/ \p{Lu}/u.test(sentence);
  if (figure && (isAskedFor(figure) || isLabelled)) return figure;

  const [name, other] = (prose.match(NAME) ?? []).filter((one) => cues.newsIn(one).length > 0);
  // Any word has a capital at the start of a sentence.
  const isCertain = cues.wantsName || subject.trim() === name || sentence.split(' ')[0] !== name;
  const named = taken(!other && isCertain ? name : null);
  if (named && (named.restates || cues.wantsPerson)) return named;

  const isEquation = verb?.[0] === '= ' && /^\W?\p{L}\W*$/u.test(subject);
  const side = taken(
    verb && !isEquation ? answeringSide(subject, predicate, cues) : shortPhrase(sentence, cues),
  );
  if (!side || !isValue(side.answer)) return verb ? side : null;
  const isFormula = /[\\=^+√]/.test(side.answer);
  return isFormula || (!cues.suppliesFigure(side.answer) && (mark ?? isAskedFor(side)))
    ? side
    : null;
}

/** Whether a word beside it denies the answer, or makes a bound of it. */
function isQualified(answer: string, sentence: string): boolean {
  const [before = '', after = ''] = sentence.replaceAll('**', '').split(answer).slice(-2);
  const near = before.split(' ').slice(-3).join(' ');
  return (
    DENIAL.test(near) || (isValue(answer) && (BOUND.test(near) || /^ or |^以[上下]/.test(after)))
  );
}

function soleFigure(text: string, cues: Cues): string | null {
  const own = figuresIn(text).filter(
    ({ number, mayBeName }) =>
      !cues.suppliesFigure(number) && (!mayBeName || cues.restates(text.replace(number, ''))),
  );
  return own.length === 1 ? own[0]!.amount : null;
}

/** The predicate, unless the subject is one of several things that the question gave to choose from. */
function answeringSide(subject: string, predicate: string, cues: Cues): string | null {
  const [before, after] = [shortPhrase(subject, cues), shortPhrase(predicate, cues)];
  const isPicked = before && (isValue(before) || isName(before)) && cues.wantsName;
  if (isPicked && cues.mentions(before) && cues.restates(predicate)) return before;
  const isDescribed = wordCount(after ?? '') <= 3 && cues.restates(subject);
  return after && (isValue(after) || isName(after) || isDescribed) ? after : null;
}
