/** How well confidences match what happened. */
import * as z from 'zod';
import { mean, range, sum } from '../lib/numbers';
import { auc } from '../lib/statistics';

export const BINS = 5;
export const THRESHOLDS = [0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.99];

export interface Forecast {
  confidence: number;
  /** 1 when the served answer was right and 0 when it was wrong, or its reward. */
  outcome: number;
  /** In `binsOf`, the share of a request that it stands for. Default: 1. */
  weight?: number;
}

export const Bin = z.object({ requests: z.int(), confidence: z.number(), accuracy: z.number() });

export type Bin = z.infer<typeof Bin>;

export const Calibration = z.object({
  accuracy: z.number(),
  auc: z
    .number()
    .nullable()
    .describe('The chance that a right answer has more confidence than a wrong one.'),
  calibration_error: z
    .number()
    .describe('The mean gap between confidence and accuracy, over five equal bins.'),
  bins: z.array(Bin),
  thresholds: z
    .array(
      z.object({ confidence: z.number(), answered: z.number(), accuracy: z.number().nullable() }),
    )
    .describe('The share of requests that reach each confidence, and how often those are right.'),
});

export function calibrationOf(forecasts: readonly Forecast[]): z.infer<typeof Calibration> {
  const confidences = (some: Forecast[]) => some.map(({ confidence }) => confidence);
  const accuracyOf = (some: readonly Forecast[]) => mean(some.map(({ outcome }) => outcome));
  const bins = binsOf(forecasts);
  const right = forecasts.filter(({ outcome }) => outcome >= 0.5);
  const wrong = forecasts.filter(({ outcome }) => outcome < 0.5);
  return {
    accuracy: accuracyOf(forecasts),
    auc: right.length > 0 && wrong.length > 0 ? auc(confidences(right), confidences(wrong)) : null,
    calibration_error: errorOver(bins),
    bins,
    thresholds: THRESHOLDS.map((confidence) => {
      const answered = forecasts.filter((forecast) => forecast.confidence >= confidence);
      const accuracy = answered.length > 0 ? accuracyOf(answered) : null;
      return { confidence, answered: answered.length / forecasts.length, accuracy };
    }),
  };
}

export function binsOf(forecasts: Iterable<Forecast>): Bin[] {
  const sums = range(BINS).map(() => ({ requests: 0, confidence: 0, outcome: 0 }));
  for (const { confidence, outcome, weight = 1 } of forecasts) {
    const bin = sums[Math.min(BINS - 1, Math.floor(confidence * BINS))]!;
    bin.requests += weight;
    bin.confidence += weight * confidence;
    bin.outcome += weight * outcome;
  }
  return sums
    .filter(({ requests }) => requests > 0)
    .map(({ requests, confidence, outcome }) => ({
      requests,
      confidence: confidence / requests,
      accuracy: outcome / requests,
    }));
}

export function errorOver(bins: readonly Bin[]): number {
  const gaps = bins.map(
    ({ requests, confidence, accuracy }) => requests * Math.abs(confidence - accuracy),
  );
  return sum(gaps) / sum(bins.map(({ requests }) => requests));
}
