/** Each strategy against majority and against serving one sample, on the same questions. */
import * as z from 'zod';
import { Interval } from '../lib/fields';
import { mean } from '../lib/numbers';
import { seeded } from '../lib/random';
import { bootstrapGain, mcNemar, meanInterval, pair, shareTrue } from '../lib/statistics';
import type { Work } from '../lib/work';
import { AGGREGATOR_NAMES } from '../ranking/aggregators';
import { REDUCER_NAMES } from '../ranking/reducers';
import type { GradedPool } from './grading';
import type { Trial } from './strategies';

export const Gain = z.object({ mean: z.number(), interval: Interval });

export const Comparison = z.object({
  aggregator: z.enum(AGGREGATOR_NAMES),
  reducer: z.enum(REDUCER_NAMES).nullable().describe('Null where it makes no difference.'),
  b: z
    .number()
    .optional()
    .describe('Fitted on the whole sample. The accuracy beside it is cross-validated.'),
  in_use: z.boolean(),
  accuracy: z.number(),
  gain: Gain.extend({ wins: z.int(), losses: z.int(), p: z.number() })
    .nullable()
    .describe("Over majority, with a paired bootstrap's 95% interval and McNemar's p."),
  gain_over_one: Gain.describe('Over serving one candidate at random, with a 95% interval.'),
});

export type Comparison = z.infer<typeof Comparison>;

/** Best first. Among equals the one in use leads, since there is nothing to gain by leaving it. */
export function* compare(
  trials: readonly Trial[],
  pools: readonly GradedPool[],
  inUse: Trial | undefined,
  seed: number,
): Work<Comparison[]> {
  const majority = trials.find(({ aggregator }) => aggregator === 'majority')!;
  const oneSample = pools.map(oneSampleOf);
  const comparisons: Comparison[] = [];
  for (const trial of trials) {
    yield pools.length / 2;
    const { aggregator, reducer, b, right } = trial;
    const paired = pair(right, majority.right);
    const { n, wins, losses } = paired;
    const interval = yield* bootstrapGain(paired, seeded(seed));
    const overOne = right.map((is, index) => Number(is) - oneSample[index]!);
    comparisons.push({
      aggregator,
      reducer,
      b,
      in_use: trial === inUse,
      accuracy: shareTrue(right),
      gain:
        trial === majority
          ? null
          : { mean: (wins - losses) / n, interval, wins, losses, p: mcNemar(paired) },
      gain_over_one: { mean: mean(overOne), interval: meanInterval(overOne) },
    });
  }
  return comparisons.sort((a, b) => b.accuracy - a.accuracy || Number(b.in_use) - Number(a.in_use));
}

/** The chance that a candidate taken at random is right. */
export function oneSampleOf(pool: GradedPool): number {
  return shareTrue(pool.map(({ right }) => right));
}
