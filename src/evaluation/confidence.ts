/** What a cross-validated confidence would do for one strategy: how true it is, and when to stop sampling. */
import * as z from 'zod';
import { Calibration, calibrationOf, THRESHOLDS, type Forecast } from '../fitting/calibration';
import { mean } from '../lib/numbers';
import { chancesIn } from '../ranking/fit';
import { nextPoolSize } from '../search/sample';
import type { GradedPool } from './grading';
import { nameOf } from './names';
import { evidenceOf, winnerOf, type Fitted, type Trial } from './strategies';
import type { Subsets } from './subsets';

export const ConfidenceReport = z.object({
  strategy: z.string(),
  questions: z.int().describe('Those of a kind that has enough labels for a fit.'),
  ...Calibration.shape,
  by_n: z.array(z.object({ n: z.int(), calibration_error: z.number() })),
  stopping: z
    .array(
      z.object({
        min_confidence: z.number(),
        samples: z.number(),
        rounds: z.number(),
        accuracy: z.number(),
      }),
    )
    .describe(
      'Sampling until a confidence is reached: the mean candidates, and the mean rounds of calls.',
    ),
});

type Report = z.infer<typeof ConfidenceReport>;

/** For the first `n` candidates of the pool at `index`, in some order. */
type Forecaster = (pool: GradedPool, index: number, n?: number) => Forecast;

export function reportOnConfidence(
  pools: readonly GradedPool[],
  trials: readonly Trial[],
  fitted: Fitted,
  subsets: Subsets,
): Report[] {
  // Most of the work is the chances, which the strategies share, as do the sizes and the rounds.
  const known = new Map<GradedPool, Forecast[][]>();
  const forecastAll = (part: GradedPool, index: number): Forecast[] => {
    const predictor = fitted.heldOut[index];
    const chances = predictor ? chancesIn(evidenceOf(part, fitted.reducer), predictor) : [];
    return trials.map((trial) => {
      const winner = winnerOf(part, trial, index, chances);
      return { confidence: chances[winner] ?? 0, outcome: Number(part[winner]!.right) };
    });
  };
  return trials.map((trial, at) =>
    reportOn(nameOf(trial), pools, fitted, subsets, (pool, index, n = pool.length) => {
      if (!known.has(pool)) known.set(pool, []);
      return (known.get(pool)![n] ??= forecastAll(pool.slice(0, n), index))[at]!;
    }),
  );
}

function reportOn(
  strategy: string,
  pools: readonly GradedPool[],
  fitted: Fitted,
  { orders, sizes }: Subsets,
  forecast: Forecaster,
): Report {
  const eachFitted = <T>(
    some: readonly GradedPool[],
    work: (pool: GradedPool, index: number) => T,
  ) => some.flatMap((pool, index) => (fitted.heldOut[index] ? [work(pool, index)] : []));

  /** The rounds of one request that never stops early, as the chat route would run them. */
  const roundsOf = (pool: GradedPool, index: number) => {
    const rounds = [];
    for (let n = 0; n < pool.length;) {
      n = Math.min(nextPoolSize(n), pool.length);
      rounds.push({ n, round: rounds.length + 1, ...forecast(pool, index, n) });
    }
    return rounds;
  };
  // Every pool counts here. One without a confidence is taken to use all of its candidates.
  const runs = orders.flatMap((order) => order.map(roundsOf));
  const whole = eachFitted(pools, forecast);

  return {
    strategy,
    questions: whole.length,
    ...calibrationOf(whole),
    by_n: sizes.map((n) => {
      const forecasts = orders.flatMap((order) =>
        eachFitted(order, (pool, index) => forecast(pool, index, n)),
      );
      return { n, calibration_error: calibrationOf(forecasts).calibration_error };
    }),
    stopping: THRESHOLDS.map((min_confidence) => {
      const ends = runs.map(
        (run) => run.find(({ confidence }) => confidence >= min_confidence) ?? run.at(-1)!,
      );
      return {
        min_confidence,
        samples: mean(ends.map(({ n }) => n)),
        rounds: mean(ends.map(({ round }) => round)),
        accuracy: mean(ends.map(({ outcome }) => outcome)),
      };
    }),
  };
}
