/** A fit in use: the chance that each answer of a pool is right. `fitting/` makes them. */
import { dot, significant, sum } from '../lib/numbers';
import {
  FEATURES_VERSION,
  featuresOf,
  type Evidence,
  type FeatureSpace,
  type PoolKind,
} from './features';
import type { Reducer } from './reducers';
import type { WeighGroup } from './vote';

/** Where a request's candidates came from. */
export interface Origin {
  /** The name of the API key. */
  key: string;
  /** Null when the caller sent them. */
  generator: string | null;
}

/** Weights for one origin's pools of one kind, scored in one way. */
export interface Predictor extends FeatureSpace {
  /** Absent in the fits of earlier releases, which apply to any. */
  origin?: Origin;
  version: number;
  scoring: 'full' | 'lazy';
  /**
   * `answers`: a softmax over a pool's answers and "none is right", which can also vote.
   * `served`: a logistic regression on the served answer alone.
   */
  predicts: 'answers' | 'served';
  weights: number[];
}

/** All that was learnt from one scorer's graded requests. */
export interface Fit {
  id: string;
  /** A configured scorer, or `supplied`. */
  scorer: string;
  /** Null applies to any: for supplied scores, and in the fits of earlier releases. */
  scorer_version: string | null;
  withheld: boolean;
  /** Null for a fit on all requests. */
  domain: string | null;
  /** It reads step scores through this, whichever reducer a request asks for. */
  reducer: Reducer;
  predictors: Predictor[];
}

/** What a request uses of a fit. */
export interface FitInUse extends Pick<Fit, 'id' | 'reducer'> {
  predictor: Predictor;
}

export function suits(one: Predictor, kind: PoolKind, scoring: Predictor['scoring']): boolean {
  return one.kind === kind && one.scoring === scoring && one.version === FEATURES_VERSION;
}

/** From the first of `fits` that has weights for such a pool. */
export function fitInUse(
  fits: readonly Fit[],
  kind: PoolKind,
  scoring: Predictor['scoring'],
): FitInUse | undefined {
  for (const { id, reducer, predictors } of fits) {
    const predictor = predictors.find((one) => suits(one, kind, scoring));
    if (predictor) return { id, reducer, predictor };
  }
  return undefined;
}

/** A score that lazy scoring left unasked could change a fitted vote, so that vote needs them all. */
export function canVote({ predicts, scoring, sizes }: Predictor): boolean {
  return predicts === 'answers' && scoring === 'full' && sizes[1] > 1;
}

/** Whether the aggregator `fitted` can run on some kind of pool. */
export function anyCanVote(fits: readonly Fit[]): boolean {
  return fits.some(({ predictors }) => predictors.some(canVote));
}

/** For each candidate, the chance that its answer is right. Null where that would be a guess. */
export type Chances = (number | null)[];

export function chancesIn(pool: readonly Evidence[], predictor: Predictor): Chances {
  const { predicts, sizes, weights } = predictor;
  // Rewards say nothing of other sizes than their own, and lone candidates nothing of votes.
  const extrapolates = predicts === 'answers' && sizes[1] > 1;
  const { entrants, rows, size } = featuresOf(pool, predictor);
  if (!extrapolates && (size < sizes[0] || size > sizes[1])) return pool.map(() => null);

  // A candidate without an answer matches no gold one, but it may well earn a reward.
  const chances: Chances = pool.map(() => (predicts === 'answers' ? 0 : null));
  const logits = rows.map((row) => dot(row, weights));
  const own = predicts === 'answers' ? softmax(logits) : logits.flatMap((one) => softmax([one]));
  for (const [at, members] of entrants.entries()) {
    for (const index of members) chances[index] = significant(own[at]!, 6);
  }
  return chances;
}

/** The aggregator `fitted`. */
export function weighByChance(chances: Chances): WeighGroup {
  return (_, [first]) => chances[first!]!;
}

/** With one more outcome, whose logit is 0 and which takes what is left of 1. */
export function softmax(logits: readonly number[]): number[] {
  const top = Math.max(0, ...logits);
  const odds = logits.map((logit) => Math.exp(logit - top));
  const total = sum(odds) + Math.exp(-top);
  return odds.map((one) => one / total);
}
