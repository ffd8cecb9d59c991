/** Runs every aggregator and reducer on graded pools. What is fitted is tested only on pools that it never saw. */
import { FOLDS, type Judged } from '../fitting/labels';
import { range } from '../lib/numbers';
import { mapping, type Work } from '../lib/work';
import {
  AGGREGATOR_NAMES,
  FORMULA_NAMES,
  weigher,
  type Aggregator,
  type Formula,
} from '../ranking/aggregators';
import type { Evidence } from '../ranking/features';
import { canVote, chancesIn, weighByChance, type Chances, type Predictor } from '../ranking/fit';
import { STAND_IN } from '../ranking/plan';
import { reduce, REDUCER_NAMES, type Reducer } from '../ranking/reducers';
import { ballotOf, byStanding, sidesOf, vote, voteBy } from '../ranking/vote';
import { isForegone, type GradedCandidate, type GradedPool } from './grading';

/** From the middle outwards, so that a tie between values of `b` goes to the mildest. */
const B_GRID = range(19)
  .map((step) => (step + 1) / 20)
  .sort((a, b) => Math.abs(a - 0.5) - Math.abs(b - 0.5));

export interface InUse {
  aggregator: Aggregator;
  reducer: Reducer;
}

export interface Fitted {
  reducer: Reducer;
  /** For each pool, a predictor that was fitted without it, if its kind has enough labels. */
  heldOut: (Predictor | undefined)[];
}

export interface Trial {
  /** `first` needs no trial: it is one sample, which every trial is compared with. */
  aggregator: Exclude<Aggregator, 'first'>;
  /** Null where it makes no difference: for majority, or when candidates have one score each. */
  reducer: Reducer | null;
  /** For the logit vote, `b` as fitted on every pool. */
  b?: number;
  /** For each pool, the `b` that it was tested with: one that was fitted without it. */
  heldOutB?: number[];
  /** For the aggregator `fitted`. */
  fitted?: Fitted;
  /** Whether it chose a right candidate in each pool. */
  right: boolean[];
}

type Ungraded = readonly Omit<GradedCandidate, 'right'>[];

type Strategy = Omit<Trial, 'right'>;

/** Majority, then every other strategy that the pools' scores allow. */
export function* tryStrategies(pools: readonly GradedPool[], fitted?: Fitted): Work<Trial[]> {
  const mostSteps = pools.reduce(
    (most, pool) => Math.max(most, ...pool.map(({ scores }) => scores.length)),
    0,
  );
  const reducers = mostSteps > 1 ? REDUCER_NAMES : mostSteps === 1 ? [null] : [];
  const cost = (microseconds: number) => (pool: GradedPool) =>
    isForegone(pool) ? 1 : microseconds * pool.length;
  function* tried(strategy: Strategy): Work<Trial> {
    const right = yield* mapping(pools, cost(4), (pool, index) => judgeOf(pool, index)(strategy));
    return { ...strategy, right };
  }

  const scored: Trial[] = [];
  for (const reducer of reducers) {
    const outcomes = yield* mapping(pools, cost(2), (pool) => outcomeUnder(pool, reducer));
    const run = (aggregator: Formula, b?: number) =>
      mapping(pools, cost(0.2), (_, index) => outcomes[index]!(aggregator, b));
    for (const aggregator of FORMULA_NAMES.filter((name) => name !== 'majority')) {
      const results = [];
      for (const b of aggregator === 'logit' ? B_GRID : [undefined])
        results.push(yield* run(aggregator, b));
      scored.push({
        aggregator,
        reducer,
        ...(aggregator === 'logit' ? fitB(results) : { right: results[0]! }),
      });
    }
  }
  const place = ({ aggregator }: Trial) => AGGREGATOR_NAMES.indexOf(aggregator);
  return [
    yield* tried({ aggregator: 'majority', reducer: null }),
    ...scored.sort((a, b) => place(a) - place(b)),
    ...(fitted
      ? [
          yield* tried({
            aggregator: 'fitted',
            reducer: mostSteps > 1 ? fitted.reducer : null,
            fitted,
          }),
        ]
      : []),
  ];
}

