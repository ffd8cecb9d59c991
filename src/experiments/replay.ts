/** Every aggregator and reducer, run again on logged scores and compared on the same requests. */
import * as z from 'zod';
import { accuracyByDomain, anyRight, type GradedQuestion } from '../evaluation/pools';
import { compareWithMajority, nameOf, tryStrategies } from '../evaluation/strategies';
import { shareTrue } from '../lib/statistics';
import { AGGREGATOR_NAMES } from '../ranking/aggregators';
import { REDUCER_NAMES } from '../ranking/reducers';
import { Interval } from './intervals';

const Comparison = z.object({
  aggregator: z.enum(AGGREGATOR_NAMES),
  reducer: z.enum(REDUCER_NAMES).nullable().describe('Null where it makes no difference.'),
  b: z
    .number()
    .optional()
    .describe('Fitted on the whole sample. The accuracy beside it is cross-validated.'),
  accuracy: z.number(),
  gain: z
    .object({
      mean: z.number(),
      interval: Interval,
      wins: z.int(),
      losses: z.int(),
      p: z.number(),
    })
    .nullable()
    .describe("Over majority, with a paired bootstrap's 95% interval and McNemar's p."),
});

export const ScorerReplay = z.object({
  scorer: z.string(),
  requests: z.int(),
  any_right: z.number(),
  strategies: z.array(Comparison),
  domains: z.array(
    z.object({
      domain: z.string(),
      questions: z.int(),
      accuracy: z.record(z.string(), z.number()),
    }),
  ),
  summary: z.string(),
});

export function replay(
  scorer: string,
  questions: readonly GradedQuestion[],
): z.infer<typeof ScorerReplay> {
  const pools = questions.map(({ pool }) => pool);
  const trials = tryStrategies(pools);
  const strategies = compareWithMajority(trials);
  return {
    scorer,
    requests: pools.length,
    any_right: shareTrue(pools.map(anyRight)),
    strategies,
    domains: accuracyByDomain(questions, trials),
    summary: summarise(strategies),
  };
}

function summarise(strategies: z.infer<typeof Comparison>[]): string {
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
