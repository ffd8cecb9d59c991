import { stripMarkup } from '../../text/markup';
import { anyOf } from '../../text/rewrite';
import { sentencesOf } from '../../text/sentences';
import { proseOf } from '../../text/spans';
import { scaleOf, unitSymbol } from '../keys/units';
import { HEDGE, isShortAnswer, isValue, leadingPhrase } from './phrase';

/** How much of a reply's end is read for its conclusion. */
const TAIL = 700;

const SIGN_OFF = /^(?:I hope|Hope th|Let me know|Please let|Feel free|If you have)/i;
const FINISHED = /(?:[.!。！][*"”$]{0,2}|\*\*|\\\]|\.\\\)|\$\$)$/;
const CONCLUDES = new RegExp(
  String.raw`^\W{0,4}(?:${anyOf('therefore thus hence so consequently in~total donc daher also entonces portanto por~lo~tanto')}\b|因此|所以|综上|したがって|따라서|Следовательно|Итак)|\bis therefore\b`,
  'i',
);
/** A step on the way, or a result that is ruled out. */
const WORKING = new RegExp(
  String.raw`^\W{0,4}${anyOf('first next then now if suppose assume let when however but step')}\b|\b${anyOf("not cannot never \\w+n't need must~(?:find|check)")}\b`,
  'i',
);

const COPULA = /\b(?:is|are|was|were|be|equals)\b:? |[是为]/g;
const PROPER_NAME = /^\p{Lu}\S*(?: \p{Lu}\S*)*$/u;
const NUMBER = /(?<![\w.])-?[$€£]?\d+(?:[,./:]\d+)*(?:%|°[CF]?| ?[ap]\.?m\b| m\b|(?![\w-]))/gi;
const NOT_THE_NUMBER_ITSELF = /[\\^=<>+√π²³]|\b(?:than|least|most|fewer|less|or|negative|minus)\b/;

/** A reply's last sentence, or null when it stops in the middle of one. */
export function lastSentence(text: string): string | null {
  const sentences = sentencesOf(text.trimEnd().slice(-TAIL)).filter((s) => !SIGN_OFF.test(s));
  const last = sentences.at(-1);
  if (!last || !FINISHED.test(last)) return null;
  const before = sentences.at(-2) ?? '';
  return /(?::|\bis|\bare)$/.test(before) ? `${before} ${last}` : last;
}

/** The one clear result of a reply's finished last sentence. */
export function concludedAnswer(text: string): string | null {
  const sentence = lastSentence(text);
  if (sentence === null || WORKING.test(proseOf(sentence))) return null;

  const result = resultOf(sentence);
  // Without a "therefore", a sentence in the middle of a paragraph may be one more step.
  const isConclusion = CONCLUDES.test(sentence) || sentence === text.trim();
  const standsAlone = text.trimEnd().endsWith(`\n${sentence}`) || sentence.includes('**');
  if (isConclusion) return result ?? soleNumber(sentence);
  return standsAlone && result && isValue(result) ? result : null;
}

/** What a sentence says the result is: its one bold phrase, or what follows its last "is". */
export function resultOf(sentence: string): string | null {
  const bold = sentence.match(/\*\*[^*]+\*\*/g) ?? [];
  if (bold.length > 1) return null;
  const verbs = [...proseOf(sentence).matchAll(COPULA)];
  const complements = verbs.map(({ 0: verb, index }) => sentence.slice(index + verb.length));
  // "The width is 3 and the height is 4" has two results.
  if (complements.filter((rest) => /^\W{0,4}\d/.test(rest)).length > 1) return null;

  const [emphasised] = bold.map(phraseOf);
  if (emphasised) return emphasised;
  const withoutConnective = sentence.replace(CONCLUDES, '').replace(/^,? /, '');
  const phrases = [...complements.slice(-1), withoutConnective].map(phraseOf);
  return phrases.find((phrase) => phrase && (isValue(phrase) || PROPER_NAME.test(phrase))) ?? null;
}

function phraseOf(text: string): string | null {
  const phrase = stripMarkup(leadingPhrase(text).replace(HEDGE, ''));
  return isShortAnswer(phrase) ? phrase : null;
}

/** The number in a sentence that has only one, with its unit. */
function soleNumber(sentence: string): string | null {
  const text = sentence.replace(/\\[()]|\\(?=[$%])/g, '');
  const [match, ...others] = text.matchAll(NUMBER);
  if (!match || others.length > 0 || NOT_THE_NUMBER_ITSELF.test(text)) return null;
  const after = text.slice(match.index + match[0].length);
  const [unit = '', word = ''] =
    /^ (?:square |cubic )?(\p{L}{2,})(?: per \p{L}+)?/u.exec(after) ?? [];
  const isUnit = word !== 'in' && (unitSymbol(word) ?? scaleOf(word)) !== undefined;
  return isUnit ? match[0] + unit : match[0];
}