/** Without scores every aggregator is majority, and without a fit `fitted` is the weighted vote. */
export function trialInUse(trials: readonly Trial[], { aggregator, reducer }: InUse): Trial {
  const find = (name: Aggregator) =>
    trials.find((trial) => trial.aggregator === name && (trial.reducer ?? reducer) === reducer);
  return find(aggregator) ?? find(STAND_IN) ?? trials[0]!;
}

/** Says whether a strategy chooses rightly in `pool`, which is the pool at `index` or a part of it. */
export function judgeOf(pool: GradedPool, index: number): (strategy: Strategy) => boolean {
  if (isForegone(pool)) return () => pool[0]!.right;
  const outcomes = new Map<Reducer | null, Outcome>();
  return (strategy) => {
    const { aggregator, reducer, heldOutB } = strategy;
    if (aggregator === 'fitted' || aggregator === 'majority')
      return pool[winnerOf(pool, strategy, index)]!.right;
    if (!outcomes.has(reducer)) outcomes.set(reducer, outcomeUnder(pool, reducer));
    return outcomes.get(reducer)!(aggregator, heldOutB?.[index]);
  };
}

/** `chances` spares working them out again. */
export function winnerOf(
  pool: Ungraded,
  { aggregator, reducer, heldOutB, fitted }: Strategy,
  index: number,
  chances?: Chances,
): number {
  // The baseline sees no scores, not even to choose within a group.
  const ballots =
    aggregator === 'majority'
      ? pool.map((one) => ({ ...one, score: null }))
      : evidenceOf(pool, reducer);
  const predictor = fitted?.heldOut[index];
  const { order } =
    predictor && canVote(predictor)
      ? vote(ballots, weighByChance(chances ?? chancesIn(ballots, predictor)))
      : voteBy(aggregator === 'fitted' ? STAND_IN : aggregator, ballots, heldOutB?.[index]);
  return order[0]!;
}

export function evidenceOf(pool: Ungraded, reducer: Reducer | null): Evidence[] {
  return pool.map((one) =>
    Object.assign(ballotOf(one), {
      model: one.model,
      score: one.scores.length > 0 ? reduce(reducer ?? 'last', one.scores) : null,
    }),
  );
}

export function judgedOf(pool: GradedPool, reducer: Reducer): Judged[] {
  return evidenceOf(pool, reducer).map((one, index) =>
    Object.assign(one, { scores: pool[index]!.scores, outcome: Number(pool[index]!.right) }),
  );
}

type Outcome = (formula: Formula, b?: number) => boolean;

/** Does the work that all formulas share, and gives a quick test of whether one chooses rightly. */
function outcomeUnder(pool: GradedPool, reducer: Reducer | null): Outcome {
  if (isForegone(pool)) return () => pool[0]!.right;
  const ballots = evidenceOf(pool, reducer);
  if (sidesOf(ballots).length > 0)
    return (formula, b) => pool[voteBy(formula, ballots, b).order[0]!]!.right;
  const { standings, order } = voteBy('majority', ballots);
  const entrants = standings.map(({ members }) => ({
    members,
    scores: members.map((index) => ballots[index]!.score ?? 0),
    right: pool[order.find((index) => members.includes(index))!]!.right,
  }));
  if (entrants.every(({ right }) => right === entrants[0]!.right))
    return () => pool[order[0]!]!.right;
  return (formula, b) => {
    const weigh = weigher(formula, b);
    return entrants
      .map(({ members, scores, right }) => ({ members, right, weight: weigh(scores) }))
      .reduce((best, entrant) => (byStanding(entrant, best) < 0 ? entrant : best)).right;
  };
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
