/** A fit's cross-validated figures: each pool is judged by the predictor that never saw it. */
import * as z from 'zod';
import { mean } from '../lib/numbers';
import { mapping, type Work } from '../lib/work';
import { POOL_KINDS } from '../ranking/features';
import { canVote, chancesIn, weighByChance, type Predictor } from '../ranking/fit';
import { vote, voteBy } from '../ranking/vote';
import { Bias } from './bias';
import { Calibration, calibrationOf, type Forecast } from './calibration';
import { perCandidate, poolUnder, servedIn, type Judged, type Observed } from './labels';
import type { Accepted } from './learn';

export const Assessment = z.object({
  labels: z.int(),
  ...Calibration.shape,
  kinds: z
    .array(
      z.object({
        key: z
          .string()
          .optional()
          .describe(
            'With `generator`, absent in a fit of an earlier release, which applies to all.',
          ),
        generator: z.string().nullish(),
        kind: z.enum(POOL_KINDS),
        scoring: z.enum(['full', 'lazy']),
        source: z.enum(['gold', 'reward', 'both']),
        votes: z.boolean().describe('Whether the aggregator `fitted` can use it.'),
        labels: z.int(),
        sizes: z
          .array(z.int())
          .describe('The fewest and the most candidates that it was fitted on.'),
        ...Calibration.pick({ accuracy: true, auc: true, calibration_error: true }).shape,
        bias: Bias.nullish(),
        wmv_accuracy: z
          .number()
          .optional()
          .describe('On the same requests, where `accuracy` is that of `fitted`.'),
      }),
    )
    .describe('The kinds of request that get a confidence.'),
});

export type Assessment = z.infer<typeof Assessment>;

/** The candidate that some strategy would serve. */
export type Choose = (pool: Judged[]) => number;

/** The figures are those of `fitted` where it can vote, unless `choose` is another strategy. */
export function* assess(accepted: readonly Accepted[], choose?: Choose): Work<Assessment> {
  // Predictors for full scoring come first, and a pool that also served one for lazy scoring counts once.
  const all = new Map<Observed, Forecast>();
  const kinds: Assessment['kinds'] = [];
  for (const { predictor, heldOut, labels, bias } of accepted) {
    const { origin, kind, scoring, sizes } = predictor;
    const forecasts = yield* mapping(labels, perCandidate(8), (labelled) => {
      const forecast = forecastFor(labelled, heldOut[labelled.fold]!, choose);
      if (forecast && !all.has(labelled)) all.set(labelled, forecast);
      return forecast ?? [];
    });
    const { accuracy, auc, calibration_error } = calibrationOf(forecasts.flat());
    yield labels.length;
    const votes = canVote(predictor);
    const byWmv = ({ pool }: Observed) => pool[voteBy('wmv', pool).order[0]!]!.outcome!;
    const gold = labels.filter(({ hasGold }) => hasGold).length;
    kinds.push({
      ...{ ...origin, kind, scoring, votes, sizes, labels: labels.length },
      ...{ accuracy, auc, calibration_error, bias },
      source: gold === labels.length ? 'gold' : gold === 0 ? 'reward' : 'both',
      wmv_accuracy: votes ? mean(yield* mapping(labels, perCandidate(2), byWmv)) : undefined,
    });
  }
  return { labels: all.size, ...calibrationOf([...all.values()]), kinds };
}

function forecastFor(one: Observed, predictor: Predictor, choose?: Choose): Forecast | undefined {
  const pool = poolUnder(one, predictor.scoring);
  const chances = chancesIn(pool, predictor);
  const served = servedUnder();
  const confidence = chances[served];
  return confidence == null ? undefined : { confidence, outcome: pool[served]!.outcome! };

  function servedUnder(): number {
    if (predictor.predicts === 'served') return servedIn(one);
    if (choose && predictor.scoring === 'full') return choose(pool);
    return canVote(predictor) ? vote(pool, weighByChance(chances)).order[0]! : servedIn({ pool });
  }
}
