import { significant, sum } from '../lib/numbers';

/**
 * These aggregators turn the scores of a group's members into the group's weight.
 * A higher score must never lower the weight: the lazy plan relies on that.
 */
const FORMULAS = {
  // Agreement settles close scores, but does not lift several poor replies over a good one.
  squared: (scores) => sum(scores.map((score) => score * score)),
  wmv: sum,
  bon: (scores) => Math.max(...scores),
  majority: (scores) => scores.length,
  // arXiv 2510.13918: a candidate that scores under `b` counts against its answer.
  logit: (scores, b) => sum(scores.map((score) => logit(score) - logit(b))),
} satisfies Record<string, (scores: readonly number[], b: number) => number>;

export type Formula = keyof typeof FORMULAS;

export const FORMULA_NAMES = Object.keys(FORMULAS) as Formula[];

/**
 * Two are no formula. `fitted` weighs a group by the chance that a fit gives it. `first` serves the
 * first complete candidate unscored, as a product without reranking would.
 */
export type Aggregator = Formula | 'fitted' | 'first';

export const AGGREGATOR_NAMES: Aggregator[] = [...FORMULA_NAMES, 'fitted', 'first'];

export const isFormula = (aggregator: Aggregator): aggregator is Formula => aggregator in FORMULAS;

/** Best-of-N goes by one score, however many candidates agree. */
export const countsVotes = (aggregator: Aggregator): aggregator is Formula =>
  isFormula(aggregator) && aggregator !== 'bon';

export type Weigh = (scores: readonly number[]) => number;

/** Only the logit vote reads `b`. Weights are rounded so that 0.1 + 0.2 ties with 0.3. */
export function weigher(aggregator: Formula, b = NaN): Weigh {
  return (scores) => significant(FORMULAS[aggregator](scores, b), 12);
}

/** Clamped, because PRMs often give exactly 0 or 1. */
export function logit(probability: number): number {
  const p = Math.min(Math.max(probability, 0.01), 0.99);
  return Math.log(p / (1 - p));
}
