/** Where an answer in running text stops, and whether a phrase is one at all. */
import { INSIDE, isBalanced } from '../../text/brackets';
import { withoutCitations } from '../../text/citations';
import { stripMarkup } from '../../text/markup';
import { anyOf } from '../../text/rewrite';
import { sentencesOf, wordCount } from '../../text/sentences';
import { proseOf } from '../../text/spans';
import type { Cues } from '../question/cues';

/** How far an answer may reach past its marker, and how much of a reply's end holds its conclusion. */
export const REACH = 700;

const MAX_WORDS = 6;
const MAX_WORDS_BEFORE_REMARK = 3;

/** After these comes a reason for the answer, or a word that only ends the sentence. */
const REASON = new RegExp(
  [
    String.raw`,? \(?${anyOf('because since which i\\.e\\. as~(?:shown|required|expected|desired) weil porque')}(?:[ ,.]|$)`,
    String.raw`[,;] ${anyOf('as so not meaning giving making')} |です|になり|となり|である|입니다|이다| है|，因为`,
  ].join('|'),
  'u',
);

/** Where an answer stops: at a reason, or at an aside that may say more of it. */
const REMARK = new RegExp(
  [
    REASON.source,
    String.raw`[,;] (?:but|and (?:it|this|that|the)) |(?: [—–-] |—)(?=\p{L}{2,20}[ ,'’])|，(?=[\u4E00-\u9FFF])`,
    String.raw`(?<=^[*]{0,2}(?:[Yy]es|[Nn]o|[Tt]rue|[Ff]alse)[*]{0,2})[,;:] `,
    // "12 (rounded)" and "1/2 (0.5)", but not the qualifier of "12 (clockwise)".
    String.raw` \((?=${anyOf('round approx about exact to~(?:the~nearest|\\w+~(?:dec|sig))')}|≈|\d+\.\d+\)|[\d.]+%\)|(?:[^ ()]+ ){4})`,
  ].join('|'),
  'u',
);

/** A sentence without its answer, and without the reason that follows that. */
export function contextOf(written: string, answer: string): string {
  const sentence = withoutCitations(written).replaceAll('**', '');
  const at = sentence.lastIndexOf(answer);
  if (at < 0) return sentence.replace(answer.split(' ')[0]!, ' ');
  const after = sentence.slice(at + answer.length);
  const isExplained =
    /^(?:yes|no|true|false)$/i.test(answer) && !/^\W+(?:but|if|only|unless)/.test(after);
  // A sum that leads to it is working.
  const before = sentence.slice(0, at).replace(/(?<=^|\p{L})\P{L}*=\P{L}*$/u, '');
  return `${before} ${isExplained ? '' : after.split(REASON, 1)[0]!}`;
}

const HEDGE =
  /^(?:approximately|approx\.|about|roughly|around|≈|~|\\approx|大?约为?) ?(?=[\d$\\-])/i;
const FILLER = new RegExp(
  String.raw`^(?:,? ?${anyOf('therefore thus then indeed simply just clearly actually exactly still equal~to')}[,:]? )+`,
);

export const withoutHedge = (phrase: string): string => stripMarkup(phrase.replace(HEDGE, ''));

/** How a remark on an answer starts or ends, however short it is. */
export const SHORT_REMARK =
  /^\W*(?:Done|Correct|Thanks|Check(?:ed)?|QED|Easy|Simple|Yes|No|OK|It|I|That|This|Because)\b|!$/;

/**
 * A line's first sentence. A full stop after a short word may be an abbreviation's, so it ends the
 * answer only if a sentence follows, and not more of a name or an amount: "J. Smith", "7 lb. 2 oz".
 */
export function firstSentence(line: string, cues: Cues): string {
  const [first = '', ...rest] = sentencesOf(line);
  // Where the question letters its own options, "B. Meiosis" is B.
  const letter = /^\W*([A-Z])\.$/.exec(first)?.[1];
  if (letter && (cues.mentions(`${letter}.`) || cues.mentions(`${letter})`))) return first;
  let sentence = first;
  for (const next of rest) {
    const afterWord = /(?<![\p{L}\d])\p{L}{1,5}\.$/u.test(sentence);
    const isNamed = isName(stripMarkup(next)) && (afterWord || /(?<!\w)\d\d?\.$/.test(sentence));
    const isFragment = /^[\p{Lu}\p{Lo}]/u.test(next) ? wordCount(next) <= 2 : !/=| is /.test(next);
    if (!(isNamed || (afterWord && isFragment)) || SHORT_REMARK.test(next)) break;
    sentence += ` ${next}`;
  }
  return sentence;
}

