/** Matches answers against a gold one by their keys, which works as well when those are hashed. */
import { answerKey, readAnswer, type Reading } from '.';
import { StepvoteError } from '../lib/errors';
import { isCallsKey, keyOfWrittenCalls } from './calls';
import type { Group } from './grouping';
import { otherFormKey } from './keys/shorthand';

/** The gold answer in the form of a candidate's. */
export function readGold(gold: string, reading: Reading): string {
  const answer = readAnswer(gold, reading) ?? (keyOfWrittenCalls(gold) && gold);
  if (answer !== null) return answer;
  throw new StepvoteError(
    'invalid_request',
    reading.options ? 'names no option; give its letter or its text' : 'is blank',
    'gold',
  );
}

/** A group's key, then that of its answer's other form if it has one. */
export function groupKeys({ answer, key }: Group, { format }: Reading): string[] {
  const other = format === 'math' && !isCallsKey(key) ? otherFormKey(answer) : null;
  return other === null ? [key] : [key, other];
}

/** The same for an answer that is in no group, such as a gold one. It may write out tool calls. */
export function gradingKeys(answer: string, reading: Reading): string[] {
  const keys = groupKeys({ answer, key: answerKey(answer, reading) }, reading);
  const calls = keyOfWrittenCalls(answer);
  return calls === null ? keys : [...keys, calls];
}

/**
 * Whether an answer is right, given the keys of it and of the gold answer. Either may leave out a
 * unit or a tuple's brackets: 864 is right where the gold answer is 864 in².
 */
export function matchesGold(answer: readonly string[], gold: readonly string[]): boolean {
  return answer.includes(gold[0]!) || gold.includes(answer[0]!);
}
