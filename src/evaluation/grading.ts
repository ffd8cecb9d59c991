/** Turns a pool and its scores into the few numbers that accuracy is computed from. */
import { goldKeys, gradingKeys, matchesGold } from '../answers/grading';
import type { Observed } from '../fitting/labels';
import type { Evidence, PoolKind } from '../ranking/features';
import type { Pool } from '../ranking/pool';
import { ballotOf } from '../ranking/vote';

export interface GradedCandidate extends Omit<Evidence, 'score'> {
  /** Its step scores, or its one score. Empty when it has none. */
  scores: number[];
  right: boolean;
}

export type GradedPool = GradedCandidate[];

export interface GradedQuestion extends Pick<Observed, 'inOrder' | 'origin' | 'question'> {
  domain: string | null;
  kind: PoolKind;
  pool: GradedPool;
}

/** Whether every choice is as right as any other, as in most pools. */
export function isForegone(pool: GradedPool): boolean {
  return pool.every(({ right }) => right === pool[0]!.right);
}

/** Whether each candidate is right. One without an answer is not. */
export function gradeByGold({ candidates, groups, rules }: Pool, gold: string): boolean[] {
  if (!rules) return candidates.map(() => false);
  const expected = goldKeys(gold, rules);
  const right = groups.map(({ forms }) => matchesGold(gradingKeys(forms), expected));
  return candidates.map(({ group }) => group !== null && right[group]!);
}

/** A pool with each candidate's step scores, where it has any, and whether it is right. */
export function gradedPoolOf(pool: Pool, right: boolean[], scores?: number[][] | null): GradedPool {
  return pool.candidates.map((candidate, index) => ({
    ...ballotOf(candidate),
    model: candidate.model,
    scores: scores?.[index] ?? [],
    right: right[index]!,
  }));
}

/** Whether the two most common answers are within one vote of each other. */
export function isCloseVote({ candidates, groups }: Pool): boolean {
  const [first, second] = groups
    .map((_, group) => candidates.filter((candidate) => candidate.group === group).length)
    .sort((a, b) => b - a);
  return second !== undefined && first! - second <= 1;
}