/** The answer at the start of a sentence, without its markup and the remarks that follow it. */
export function leadingPhrase(written: string, cues?: Cues): string {
  const sentence = withoutCitations(written);
  const remark = proseOf(sentence).search(REMARK);
  const head = sentence.slice(0, Math.max(0, remark)).replace(FILLER, '');
  // In "Leaves turn red because…" the reason is the answer, and no remark.
  const clause =
    head && wordCount(head) <= MAX_WORDS_BEFORE_REMARK ? head : sentence.replace(FILLER, '');
  // Bold marks where the answer stops, unless more of it follows: "**2** or **3**".
  const bold = /^(\*\*[^*]+\*\*)[,:]? (?!or |and |[^]*(?:\*\*|\d))(?:\S+ ){2}/.exec(clause)?.[1];
  // The last is a quotation whose start came before the marker.
  const phrase = stripMarkup(bold ?? clause).replace(/^([^「『]+)[」』]$/, '$1');
  // Models copy the brackets of "Answer: [number]". In code, `[18]` is a list.
  const mayBeList = !cues || cues.caseSensitive || cues.mentions('list');
  return mayBeList ? phrase : phrase.replace(/^[[<]([^[\]<>,"']+)[\]>](?=\p{L}*$)/u, '$1');
}

/** Before a word in lower case, these start a sentence about the answer. */
const OPENS_A_CLAUSE = anyOf(
  'that it this there here we you let also given based found obtained expressed written rounded',
);
/** So do these after "the answer is", though not after a label. */
const MAY_OPEN_A_CLAUSE = new RegExp(`^${anyOf('what how to as first in the~same')}[ ,]`, 'i');
/** These judge the answer, unless a label gives them or the question offers them. */
const JUDGES_THE_ANSWER = new RegExp(
  `^${anyOf('(?:in)?correct wrong reasonable unknown unclear complicated simple helpful')}$`,
  'i',
);

/** Phrases that point elsewhere, or stop before they give an answer. */
const NOT_AN_ANSWER = [
  /^(?:(?:see )?(?:below|above)|here|the following|as follows)$|^(?:simple|complicated):|^consistent with/i,
  /^I(?: [a-z]|['’])|^[Ss]tep \d|^(?:[Tt]he (?:final )?answer\b|Answer:)/,
  /^not [\d$\\(]/i, // "not guilty" is an answer, and "not 4" is none
  new RegExp(` ${anyOf('and or so the an of to is are be by with for that than then')}$`),
  /[a-z]{2} a$/,
  /(?:[\d)] ?[+*/]| [-+*/]|[=^_\\,:?])$/,
  new RegExp(String.raw`\\boxed|\`\`\`|${INSIDE}`), // an empty box, or a block of code
];
const CLAUSE = new RegExp(`^${OPENS_A_CLAUSE}(?=[,']| (?!\\d))`, 'i');

/** Whether a phrase of any length could be a final answer: whole, and not talk about the answer. */
export function isAnswerLike(phrase: string, cues: Cues, isLabelled = false): boolean {
  if (JUDGES_THE_ANSWER.test(phrase)) return isLabelled || cues.mentions(phrase);
  if (/^not /i.test(phrase) && !isLabelled && !cues.mentions(phrase.slice('not '.length))) {
    return /^not (?:guilty|enough|possible|necessarily)/i.test(phrase);
  }
  return (
    /[\p{L}\p{N}\p{Sm}\p{So}[{)\]}]/u.test(phrase) &&
    !NOT_AN_ANSWER.some((pattern) => pattern.test(phrase)) &&
    (isName(phrase) || !(CLAUSE.test(phrase) || (!isLabelled && MAY_OPEN_A_CLAUSE.test(phrase)))) &&
    isBalanced(phrase)
  );
}

export const isShortAnswer = (phrase: string, cues: Cues, isLabelled = false): boolean =>
  wordCount(phrase) <= MAX_WORDS && isAnswerLike(phrase, cues, isLabelled);

/** The short answer that a text starts with, if it does. */
export function shortPhrase(text: string, cues: Cues): string | null {
  const phrase = withoutHedge(leadingPhrase(text, cues));
  return isShortAnswer(phrase, cues) ? phrase : null;
}

/** A number or a formula, perhaps with a unit, as against words. */
export const isValue = (phrase: string): boolean =>
  /[\p{Nd}\\=^π√∞]/u.test(phrase) &&
  !/^\p{L}{2,}[ ,:]|^[\u3040-\u9FFF]{2}/u.test(proseOf(phrase)) &&
  wordCount(phrase.replace(/\b(?:or|and|sqrt|sin|cos|tan|log|ln|pi|per|square)\b/g, '')) <= 2;

const MINOR_WORD = new RegExp(`^${anyOf('of the and a an in on for to de la van von da')}$`);

/** Each run of capitalised words in a sentence. */
export const NAME =
  /(?<![\p{L}\d])\p{Lu}[\p{L}\d-]*(?:\.? (?:(?:of|the|de|la|van|von|da) )*[\p{Lu}\d][\p{L}\d-]*)*/gu;

/** A proper name, a title or a date: every word but the minor ones starts with a capital or a digit. */
export const isName = (phrase: string): boolean =>
  /^(?!It['’]s)(?:the )?\p{Lu}/u.test(phrase) &&
  phrase.split(' ').every((word) => /^[\p{Lu}\d]/u.test(word) || MINOR_WORD.test(word));
