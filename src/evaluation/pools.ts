/** Accuracy on a pool file. Every figure is a share, from 0 to 1. */
import { mean, range } from '../lib/numbers';
import { seeded, shuffled } from '../lib/random';
import { shareTrue } from '../lib/statistics';
import type { GradedPool } from './grading';
import { choosesRight, compareWithMajority, nameOf, tryStrategies, type Trial } from './strategies';

/** As in VersaPRM's paper. */
const SUBSETS = 10;

export interface GradedQuestion {
  domain: string | null;
  pool: GradedPool;
}

export type PoolReport = ReturnType<typeof reportOnPools>;

export function reportOnPools(questions: readonly GradedQuestion[], seed: number) {
  const pools = questions.map(({ pool }) => pool);
  const trials = tryStrategies(pools);
  return {
    questions: pools.length,
    candidates: pools.flat().length,
    answers_found: shareTrue(pools.flat().map(({ group }) => group !== null)),
    first: shareTrue(pools.map(firstRight)),
    /** A candidate at random. */
    pass_at_1: mean(pools.map((pool) => shareTrue(pool.map(({ right }) => right)))),
    any_right: shareTrue(pools.map(anyRight)),
    strategies: compareWithMajority(trials, seed),
    domains: accuracyByDomain(questions, trials),
    by_n: accuracyByN(pools, trials, seed),
  };
}

export function accuracyByDomain(questions: readonly GradedQuestion[], trials: readonly Trial[]) {
  const columns = [
    { name: 'first', right: questions.map(({ pool }) => firstRight(pool)) },
    ...trials.map((trial) => ({ name: nameOf(trial), right: trial.right })),
    { name: 'any right', right: questions.map(({ pool }) => anyRight(pool)) },
  ];
  const domains = [...new Set(questions.flatMap(({ domain }) => domain ?? []))].sort();
  return domains.map((domain) => {
    const within = range(questions.length).filter((index) => questions[index]!.domain === domain);
    const accuracyOf = (right: boolean[]) => shareTrue(within.map((index) => right[index]!));
    const accuracy = Object.fromEntries(
      columns.map(({ name, right }) => [name, accuracyOf(right)]),
    );
    return { domain, questions: within.length, accuracy };
  });
}

/** Accuracy with N = 1, 2, 4 … of each pool's candidates, averaged over random subsets. */
function accuracyByN(pools: GradedPool[], trials: Trial[], seed: number) {
  const random = seeded(seed);
  const orders = range(SUBSETS).map(() => pools.map((pool) => shuffled(pool, random)));
  const most = pools.reduce((longest, { length }) => Math.max(longest, length), 1);
  const sizes = range(Math.ceil(Math.log2(most)) + 1).map((power) => Math.min(2 ** power, most));
  return sizes.map((n) => {
    const over = (isRight: (subset: GradedPool, index: number) => boolean) =>
      mean(
        orders.map((order) =>
          shareTrue(order.map((pool, index) => isRight(pool.slice(0, n), index))),
        ),
      );
    const entries = trials.map((trial): [string, number] => [
      nameOf(trial),
      over((subset, index) => choosesRight(subset, { ...trial, b: trial.heldOutB?.[index] })),
    ]);
    return { n, accuracy: Object.fromEntries([...entries, ['any right', over(anyRight)]]) };
  });
}

function firstRight(pool: GradedPool): boolean {
  return pool[0]!.right;
}

export function anyRight(pool: GradedPool): boolean {
  return pool.some(({ right }) => right);
}
