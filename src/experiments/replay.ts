/** Every aggregator and reducer, run again on logged scores and compared on the same requests. */
import * as z from 'zod';
import type { Comparison } from '../evaluation/comparison';
import type { GradedQuestion } from '../evaluation/grading';
import type { Draft } from '../evaluation/held-out';
import { nameOf } from '../evaluation/names';
import { PoolReport, reportOnPools } from '../evaluation/pools';
import { type InUse } from '../evaluation/strategies';
import type { Work } from '../lib/work';
import { RewardReport } from './rewards';

/** As in `stepvote eval`, which therefore gives the same figures on the same rows. */
const SEED = 0;

const Named = z.object({
  scorer: z.string(),
  scorer_version: z
    .string()
    .nullable()
    .describe('Null for supplied scores, and for requests of earlier releases.'),
});

const Replayed = z.object({
  requests: z.int(),
  ...PoolReport.omit({ questions: true }).shape,
  summary: z.string(),
});

export const ScorerReplay = Named.extend(Replayed.shape);

export const RewardReplay = Named.extend(RewardReport.shape);

export function* replay(
  graded: readonly GradedQuestion[],
  inUse: InUse,
  draft: Draft,
): Work<z.infer<typeof Replayed>> {
  const { questions, ...report } = yield* reportOnPools(graded, inUse, SEED, draft);
  const repeats = questions - new Set(graded.map(({ question }) => question)).size;
  const caveat =
    repeats > 0
      ? ` ${repeats} of the requests repeat a question, so the evidence is weaker than the tests say.`
      : '';
  return { requests: questions, ...report, summary: summarise(report.strategies) + caveat };
}

/** Why no strategies could be compared. */
export function whatIsMissing(withFeedback: number, leftOut: number, hasRewards: boolean): string {
  if (withFeedback === 0) return 'No such request has feedback yet.';
  return [
    'Comparing strategies takes gold answers for requests that were scored in full.',
    leftOut > 0 ? `The ${leftOut} that have one were left out.` : 'No request has one.',
    ...(hasRewards ? ['Rewards have a report of their own.'] : []),
    ...(!hasRewards && withFeedback > leftOut
      ? [
          'Those with a reward failed, were degraded or unscored, came from a step search, or have lost their scores.',
        ]
      : []),
  ].join(' ');
}

function summarise(strategies: Comparison[]): string {
  // Bonferroni's correction, since each strategy is one more chance of a fluke.
  const level = 0.05 / (strategies.length - 1);
  const differing = (sign: number) =>
    strategies.filter(({ gain }) => gain && gain.p < level && Math.sign(gain.mean) === sign);
  const list = (sign: number, label: string) => {
    const names = differing(sign).map(
      (strategy) =>
        `${nameOf(strategy)} (${(Math.abs(strategy.gain!.mean) * 100).toFixed(1)} points)`,
    );
    return names.length > 0 ? [`${label} than majority: ${names.join(', ')}.`] : [];
  };
  return (
    [...list(1, 'Better'), ...list(-1, 'Worse')].join(' ') ||
    'No strategy differs from majority by more than chance yet.'
  );
}
