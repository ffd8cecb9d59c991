import { range, sum } from '../lib/numbers';
import { seeded, shuffled } from '../lib/random';
import type { GradedPool } from './grading';

/** Ten as in VersaPRM's paper, or fewer where they would hold more candidates than this. */
const SHUFFLES = { most: 10, candidates: 50_000 };

/** Random orders of each pool's candidates. The first N of an order are a random subset. */
export interface Subsets {
  orders: GradedPool[][];
  /** 1, 2, 4 … up to the largest pool. */
  sizes: number[];
}

export function subsetsOf(pools: readonly GradedPool[], seed: number): Subsets {
  const random = seeded(seed);
  const lengths = pools.map(({ length }) => length);
  const count = Math.max(
    1,
    Math.min(SHUFFLES.most, Math.floor(SHUFFLES.candidates / sum(lengths))),
  );
  const most = lengths.reduce((longest, length) => Math.max(longest, length), 1);
  return {
    orders: range(count).map(() => pools.map((pool) => shuffled(pool, random))),
    sizes: range(Math.ceil(Math.log2(most)) + 1).map((power) => Math.min(2 ** power, most)),
  };
}
