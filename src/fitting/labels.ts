/** What a fit learns from, and the smaller and lazily scored pools that can be made of it. */
import type { Formula } from '../ranking/aggregators';
import type { Evidence, PoolKind } from '../ranking/features';
import { LAZY_ROUNDS, lazyPlan } from '../ranking/lazy';
import { entrantsOf } from '../ranking/vote';

export const FOLDS = 5;

export interface Judged extends Evidence {
  /** 1 when it is right and 0 when it is wrong, or its reward. Null when that is not known. */
  outcome: number | null;
}

export interface Labelled {
  kind: PoolKind;
  scoring: 'full' | 'lazy';
  /** Pools that share a question share a fold, so that none is tested on what it was fitted on. */
  fold: number;
  pool: Judged[];
  /** Set when all that is known is this candidate's reward. */
  served?: number;
  /** Set when sampling stopped by what it had seen. Only the pool's beginnings are then fair parts of it. */
  inOrder?: boolean;
}

/** True after a gold answer. */
export const isWhollyJudged = ({ served }: Labelled): boolean => served === undefined;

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
