/** What a question says about the answer that it wants. A cue only enables a merge, so a missed one costs a vote. */
import { anyOf, anyWord } from '../../text/rewrite';
import { endsOf } from '../../text/sentences';
import { vocabularyOf, type Vocabulary } from './vocabulary';

export interface Cues extends Vocabulary {
  /** It asks a question, where it could have asked for a piece of writing such as a description. */
  asks: boolean;
  /** It asks for reasons or advice, so a result in a reply's last sentence is no answer. */
  wantsEssay: boolean;
  /** It asks what, who or how, so a reply that starts with "Yes," is only being polite. */
  rulesOutYesNo: boolean;
  /** A yes or a no is all that it asks for. "Are there any good tools?" asks for more. */
  wantsYesOrNo: boolean;
  /** It asks who or which, so the answer may be a name that it gave. */
  wantsName: boolean;
  /** It asks who, so the one new name in a sentence is the answer. */
  wantsPerson: boolean;
  /** It asks for a quantity, so the one figure in a sentence is the answer. */
  wantsAmount: boolean;
  /** It asks which option is wrong, or the like. */
  isNegative: boolean;
  /** `1, 2` and `2, 1` are different answers to it, unless it asks for a set such as roots. */
  ordered: boolean;
  /** So are `hello` and `Hello`. */
  caseSensitive: boolean;
  /** And `3.10` and `3.1`, as it asks for a version or a code. */
  digitsAreText: boolean;
}

const ESSAY = anyWord(`why explain describe discuss compare summari[sz]e write draft advice tips
  recommend suggest should~(?:i|we) how~(?:do|can|should|would)~(?:i|we|you) best~way tell~me~about pros~and
  por~qué explica pourquoi explique warum erkläre perché почему объясни 为什么 为何 建议 なぜ 왜`);
const AMOUNT =
  anyWord(`how~(?:many|much|long|old|far) calculate compute solve evaluate cu[aá]nt[oa]s?
  calcula combien wie~viele? berechne quant[oaie]s? сколько berapa 多少 几 计算 いくつ いくら 몇 कितन[ाेी]`);
const MEASURE =
  anyOf(`total sum number amount value price cost percent(?:age)? probability ratio rate
  average area volume perimeter length distance speed weight age margin remainder`);
/** More ways to ask for an amount, none of which rules out a request for an essay. */
const QUANTITY = anyWord(`how~(?:tall|high|fast|heavy|big|large|wide|deep|often|hot|cold) convert
  round~(?:your|to|the) in~(?:usd|dollars|euros|millions|billions|thousands|percent\\w*|units~of)
  (?:what(?:['’]s)?|find|determine|give)(?:~[\\w'’-]+){0,6}?~${MEASURE} 何[個人枚本円回時日年分歳台匹]`);
const ARITHMETIC = /\d ?(?:[+*×÷^]|%? of|times|plus|minus|divided by| [-/x]) ?\d/;
const ONE_THING = anyWord('what~(?:is|are|was|were)(?!~the~best~way) which who when where find');
const NEGATIVE = anyWord('not except least false incorrect wrong never 不 错误');
const IDENTIFIER = anyWord(
  'versions? release (?:zip|postal|area|pin)~?code zip pin (?:serial|phone)~number 版本',
);
const PERSON = anyWord('who quién wer кто 谁 誰');
const NAME = new RegExp(
  `${PERSON.source}|${anyWord('whose which qui welche[rsn]? 哪').source}`,
  'iu',
);

/** A question word that starts a sentence, or a request that is only worded as a yes-or-no question. */
const NOT_YES_OR_NO = new RegExp(
  String.raw`(?:^|[.!?:\n¿]\s{0,3})(?:${
    anyWord(`what which who how why when where give list name
    (?:can|could|would|will)~you do~you~know qué cuál cómo quel(?:le)?s? comment was wie welche[rsn]?
    что как`).source
  })|什么|怎么|如何|哪|${AMOUNT.source}`,
  'iu',
);
const YES_OR_NO = /\b(?:yes|true)\W{1,3}(?:or\W{1,3})?(?:no|false)\b/i;

