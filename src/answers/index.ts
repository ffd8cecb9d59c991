import { visible } from '../text/characters';
import { concludedChoice, readChoice, statedChoice } from './finding/choice';
import { withoutFences, withShortFencesInline } from './finding/code';
import { concludedAnswer } from './finding/conclusion';
import { statedExactly } from './finding/exact';
import { bareReply, lastStated } from './finding/stated';
import { mathKey } from './keys/math';
import { textKey } from './keys/text';

/** How answers are found and compared. */
export interface Reading {
  format: 'math' | 'text' | 'exact' | 'choice';
  /** Only with `choice`: the texts of options A, B, …, 26 at most. */
  options?: readonly string[];
}

/** How much of a reply's end is searched, which bounds the time and memory that one can take. */
const SEARCHED = 100_000;

/**
 * The short final answer that a text explicitly states outside code fences; for `choice`, the
 * capital letter. A reply that is nothing but a number, a formula or an option states it too.
 */
export function statedAnswer(text: string, { format, options = [] }: Reading): string | null {
  if (format === 'exact') return text.length > SEARCHED ? null : statedExactly(withoutFences(text));
  const prose = withoutFences(visible(text.slice(-SEARCHED)));
  return format === 'choice' ? statedChoice(prose, options) : lastStated(prose);
}

/**
 * The stated answer, or else what a reader who knows that there is one would take for it: a short
 * reply, or the one result of a finished conclusion. For `exact`, the whole text.
 */
export function findAnswer(text: string, reading: Reading): string | null {
  const stated = statedAnswer(text, reading);
  if (stated !== null) return stated;
  if (reading.format === 'exact') return text.trim() || null;

  const prose = withShortFencesInline(visible(text.slice(-SEARCHED)));
  if (reading.format === 'choice') return concludedChoice(prose, reading.options ?? []);
  return lastStated(prose) ?? concludedAnswer(prose) ?? bareReply(prose);
}

/** A bare answer, such as a gold one, in the form that `findAnswer` returns. */
export function readAnswer(answer: string, { format, options = [] }: Reading): string | null {
  const text = (format === 'exact' ? answer : visible(answer)).trim();
  if (!text) return null;
  return format === 'choice'
    ? (readChoice(text, options) ?? statedAnswer(text, { format, options }))
    : text;
}

const KEYS: Record<Reading['format'], (answer: string) => string> = {
  math: mathKey,
  text: textKey,
  exact: (answer) => answer.trim(),
  choice: (letter) => letter,
};

/** The canonical key of an answer. Answers with equal keys vote together. */
export const answerKey = (answer: string, { format }: Reading): string => KEYS[format](answer);

/** The key of an option's text, by which a gold answer can name it. */
export const optionKey = (option: string): string => textKey(option);

// The parser's dictionary and the patterns are compiled on first use. A Worker has a second to
// start but 10 ms for a request on the Free plan, so that first use is here.
answerKey(findAnswer('The answer is $x = \\frac{\\sqrt2}{2}$ cm.', { format: 'math' })!, {
  format: 'math',
});
