/**
 * Keeps the rollup tables equal to the log. Any change to requests goes through `recounting`,
 * which takes them out of the sums, makes the change and puts them back, all in one transaction.
 * So a write that is repeated, or feedback that is corrected, is never counted twice.
 */
import type { Entry } from './entry';
import { armTotals, LATENCY_MS, traffic, units } from './schema';
import { addTo } from './sql';

export const GRAIN_MS = { hour: 3_600_000, day: 86_400_000 } as const;

const CHANGED = 'id in (select value from json_each(?1))';

const FEEDBACK = {
  graded: 'correct is not null',
  correct: 'correct',
  rewarded: 'reward is not null',
  reward_sum: 'reward',
  outcomes: 'coalesce(reward, correct) is not null',
  outcome_sum: 'coalesce(reward, correct)',
};

const TRAFFIC = addTo(
  traffic,
  {
    grain: 'grain',
    period: 'created_at - created_at % grain_ms',
    // A degraded request counts against the scorer that failed, and not for its stand-in.
    scorer: "coalesce(failed_scorer, scorer, '')",
    ...Object.fromEntries(
      ['domain', 'aggregator', 'experiment', 'arm', 'key', 'generator'].map((name) => [
        name,
        `coalesce(${name}, '')`,
      ]),
    ),
  },
  {
    requests: '1',
    failed: 'error is not null',
    degraded: 'degraded is not null',
    left_overridden: "left_out = 'overridden'",
    left_unavailable: "left_out = 'unavailable'",
    diverged: 'diverged',
    scorer_tokens: 'scorer_tokens',
    generator_tokens: 'generator_tokens',
    total_ms: 'total_ms',
    overruled: 'overruled',
    overruled_graded: 'overruled and correct is not null',
    overruled_rightly: 'overruled and correct and not majority_correct',
    overruled_wrongly: 'overruled and majority_correct and not correct',
    ...FEEDBACK,
    ...Object.fromEntries(LATENCY_MS.map((ms) => [`within_${ms}ms`, `total_ms <= ${ms}`])),
  },
  `requests, (select 'hour' grain, ${GRAIN_MS.hour} grain_ms union all select 'day', ${GRAIN_MS.day}) where ${CHANGED}`,
);

const UNITS = addTo(
  units,
  { experiment: 'experiment', unit: 'coalesce(user, id)', scope: 'scope', arm: 'arm' },
  FEEDBACK,
  `requests, (select 'all' scope union all select 'diverged')
   where ${CHANGED} and arm is not null and (scope = 'all' or diverged)`,
);

/** A unit without feedback has a null mean, which counts as nothing and not as zero. */
const momentsOf = (metric: string, mean: string) => ({
  [`${metric}_n`]: `${mean} is not null`,
  [`${metric}_sum`]: mean,
  [`${metric}_squares`]: `pow(${mean}, 2)`,
});

const ARM_TOTALS = addTo(
  armTotals,
  { experiment: 'experiment', arm: 'arm', scope: 'scope' },
  {
    units: '1',
    ...momentsOf('accuracy', '1.0 * correct / graded'),
    ...momentsOf('reward', 'reward_sum / rewarded'),
    ...momentsOf('outcome', 'outcome_sum / outcomes'),
  },
  'units where (experiment, unit) in (select value ->> 0, value ->> 1 from json_each(?1))',
);

/** The statements for one batch: `change`, between those that keep the sums over `rows` right. */
export function recounting(
  d1: D1Database,
  rows: readonly Pick<Entry['row'], 'id' | 'user' | 'experiment' | 'arm'>[],
  change: D1PreparedStatement[],
): D1PreparedStatement[] {
  const ids = JSON.stringify(rows.map(({ id }) => id));
  const enrolled = rows
    .filter(({ arm }) => arm)
    .map(({ experiment, user, id }) => [experiment, user ?? id]);
  // Arms sum over units, so they are the last to be put back and the first to be taken out.
  const rollups = [
    [TRAFFIC, ids],
    ...(enrolled.length > 0
      ? [
          [UNITS, ids],
          [ARM_TOTALS, JSON.stringify(enrolled)],
        ]
      : []),
  ];
  const add = (sign: number) => rollups.map(([query, keys]) => d1.prepare(query!).bind(keys, sign));
  return [...add(-1).reverse(), ...change, ...add(1)];
}
