import { sentencesOf, wordCount } from '../../text/sentences';
import { resultOf } from './conclusion';
import { HEDGE, isShortAnswer, isValue, leadingPhrase } from './phrase';
import { REACH, statementsIn, type Statement } from './statements';

/** A box or tag may hold more words than running text, but not an essay. */
const MAX_DELIMITED_WORDS = 20;

/**
 * The last answer that a text states, so that a correction wins. Passing words or a rounding
 * ("the answer is positive", "is about 0.33") count only when nothing firmer is said.
 */
export function lastStated(text: string): string | null {
  let passing: string | null = null;
  for (const statement of statementsIn(text)) {
    const answer = answerIn(statement);
    if (!answer) continue;
    const unhedged = answer.replace(HEDGE, '');
    // "Answer: She earns $18" only retells a number that was given before.
    const isRetelling = !statement.isDelimited && /\d/.test(answer) && !isValue(unhedged);
    if (statement.isFirm ? !isRetelling : isValue(answer) && unhedged === answer) return unhedged;
    passing ??= unhedged;
  }
  const bare = passing === null ? bareReply(text) : null;
  return bare !== null && isValue(bare) ? bare : passing;
}

/** A reply that is one short phrase and nothing else. */
export function bareReply(text: string): string | null {
  const [sentence, ...others] = text.length <= REACH ? sentencesOf(text) : [];
  if (!sentence || others.length > 0 || /answer/i.test(sentence)) return null;
  const phrase = leadingPhrase(sentence);
  return isShortAnswer(phrase) ? phrase : null;
}

function answerIn({ text, isDelimited, isFirm }: Statement): string | null {
  if (isDelimited) return wordCount(text.slice(0, REACH)) <= MAX_DELIMITED_WORDS ? text : null;
  const sentence = sentencesOf(text)[0] ?? '';
  const phrase = leadingPhrase(sentence);
  // "Final answer: The area is 12."
  const result = isFirm && !isValue(phrase) ? resultOf(sentence) : null;
  if (result && isValue(result)) return result;
  return isShortAnswer(phrase) ? phrase : null;
}
