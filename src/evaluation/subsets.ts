import { howManyFit, range, sum } from '../lib/numbers';
import { seeded, shuffled } from '../lib/random';
import type { GradedPool } from './grading';

/** As in VersaPRM's paper. */
const MAX_SHUFFLES = 10;

/** Random orders of each pool's candidates. The first N of an order are a random subset. */
export interface Subsets {
  orders: GradedPool[][];
  /** 1, 2, 4 … up to the largest pool. */
  sizes: number[];
}

export interface Sampling {
  seed: number;
  /** There are fewer shuffles where they would hold more candidates than this. */
  candidates: number;
}

export function subsetsOf(pools: readonly GradedPool[], { seed, candidates }: Sampling): Subsets {
  const random = seeded(seed);
  const lengths = pools.map(({ length }) => length);
  const count = howManyFit(sum(lengths), candidates, MAX_SHUFFLES);
  const most = lengths.reduce((longest, length) => Math.max(longest, length), 1);
  return {
    orders: range(count).map(() => pools.map((pool) => shuffled(pool, random))),
    sizes: range(Math.ceil(Math.log2(most)) + 1).map((power) => Math.min(2 ** power, most)),
  };
}
