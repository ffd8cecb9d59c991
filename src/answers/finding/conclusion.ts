/** A result that a reply closes or opens with, without calling it the answer. */
import { anyOf } from '../../text/rewrite';
import { sentencesOf } from '../../text/sentences';
import { proseOf } from '../../text/spans';
import { found, type Found } from './found';
import { isShortAnswer, isValue, leadingPhrase, REACH } from './phrase';
import type { Reply } from './reply';
import { restates, resultOf } from './result';
import { COPULA, opening, REFUSAL, RESULT, SIGN_OFF, THEREFORE } from './words';

const FINISHED =
  /(?:[.!。！।][*"”$]{0,2}|\*\*|\\\]|\.\\\)|\$\$|\[\d+\]|\p{Extended_Pictographic}\uFE0F?)$/u;
const CONCLUDES = new RegExp(String.raw`${opening(THEREFORE).source}|\bis therefore\b`, 'iu');
const SIGNS_OFF = new RegExp(
  String.raw`${opening(SIGN_OFF).source}|^[^\p{L}\p{N}\\$]*$|^[^\d]*[?？]$`,
  'iu',
);
/** A step on the way. */
export const WORKING = new RegExp(
  String.raw`^\W{0,4}${anyOf('first next then now if suppose assume let when however but step note')}\b|\b${anyOf('need must~(?:find|check)')}\b`,
  'i',
);

/** The sentences at a reply's end, less any sign-off. */
export function closingSentences(text: string): string[] {
  const sentences = sentencesOf(text.slice(-REACH));
  return sentences.slice(0, sentences.findLastIndex((sentence) => !SIGNS_OFF.test(sentence)) + 1);
}

/** A reply's last sentence before any sign-off, or null when it stops in the middle of one. */
export function lastSentence(text: string): string | null {
  const sentences = closingSentences(text);
  const last = sentences.at(-1);
  if (!last || (!FINISHED.test(last) && text.endsWith(last))) return null;
  const before = sentences.at(-2) ?? '';
  return /(?::|\bis|\bare)$/.test(before) ? `${before} ${last}` : last;
}

export function concludedAnswer(reply: Reply): Found | null {
  if (reply.cues.wantsEssay) return null;
  return found(labelledResult(reply) ?? closingResult(reply) ?? openingResult(reply));
}

const RESULT_LABEL = new RegExp(String.raw`${opening(RESULT).source}\**[:：]\**(.+)`, 'iu');

/** A last line such as "Result: 12". */
function labelledResult({ prose, cues }: Reply): string | null {
  const phrase = leadingPhrase(
    RESULT_LABEL.exec(closingSentences(prose).at(-1) ?? '')?.[1] ?? '',
    cues,
  );
  return isShortAnswer(phrase, cues) ? phrase : null;
}

function closingResult({ prose, cues }: Reply): string | null {
  const sentence = lastSentence(prose);
  if (sentence === null || WORKING.test(proseOf(sentence)) || REFUSAL.test(sentence)) return null;
  const result = resultOf(sentence, cues);
  if (!result) return null;

  const start = prose.lastIndexOf(sentence);
  if (start === 0 || restatesQuestion(sentence, cues)) return result;
  // Essays end on a figure too. It is a result only where something was asked for or worked out.
  const isWorkedOut = cues.wantsAmount || prose.includes('=') || prose.length < REACH / 4;
  if (CONCLUDES.test(sentence)) return !isValue(result) || isWorkedOut ? result : null;
  // Without a "therefore", a sentence in the middle of a paragraph may be one more step.
  const standsOut = start < 0 || prose[start - 1] === '\n' || sentence.includes('**');
  return standsOut && isValue(result) && isWorkedOut ? result : null;
}

/** "The capital of Kenya is **Nairobi**", and then some background, in a reply that works nothing out. */
export function openingResult({ prose, cues }: Reply): string | null {
  const [first = ''] = sentencesOf(prose.slice(0, REACH));
  if (!FINISHED.test(first) || !restatesQuestion(first, cues)) return null;
  const result = resultOf(first, cues);
  const isWorking = prose.includes('=') && !first.includes('**');
  return result && !isWorking && !(isValue(result) && restates(result, cues)) ? result : null;
}

/** Whether one side of a sentence's "is" says what was asked for. */
function restatesQuestion(sentence: string, cues: Reply['cues']): boolean {
  const sides = sentence.replace(CONCLUDES, '').split(COPULA);
  // "15% of 80" is what was asked for, while a lone "80" is only given.
  return (
    sides.length === 2 &&
    sides.some((side) => /\S \S|\p{L}/u.test(side.trim()) && restates(side, cues))
  );
}