const AUXILIARY = anyWord(`is are am was were do does did can could will would has have must may
  isn't doesn't ist sind kann darf est-ce es son puede apakah`);
const CLOSED = new RegExp(
  String.raw`(?:^|[.!?:,\n¿]\s{0,3})${AUXILIARY.source}[^\n?]{0,300}(?:\?|$)|吗|是否| ли `,
  'iu',
);
/** In a question that is worded for a yes or no, these ask for ideas or advice. */
const INVITES =
  anyWord(`there you some\\w* any\\w* ways? ideas? tips? options? good better best worth
  possible exists? help\\w* etwas algo algun\\w* quelque\\w*`);

const SET =
  anyWord(`roots? zeroe?s solutions (?:find|determine|list|are|enter)~all (?:possible|all~the)~values
  (?:what|which)~values (?:prime~)?factors divisors eigenvalues asymptotes intercepts in~any~order set~of
  nullstellen lösungen raíces soluciones racines корни 的根 所有`);
const SOLVE = anyWord('solve löse resuelve résoudre résous решите 解方程');
/** These give a set an order, or make its members the values of different unknowns. */
const ORDER =
  anyWord(`sort(?:s|ed|ing)? (?<!any~)order(?!~to~) arrange (?:a|de)scending respectively
  (?:small|large|big|low|high|lea|great)\\w*(?:~\\w+)?~(?:to|first) pairs? triples? system coordinates [a-z](?:,|~and)~[b-z]
  orden\\w* ordre reihenfolge \\p{L}*порядо?к\\p{L}* 排序 排列 顺序 依次 分别 从[大小]`);
const FIND_ALL = /\b(?:find|determine|what are) all\b[^\n]*/i;
const CASE =
  /\b(?:upper|lower|swap|camel|title)[- ]?case|case.sensitive|capitali[sz]|\w\(.{0,200}\).{0,60}(?:return|print|output|==)|\bprint\(|\bdef |```/i;

/** How much of each end of a long question is looked at. */
const REACH = 1500;

export function cuesOf(question: string, history: readonly string[] = []): Cues {
  const text = endsOf(question, REACH);
  // "Now do the same for 5, 3, 1" relies on an earlier turn.
  const instructions = history.filter((turn) => /^(?:User|System)/.test(turn)).slice(-2);
  const wider = [...instructions.map((turn) => endsOf(turn, REACH)), text].join('\n');
  const wantsEssay = ESSAY.test(text) && !AMOUNT.test(text) && !ONE_THING.test(text);
  const wantsAmount = !wantsEssay && [AMOUNT, QUANTITY, ARITHMETIC].some((cue) => cue.test(text));
  // In "three integers in increasing order… Find all values of m", the order is not the answer's.
  const asking = FIND_ALL.exec(text)?.[0] ?? wider;
  const asksForSet = SET.test(asking) || (SOLVE.test(asking) && text.split('=').length <= 2);
  const closed = CLOSED.exec(text)?.[0];
  const lastSentence = text
    .slice(-200)
    .split(/[.\n] ?(?=\p{Lu})/u)
    .at(-1)!;
  return {
    ...vocabularyOf(text),
    asks: /[?？]/.test(text) || ONE_THING.test(text) || wantsAmount,
    wantsEssay,
    rulesOutYesNo: NOT_YES_OR_NO.test(text) && !YES_OR_NO.test(wider),
    wantsYesOrNo: YES_OR_NO.test(wider) || (closed !== undefined && !INVITES.test(closed)),
    wantsName: NAME.test(lastSentence),
    // "Suppose that Ann, who has 5…" asks for no one, and "Who should I hire?" for advice.
    wantsPerson: lastSentence.search(PERSON) === 0 && !ESSAY.test(text),
    wantsAmount,
    isNegative: NEGATIVE.test(text),
    ordered: !asksForSet || ORDER.test(asking),
    caseSensitive: CASE.test(text),
    digitsAreText: IDENTIFIER.test(text),
  };
}
