/** What a question says about the answer that it wants. A missed cue splits a vote, at worst. */
import { anyWord } from '../../text/rewrite';

export interface Cues {
  /** Whether the question uses this word or phrase, in any case. */
  mentions(words: string): boolean;
  /** It asks for reasons or advice, so a result in a reply's last sentence is no answer. */
  wantsEssay: boolean;
  /** It asks what, who or how, so a reply that starts with "Yes," is only being polite. */
  rulesOutYesNo: boolean;
  /** It asks who or which, so a number alone is not the whole answer. */
  wantsName: boolean;
  /** It asks how many or how much, or for a calculation. */
  wantsAmount: boolean;
  /** It asks which option is wrong, or the like. */
  isNegative: boolean;
  /** `1, 2` and `2, 1` are different answers to it. */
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
const ONE_THING = anyWord('what~(?:is|are|was|were)(?!~the~best~way) which who when where find');
const NEGATIVE = anyWord('not except least false incorrect wrong never 不 错误');
const IDENTIFIER = anyWord(
  'versions? release (?:zip|postal|area|pin)~?code zip pin (?:serial|phone)~number 版本',
);
const NAME = anyWord('who whose which quién qui wer welche[rsn]? кто 谁 哪 誰');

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

const ORDER =
  anyWord(`sort(?:s|ed|ing)?(?!~of) in~(?!any~)(?:\\w+~){0,2}order(?!~to~|~for~) rank(?:ed|ing)?(?!~of)
  (?:order|arrange|reverse)~(?:the|these|them|this|by|\\d+) (?:what|which|the)~order (?:a|de)scending respectively
  chronological\\w* (?:small|large|low|high|old|short|long|earli|lea|great|bigg)\\w*~(?:to|first)
  (?:are|list|give|write|find)~the~(?:first|next|last)~\\w+ sequence~of~(?:moves|steps) (?:shortest|which)~(?:path|route)
  traversal prints? outputs? returns? (?:find|are)~the~coordinates
  orden\\w* ordre tri(?:er|ez|e) reihenfolge ordne ordin\\w+ urut\\w* \\p{L}*(?:сортир|порядо?к)\\p{L}*
  排序 排列 顺序 依次 分别 从[大小] 順 並べ 정렬 순서`);
const FIND_ALL = /\b(?:find|determine|what are) all\b[^\n]*/i;
const CASE =
  /\b(?:upper|lower|swap|camel|title)[- ]?case|case.sensitive|capitali[sz]|\w\(.{0,200}\).{0,60}(?:return|print|output|==)|\bprint\(|\bdef |```/i;

/** How much of each end of a long question is looked at. */
const REACH = 1500;

export function cuesOf(question: string, history: readonly string[] = []): Cues {
  const text = ends(question);
  const lower = text.toLowerCase();
  // "Now do the same for 5, 3, 1" relies on an earlier turn.
  const instructions = history.filter((turn) => /^(?:User|System)/.test(turn)).slice(-2);
  const wider = [...instructions.map(ends), text].join('\n');
  const wantsAmount = AMOUNT.test(text);
  return {
    mentions: (words) => hasWord(lower, words.toLowerCase()),
    wantsEssay: ESSAY.test(text) && !wantsAmount && !ONE_THING.test(text),
    rulesOutYesNo: NOT_YES_OR_NO.test(text) && !YES_OR_NO.test(wider),
    wantsName: NAME.test(
      text
        .slice(-200)
        .split(/[.\n] ?(?=\p{Lu})/u)
        .at(-1)!,
    ),
    wantsAmount,
    isNegative: NEGATIVE.test(text),
    // In "three integers in increasing order… Find all values of m", the order is not the answer's.
    ordered: ORDER.test(FIND_ALL.exec(text)?.[0] ?? wider),
    caseSensitive: CASE.test(text),
    digitsAreText: IDENTIFIER.test(text),
  };
}

function ends(text: string): string {
  return text.length > 2 * REACH ? `${text.slice(0, REACH)}\n${text.slice(-REACH)}` : text;
}

function hasWord(text: string, word: string): boolean {
  if (!word) return false;
  const isPart = /[a-z\d\u00C0-\u052F]/;
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    if (!isPart.test(text.charAt(at - 1) + text.charAt(at + word.length))) return true;
  }
  return false;
}
