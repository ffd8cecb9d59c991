/** Runs every aggregator and reducer on graded pools. `stepvote eval` and replay both use this. */
import { range } from '../lib/numbers';
import { seeded } from '../lib/random';
import { bootstrapGain, mcNemar, pair, shareTrue } from '../lib/statistics';
import { AGGREGATOR_NAMES, weigher, type Aggregator, type Weigh } from '../ranking/aggregators';
import { reduce, REDUCER_NAMES, type Reducer } from '../ranking/reducers';
import { byStanding, vote } from '../ranking/vote';
import type { GradedPool } from './grading';

const FOLDS = 5;

/** From the middle outwards, so that a tie between values of `b` goes to the mildest. */
const B_GRID = range(19)
  .map((step) => (step + 1) / 20)
  .sort((a, b) => Math.abs(a - 0.5) - Math.abs(b - 0.5));

export interface Trial {
  aggregator: Aggregator;
  /** Null where it makes no difference: for majority, or when candidates have one score each. */
  reducer: Reducer | null;
  /** For the logit vote, `b` as fitted on every pool. */
  b?: number;
  /** For each pool, the `b` that it was tested with: one that was fitted without it. */
  heldOutB?: number[];
  /** Whether it chose a right candidate in each pool. */
  right: boolean[];
}

/** Majority first, then every other strategy that the pools' scores allow. */
export function tryStrategies(pools: readonly GradedPool[]): Trial[] {
  const mostSteps = pools.flat().reduce((most, { scores }) => Math.max(most, scores.length), 0);
  const reducers = mostSteps > 1 ? REDUCER_NAMES : mostSteps === 1 ? [null] : [];
  const scored = reducers.flatMap((reducer) => {
    const outcomes = pools.map((pool) => outcomeUnder(pool, reducer));
    const run = (aggregator: Aggregator, b?: number) => {
      const weigh = weigher(aggregator, b);
      return outcomes.map((isRight) => isRight(weigh));
    };
    return AGGREGATOR_NAMES.filter((aggregator) => aggregator !== 'majority').map((aggregator) => ({
      aggregator,
      reducer,
      ...(aggregator === 'logit'
        ? fitB(B_GRID.map((b) => run(aggregator, b)))
        : { right: run(aggregator) }),
    }));
  });
  const byAggregator = scored.sort(
    (a, b) => AGGREGATOR_NAMES.indexOf(a.aggregator) - AGGREGATOR_NAMES.indexOf(b.aggregator),
  );
  const majority = { aggregator: 'majority', reducer: null } as const;
  return [
    { ...majority, right: pools.map((pool) => choosesRight(pool, majority)) },
    ...byAggregator,
  ];
}

export function choosesRight(
  pool: GradedPool,
  { aggregator, reducer, b }: Omit<Trial, 'right'>,
): boolean {
  // The baseline sees no scores, not even to choose within a group.
  const seen =
    aggregator === 'majority' ? pool.map((candidate) => ({ ...candidate, scores: [] })) : pool;
  return outcomeUnder(seen, reducer)(weigher(aggregator, b));
}

/** Does the work that all aggregators share, and gives a quick test of whether one chooses rightly. */
function outcomeUnder(pool: GradedPool, reducer: Reducer | null): (weigh: Weigh) => boolean {
  const ballots = pool.map(({ group, standsAlone, complete, scores }) => ({
    group,
    standsAlone,
    complete,
    score: scores.length > 0 ? reduce(reducer ?? 'last', scores) : null,
  }));
  const { standings, order } = vote(ballots, weigher('majority'));
  const entrants = standings.map(({ members }) => ({
    members,
    scores: members.map((index) => ballots[index]!.score ?? 0),
    right: pool[order.find((index) => members.includes(index))!]!.right,
  }));
  if (entrants.every(({ right }) => right === entrants[0]!.right))
    return () => pool[order[0]!]!.right;
  return (weigh) =>
    entrants
      .map(({ members, scores, right }) => ({ members, right, weight: weigh(scores) }))
      .reduce((best, entrant) => (byStanding(entrant, best) < 0 ? entrant : best)).right;
}

/** Chooses `b` from the grid's results, and cross-validates that choice. */
function fitB(results: boolean[][]): Pick<Trial, 'b' | 'heldOutB' | 'right'> {
  const bestWithout = (fold: number) => {
    const counts = results.map(
      (right) => right.filter((is, pool) => is && pool % FOLDS !== fold).length,
    );
    return counts.indexOf(Math.max(...counts));
  };
  const chosen = range(FOLDS).map(bestWithout);
  const pools = range(results[0]!.length);
  return {
    b: B_GRID[bestWithout(-1)],
    heldOutB: pools.map((pool) => B_GRID[chosen[pool % FOLDS]!]!),
    right: pools.map((pool) => results[chosen[pool % FOLDS]!]![pool]!),
  };
}

/** Each trial's accuracy, and its gain over majority on the same pools. */
export function compareWithMajority(trials: readonly Trial[], seed = 0) {
  return trials.map(({ aggregator, reducer, b, right }) => {
    const paired = pair(right, trials[0]!.right);
    const { n, wins, losses } = paired;
    const gain = {
      mean: (wins - losses) / n,
      interval: bootstrapGain(paired, seeded(seed)),
      wins,
      losses,
      p: mcNemar(paired),
    };
    return {
      aggregator,
      reducer,
      b,
      accuracy: shareTrue(right),
      gain: aggregator === 'majority' ? null : gain,
    };
  });
}

export function nameOf({ aggregator, reducer }: Pick<Trial, 'aggregator' | 'reducer'>): string {
  return reducer ? `${aggregator} ${reducer}` : aggregator;
}
