import { isBalanced } from '../../text/brackets';
import { stripMarkup } from '../../text/markup';
import { anyOf } from '../../text/rewrite';
import { wordCount } from '../../text/sentences';
import { proseOf } from '../../text/spans';
import { FENCE } from './code';

const MAX_WORDS = 6;
const MAX_WORDS_BEFORE_REMARK = 3;

/** Where an answer stops and the remarks on it begin. */
const REMARK = new RegExp(
  [
    String.raw`,? \(?${anyOf('because since which i\\.e\\. as~(?:shown|required|expected|desired)')}(?:[ ,.]|$)`,
    String.raw`[,;] ${anyOf('as so but not meaning giving making and~(?:it|this|that|the)')} `,
    String.raw` [—–] (?=\p{L}{2})| - (?=\p{L}{4})|—(?=\p{L})|，(?=[\u4E00-\u9FFF])|です|입니다|이다| है`,
    String.raw`(?<=^[*]{0,2}(?:[Yy]es|[Nn]o|[Tt]rue|[Ff]alse)[*]{0,2})[,;:] `,
    // "12 (rounded)", but not the qualifier of "Paris (Texas)".
    String.raw`(?<=[^\p{L}]) \((?=(?!or |and |mod|base)\p{Ll}{2}|≈|\d+\.\d+\)|[\d.]+%\))`,
  ].join('|'),
  'u',
);

export const HEDGE = /^(?:approximately|approx\.|about|roughly|around|大?约为?) ?/i;
const FILLER = new RegExp(
  String.raw`^(?:,? ?${anyOf('therefore thus then indeed simply just clearly actually exactly still equal~to')},? )+`,
);

const OPENS_A_CLAUSE =
  anyOf(`that it this there here we you let what how to as also first given based
  found obtained expressed written rounded in~(?:the|a|terms) the~same`);
const JUDGES_THE_ANSWER =
  anyOf(`(?:in)?correct wrong valid reasonable unknown unclear complicated simple
  below above here the~following`);

/** Phrases that talk about the answer, deny one, or stop before they give it. */
const NOT_AN_ANSWER = [
  new RegExp(`^${OPENS_A_CLAUSE}[ ,']`, 'i'),
  new RegExp(`^${JUDGES_THE_ANSWER}(?:$|:)|^consistent with`, 'i'),
  /^I(?: [a-z]|')|^step \d|^the (?:final )?answer\b/i,
  /^(?:not|NOT)\b|^Not (?![a-z]{2})/, // "Not guilty" is an answer, "not 4" is none
  new RegExp(` ${anyOf('and or so the an of to is are be by with for that than then')}$`),
  /[a-z]{2} a$/,
  /(?:[\d)] ?[+*/]| [-+*/]|[=^_\\,:?])$/,
  new RegExp(String.raw`\\boxed|${FENCE}`), // an empty box, or a block of code
];

/** The answer at the start of a sentence, without its markup and the remarks that follow it. */
export function leadingPhrase(sentence: string): string {
  const remark = proseOf(sentence).search(REMARK);
  const head = sentence.slice(0, Math.max(0, remark)).replace(FILLER, '');
  // In "Leaves turn red because…" the reason is the answer, and no remark.
  const clause =
    head && wordCount(head) <= MAX_WORDS_BEFORE_REMARK ? head : sentence.replace(FILLER, '');
  // Bold marks where the answer stops, unless more of it follows: "**2** or **3**".
  const bold = /^(\*\*[^*]+\*\*)[,:]? (?!or |and |[^]*(?:\*\*|\d))(?:\S+ ){2}/.exec(clause)?.[1];
  return stripMarkup(bold ?? clause);
}

/** Whether a phrase could be a final answer: short, whole, and not talk about the answer. */
export function isShortAnswer(phrase: string): boolean {
  return (
    /[\p{L}\p{N}\p{Sm}\p{So}[{]/u.test(phrase) &&
    wordCount(phrase) <= MAX_WORDS &&
    !NOT_AN_ANSWER.some((pattern) => pattern.test(phrase)) &&
    isBalanced(phrase)
  );
}

/** A number or a formula, perhaps with a unit, as against words. */
export const isValue = (phrase: string): boolean =>
  /[\d\\=^π√∞]/.test(phrase) &&
  !/^\p{L}{2,}[ ,:]/u.test(proseOf(phrase)) &&
  wordCount(phrase.replace(/\b(?:or|and|sqrt|sin|cos|tan|log|ln|pi|per|square)\b/g, '')) <= 2;
