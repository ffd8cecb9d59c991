import { howManyFit, range, sum } from '../lib/numbers';
import { seeded, shuffled } from '../lib/random';
import { mapping, type Work } from '../lib/work';
import { isForegone, type GradedPool } from './grading';

/** There are fewer orders where they would hold more candidates than this. */
const ORDERS = { most: 32, candidates: 48_000 };
/** Where no choice changes the accuracy, one order stands for this many. */
const FOREGONE_WORTH = 8;

/** Random orders of each pool's candidates. The first N of an order are a random subset. */
export interface Subsets {
  /** For each pool. Their numbers differ, so take a mean within a pool first. */
  orders: GradedPool[][];
  /** 1, 2, 4 … up to the largest pool. */
  sizes: number[];
}

/** A shuffle is used in each of its rotations, so that every candidate comes in every place about equally often. */
export function* subsetsOf(pools: readonly GradedPool[], seed: number): Work<Subsets> {
  const random = seeded(seed);
  const shareOf = (pool: GradedPool) => (isForegone(pool) ? 1 / FOREGONE_WORTH : 1);
  const candidates = sum(pools.map((pool) => pool.length * shareOf(pool)));
  const count = howManyFit(candidates, ORDERS.candidates, ORDERS.most);
  const countFor = (pool: GradedPool) => Math.ceil(count * shareOf(pool));

  const orders = yield* mapping(
    pools,
    (pool) => (pool.length * countFor(pool)) / 10,
    (pool) => {
      let order = pool;
      return range(countFor(pool)).map((turn) => {
        order = turn % pool.length === 0 ? shuffled(pool, random) : [...order.slice(1), order[0]!];
        return order;
      });
    },
  );
  const most = pools.reduce((longest, { length }) => Math.max(longest, length), 1);
  return {
    orders,
    sizes: range(Math.ceil(Math.log2(most)) + 1).map((power) => Math.min(2 ** power, most)),
  };
}
