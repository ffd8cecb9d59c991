/** A result that a reply closes or opens with, without calling it the answer. */
import { anyOf } from '../../text/rewrite';
import { sentencesOf } from '../../text/sentences';
import { proseOf } from '../../text/spans';
import type { Found } from './found';
import { contextOf, isValue, REACH, shortPhrase } from './phrase';
import type { Reply } from './reply';
import { resultOf, type Result } from './result';
import { opening, REFUSAL, RESULT, SIGN_OFF, THEREFORE } from './words';

const FINISHED =
  /(?:[.!。！।][*"”$]{0,2}|\*\*|\\\]|\.\\\)|\$\$|\[\d+\]|\p{Extended_Pictographic}\uFE0F?)$/u;
const CONCLUDES = new RegExp(String.raw`${opening(THEREFORE).source}|\bis therefore\b`, 'iu');
const SIGNS_OFF = new RegExp(
  String.raw`${opening(SIGN_OFF).source}|^(?:\[\d+\]|[^\p{L}\p{N}\\$[])*$|^[^\d]*[?？]$`,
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

const RESULT_LABEL = new RegExp(String.raw`${opening(RESULT).source}\**[:：]\**(.+)`, 'iu');

export function concludedAnswer(reply: Reply): Found | null {
  const { prose, cues } = reply;
  if (cues.wantsEssay) return null;
  const closing = closingSentences(prose);
  const labelled = RESULT_LABEL.exec(closing.at(-1) ?? '')?.[1] ?? '';
  const answer = shortPhrase(labelled, cues);
  if (answer) return { answer, context: contextOf(labelled, answer) };

  const sentence = lastSentence(prose) ?? '';
  const concludes = CONCLUDES.test(sentence);
  const isPassing = WORKING.test(proseOf(sentence)) || REFUSAL.test(sentence);
  const last = isPassing ? null : resultOf(sentence, cues, concludes ? 'therefore' : undefined);
  const start = prose.lastIndexOf(sentence);
  if (start === 0) return last;
  const first = openingResult(reply);
  if (!last) return first;

  // Essays end on a figure too. It is a result only where something was asked for or worked out.
  const isWorkedOut = cues.wantsAmount || prose.includes('=') || prose.length < REACH / 4;
  const [isFigure, restates] = [isValue(last.answer), last.restates];
  if (concludes) return !isFigure || isWorkedOut || restates ? last : first;
  // "The width is 30. The height is 40." has two results, and one of them is not its answer.
  const rival = first ?? restatedResult(closing.at(-2) ?? '', reply);
  if (rival && !rival.answer.includes(last.answer) && !last.answer.includes(rival.answer))
    return restates || (isFigure && isValue(rival.answer)) ? null : first;
  // Without a "therefore", a sentence in the middle of a paragraph may be one more step.
  const standsOut = start < 0 || prose[start - 1] === '\n' || sentence.includes('**');
  return first ?? (restates || (standsOut && isFigure && isWorkedOut) ? last : null);
}

/** "The capital of Kenya is **Nairobi**", and then some background. */
export const openingResult = (reply: Reply): Result | null =>
  restatedResult(sentencesOf(reply.prose.slice(0, REACH))[0] ?? '', reply);

/** A result in bold that was asked for, or that of a sentence which restates the question, in a reply with no working. */
function restatedResult(sentence: string, { prose, cues }: Reply): Result | null {
  const result =
    FINISHED.test(sentence) && !WORKING.test(sentence) ? resultOf(sentence, cues) : null;
  if (!result || !sentence.includes('**'))
    return result?.restates && !prose.includes('=') ? result : null;
  return result.restates || (isValue(result.answer) ? cues.wantsAmount : cues.wantsName)
    ? result
    : null;
}
