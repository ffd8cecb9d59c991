/** Accuracy against the number of candidates. What has a closed form is not sampled. */
import { mean, range } from '../lib/numbers';
import { shareTrue } from '../lib/statistics';
import { mapping, type Work } from '../lib/work';
import { oneSampleOf } from './comparison';
import { isForegone, type GradedPool } from './grading';
import { nameOf } from './names';
import { judgeOf, type Trial } from './strategies';
import type { Subsets } from './subsets';

export function* accuracyBySize(
  pools: readonly GradedPool[],
  trials: readonly Trial[],
  { orders, sizes }: Subsets,
): Work<{ n: number; accuracy: Record<string, number> }[]> {
  const rows = [];
  for (const n of sizes) {
    const isSampled = (pool: GradedPool) => n > 1 && n < pool.length && !isForegone(pool);
    const byPool = yield* mapping(
      range(pools.length),
      (index) => 2 + (isSampled(pools[index]!) ? 3 * n * orders[index]!.length : 0),
      (index) => {
        const pool = pools[index]!;
        if (n >= pool.length) return trials.map(({ right }) => Number(right[index]));
        if (!isSampled(pool)) return Array<number>(trials.length).fill(oneSampleOf(pool));
        const judges = orders[index]!.map((order) => judgeOf(order.slice(0, n), index));
        return trials.map((trial) => shareTrue(judges.map((isRight) => isRight(trial))));
      },
    );
    const accuracies = trials.map(
      (trial, at) => [nameOf(trial), mean(byPool.map((row) => row[at]!))] as const,
    );
    const anyRight = mean(pools.map((pool) => chanceOfAnyRight(pool, n)));
    rows.push({ n, accuracy: { ...Object.fromEntries(accuracies), 'any right': anyRight } });
  }
  return rows;
}

/** Among `n` candidates drawn without replacement. */
function chanceOfAnyRight(pool: GradedPool, n: number): number {
  const wrong = pool.filter(({ right }) => !right).length;
  let allWrong = 1;
  for (let drawn = 0; drawn < Math.min(n, pool.length); drawn++)
    allWrong *= Math.max(0, wrong - drawn) / (pool.length - drawn);
  return 1 - allWrong;
}
