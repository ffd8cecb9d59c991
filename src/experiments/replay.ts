/** Every aggregator and reducer, run again on logged scores and compared on the same requests. */
import * as z from 'zod';
import type { Comparison } from '../evaluation/comparison';
import type { GradedQuestion } from '../evaluation/grading';
import { nameOf } from '../evaluation/names';
import { PoolReport, reportOnPools } from '../evaluation/pools';
import { type InUse } from '../evaluation/strategies';

/** Replay shares its isolate with live requests, so a large sample is shuffled only once. */
const SAMPLING = { seed: 0, candidates: 8_000 };

export const ScorerReplay = z.object({
  scorer: z.string(),
  requests: z.int(),
  ...PoolReport.omit({ questions: true }).shape,
  summary: z.string(),
});

export function replay(
  scorer: string,
  graded: readonly GradedQuestion[],
  inUse: InUse,
): z.infer<typeof ScorerReplay> {
  const { questions, ...report } = reportOnPools(graded, inUse, SAMPLING);
  return { scorer, requests: questions, ...report, summary: summarise(report.strategies) };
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
