/** Turns a pool and its scores into the few numbers that accuracy is computed from. */
import { gradingKeys, matchesGold, readAnswer, type Reading } from '../answers';
import { StepvoteError } from '../lib/errors';
import type { Pool } from '../ranking/pool';
import type { Ballot } from '../ranking/vote';

export interface GradedCandidate extends Omit<Ballot, 'score'> {
  /** Its step scores, or its one score. Empty when it has none. */
  scores: number[];
  right: boolean;
}

export type GradedPool = GradedCandidate[];

/** The gold answer in the form of a candidate's. */
export function readGold(gold: string, reading: Reading): string {
  const answer = readAnswer(gold, reading);
  if (answer !== null) return answer;
  throw new StepvoteError(
    'invalid_request',
    reading.options ? 'names no option; give its letter or its text' : 'is blank',
    'gold',
  );
}

/** Whether each candidate is right. One without an answer is not. */
export function gradeByGold({ candidates, groups, reading }: Pool, gold: string): boolean[] {
  if (!reading) return candidates.map(() => false);
  const expected = gradingKeys(readGold(gold, reading), reading);
  const right = groups.map(({ answer }) => matchesGold(gradingKeys(answer, reading), expected));
  return candidates.map(({ group }) => group !== null && right[group]!);
}

/** Whether the two most common answers are within one vote of each other. */
export function isCloseVote({ candidates, groups }: Pool): boolean {
  const [first, second] = groups
    .map((_, group) => candidates.filter((candidate) => candidate.group === group).length)
    .sort((a, b) => b - a);
  return second !== undefined && first! - second <= 1;
}
