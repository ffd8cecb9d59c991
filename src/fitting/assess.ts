/** A fit's cross-validated figures: each pool is judged by the predictor that never saw it. */
import * as z from 'zod';
import { mean } from '../lib/numbers';
import { POOL_KINDS } from '../ranking/features';
import { canVote, chancesIn, weighByChance, type Predictor } from '../ranking/fit';
import { DEFAULTS } from '../ranking/plan';
import { vote, voteBy } from '../ranking/vote';
import { Calibration, calibrationOf, type Forecast } from './calibration';
import { isWhollyJudged, scoredLazily, type Labelled } from './labels';
import type { Trained } from './train';

export const Assessment = z.object({
  labels: z.int(),
  ...Calibration.shape,
  kinds: z
    .array(
      z.object({
        kind: z.enum(POOL_KINDS),
        scoring: z.enum(['full', 'lazy']),
        source: z.enum(['gold', 'reward']),
        votes: z.boolean().describe('Whether the aggregator `fitted` can use it.'),
        labels: z.int(),
        sizes: z
          .array(z.int())
          .describe('The fewest and the most candidates that it was fitted on.'),
        ...Calibration.pick({ accuracy: true, auc: true, calibration_error: true }).shape,
        wmv_accuracy: z
          .number()
          .optional()
          .describe('On the same requests, where `accuracy` is that of `fitted`.'),
      }),
    )
    .describe('The kinds of request that get a confidence.'),
});

export type Assessment = z.infer<typeof Assessment>;

export function assess(trained: readonly Trained[]): Assessment {
  // Predictors for full scoring come first, and a pool that also served one for lazy scoring counts once.
  const all = new Map<Labelled, Forecast>();
  const kinds = trained.map(({ predictor, heldOut, labels }) => {
    const { kind, scoring, sizes } = predictor;
    const forecasts = labels.flatMap((labelled) => {
      const forecast = forecastFor(labelled, heldOut[labelled.fold]!);
      if (forecast && !all.has(labelled)) all.set(labelled, forecast);
      return forecast ?? [];
    });
    const { accuracy, auc, calibration_error } = calibrationOf(forecasts);
    const votes = canVote(predictor);
    const byWmv = ({ pool }: Labelled) => pool[voteBy('wmv', pool).order[0]!]!.outcome!;
    return {
      ...{ kind, scoring, votes, sizes, labels: labels.length, accuracy, auc, calibration_error },
      source: isWhollyJudged(labels[0]!) ? ('gold' as const) : ('reward' as const),
      wmv_accuracy: votes ? mean(labels.map(byWmv)) : undefined,
    };
  });
  return { labels: all.size, ...calibrationOf([...all.values()]), kinds };
}

function forecastFor(labelled: Labelled, predictor: Predictor): Forecast | undefined {
  const simulated = predictor.scoring !== labelled.scoring;
  const pool = simulated ? scoredLazily(labelled.pool, DEFAULTS.aggregator) : labelled.pool;
  const chances = chancesIn(pool, predictor);
  const served =
    labelled.served ??
    (canVote(predictor) ? vote(pool, weighByChance(chances)) : voteBy(DEFAULTS.aggregator, pool))
      .order[0]!;
  const confidence = chances[served];
  return confidence == null ? undefined : { confidence, outcome: pool[served]!.outcome! };
}
