/** What a fit learns from, and the smaller and lazily scored pools that can be made of it. */
import type { Formula } from '../ranking/aggregators';
import type { Evidence, PoolKind } from '../ranking/features';
import type { Origin } from '../ranking/fit';
import { LAZY_ROUNDS, lazyPlan } from '../ranking/lazy';
import { DEFAULTS } from '../ranking/plan';
import { entrantsOf, voteBy } from '../ranking/vote';

export const FOLDS = 5;

export interface Judged extends Evidence {
  /** Its step scores, from which `score` was reduced. */
  scores: number[];
  /** 1 when it is right and 0 when it is wrong, or its reward. Null when that is not known. */
  outcome: number | null;
}

/** A request, with what its feedback says of each candidate. It may have had none. */
export interface Observed {
  kind: PoolKind;
  scoring: 'full' | 'lazy';
  /** Absent for the rows of a file. So is `served`. */
  origin?: Origin;
  served?: number;
  /** Equal for requests that ask the same. */
  question: string;
  /** Pools that share a question share a fold, so that none is tested on what it was fitted on. */
  fold: number;
  pool: Judged[];
  hasGold: boolean;
  reward?: number | null;
  /** Set when sampling stopped by what it had seen. Only the pool's beginnings are then fair parts of it. */
  inOrder?: boolean;
}

/** The cost of work on a request's pool, for `mapping`. */
export const perCandidate =
  (microseconds: number) =>
  ({ pool }: { pool: readonly unknown[] }): number =>
    microseconds * pool.length;

export const hasFeedback = ({ hasGold, reward }: Observed): boolean => hasGold || reward != null;

/** True after a gold answer, or a full reward for one of several answers. */
export const isWhollyJudged = ({ pool }: Observed): boolean =>
  pool.every(({ outcome }) => outcome !== null);

/** Where none was served, the one that the default aggregator would serve. */
export function servedIn({ served, pool }: Pick<Observed, 'served' | 'pool'>): number {
  return served ?? voteBy(DEFAULTS.aggregator, pool).order[0]!;
}

export const servedOutcomeOf = (one: Observed): number => one.pool[servedIn(one)]!.outcome!;

/** What a reward for the served candidate says of each. Only a full one shows the other answers wrong. */
export function outcomesOfReward(
  pool: readonly Evidence[],
  kind: PoolKind,
  served: number,
  reward: number | null,
): (number | null)[] {
  const answer = pool[served]!.group;
  const settlesAll = reward === 1 && kind !== 'open';
  return pool.map(({ group }, index) => {
    if (index === served) return reward;
    return settlesAll ? Number(group !== null && group === answer) : null;
  });
}

/** Deals the questions into folds, in the order in which they first come. */
export function foldDealer(): (question: string) => number {
  const folds = new Map<string, number>();
  return (question) => {
    if (!folds.has(question)) folds.set(question, folds.size % FOLDS);
    return folds.get(question)!;
  };
}

/** The pool as a predictor for `scoring` sees it. */
export function poolUnder(one: Observed, scoring: Observed['scoring']): Judged[] {
  return scoring === one.scoring ? one.pool : scoredLazily(one.pool, DEFAULTS.aggregator);
}

/** The same pool with only the scores that the lazy plan would have asked for. */
export function scoredLazily(pool: readonly Judged[], aggregator: Formula): Judged[] {
  const hasVote = entrantsOf(pool).length > 0;
  const planRound = lazyPlan(pool, [], aggregator);
  const known = pool.map((): number | null => null);
  for (let round = 1; round <= LAZY_ROUNDS && hasVote; round++) {
    for (const index of planRound(known, round)) known[index] = pool[index]!.score ?? 0;
  }
  return pool.map((candidate, index) => ({ ...candidate, score: known[index]! }));
}
