/**
 * Whether the labelled requests stand for all requests. People who rate mostly good replies also
 * rate mostly confident ones, and a confidence can be worked out for requests that nobody rated.
 */
import * as z from 'zod';
import { Interval } from '../lib/fields';
import { mean } from '../lib/numbers';
import { covariance, errorOfGap } from '../lib/statistics';
import { mapping, type Work } from '../lib/work';
import { chancesIn } from '../ranking/fit';
import { perCandidate, poolUnder, servedIn, type Observed } from './labels';
import type { Trained } from './train';

/** With fewer unlabelled requests, their mean is too far from normal. */
const MIN_UNLABELLED = 20;
/** Standard errors. Labels that were drawn at random pass this about 98 times in 100. */
const SURE = 2.33;
/** A smaller bias is within the error that a fit has anyway. */
const TOLERATED = 0.03;
/** Where right and wrong answers get nearly the same confidence, a gap says little of the bias. */
const LEAST_SEPARATION = 0.01;

export const Bias = z
  .object({ unlabelled: z.int(), estimate: z.number(), interval: Interval })
  .describe(
    'How much better the labelled requests seem to have gone than all did, with a 95% interval.',
  );

export type Bias = z.infer<typeof Bias>;

export function isTooBiased({ estimate, interval }: Bias): boolean {
  const error = (interval[1] - estimate) / 1.96;
  return Math.abs(estimate) > Math.max(TOLERATED, SURE * error);
}

/**
 * The gap in mean confidence, divided by that between right and wrong answers: Lipton et al.'s
 * estimate of label shift. Null with too few requests to compare.
 */
export function* biasOf(
  { labels, heldOut }: Trained,
  traffic: readonly Observed[],
  isLabelled: (one: Observed) => boolean,
): Work<Bias | null> {
  function* forecastsFor(some: readonly Observed[]) {
    const all = yield* mapping(some, perCandidate(6), (one) => {
      const predictor = heldOut[one.fold]!;
      // Where any answer can be judged, one aggregator picks for all, so that a change of it is no bias.
      const served = servedIn(predictor.predicts === 'answers' ? { pool: one.pool } : one);
      const confidence = chancesIn(poolUnder(one, predictor.scoring), predictor)[served];
      return confidence == null ? [] : [{ confidence, outcome: one.pool[served]!.outcome }];
    });
    return all.flat();
  }
  const others = traffic.filter((one) => !isLabelled(one));
  const unlabelled = (yield* forecastsFor(others)).map(({ confidence }) => confidence);
  if (unlabelled.length < MIN_UNLABELLED) return null;

  const forecasts = yield* forecastsFor(labels);
  const labelled = forecasts.map(({ confidence }) => confidence);
  const outcomes = forecasts.map(({ outcome }) => outcome!);
  const separation = covariance(labelled, outcomes) / covariance(outcomes, outcomes);
  const scale = others.length / traffic.length / Math.max(LEAST_SEPARATION, separation || 0);
  const estimate = scale * (mean(labelled) - mean(unlabelled));
  const half = 1.96 * scale * errorOfGap(labelled, unlabelled);
  return { unlabelled: unlabelled.length, estimate, interval: [estimate - half, estimate + half] };
}
