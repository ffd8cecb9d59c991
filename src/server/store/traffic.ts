/** Figures from the traffic rollup. No query here reads the log itself. */
import { and, eq, getTableColumns, gte, lt, sql, type SQL } from 'drizzle-orm';
import * as z from 'zod';
import type { Database } from './log';
import { LATENCY_MS, traffic } from './schema';

const { grain, period, domain, scorer, aggregator, experiment, arm, key, ...MEASURES } =
  getTableColumns(traffic);

const FILTERS = { domain, scorer, aggregator, experiment, key };

export const GROUPINGS = {
  time: period,
  domain,
  scorer,
  aggregator,
  arm: sql`iif(${arm} = '', '', ${experiment} || '/' || ${arm})`,
  key,
};

export type Sums = Record<keyof typeof MEASURES, number>;

export interface Slice extends Partial<Record<keyof typeof FILTERS, string>> {
  grain: 'hour' | 'day';
  since: number;
  until: number;
}

/** Each measure's sum for each value of `by`. */
export function sumTraffic(db: Database, by: keyof typeof GROUPINGS, slice: Slice, limit: number) {
  const sums = Object.fromEntries(
    Object.entries(MEASURES).map(([name, column]) => [name, sql`sum(${column})`]),
  );
  const filters = Object.entries(FILTERS).map(([name, column]) => {
    const wanted = slice[name as keyof typeof FILTERS];
    return wanted === undefined ? undefined : eq(column, wanted);
  });
  return db
    .select({
      value: sql<string | number>`${GROUPINGS[by]}`,
      sums: sums as Record<keyof Sums, SQL<number>>,
    })
    .from(traffic)
    .where(
      and(eq(grain, slice.grain), gte(period, slice.since), lt(period, slice.until), ...filters),
    )
    .groupBy(sql`1`)
    .orderBy(by === 'time' ? sql`1` : sql`sum(${MEASURES.requests}) desc, 1`)
    .limit(limit);
}

export function addUp(all: readonly Sums[]): Sums {
  const names = Object.keys(MEASURES) as (keyof Sums)[];
  return Object.fromEntries(
    names.map((name) => [name, all.reduce((total, sums) => total + sums[name], 0)]),
  ) as Sums;
}

const Ratio = z.number().nullable();

export const Figures = z
  .object({
    requests: z.int(),
    failed_share: Ratio,
    degraded_share: Ratio,
    latency_ms: z
      .object({ mean: Ratio, p50: Ratio, p95: Ratio, p99: Ratio })
      .describe('Percentiles are read from a histogram.'),
    scorer_tokens: z.int(),
    overruled: z
      .object({
        requests: z.int(),
        share: Ratio,
        graded: z.int(),
        rightly: z.int(),
        wrongly: z.int(),
      })
      .describe("Where the answer served was not the majority's, and which of the two was right."),
    graded: z.int(),
    accuracy: Ratio,
    rewarded: z.int(),
    mean_reward: Ratio,
  })
  .meta({ id: 'Figures' });

export function ratio(part: number, whole: number): number | null {
  return whole > 0 ? part / whole : null;
}

export function figuresOf(sums: Sums): z.infer<typeof Figures> {
  const { requests, graded, rewarded, overruled } = sums;
  return {
    requests,
    failed_share: ratio(sums.failed, requests),
    degraded_share: ratio(sums.degraded, requests),
    latency_ms: {
      mean: ratio(sums.total_ms, requests),
      p50: percentile(sums, 0.5),
      p95: percentile(sums, 0.95),
      p99: percentile(sums, 0.99),
    },
    scorer_tokens: sums.scorer_tokens,
    overruled: {
      requests: overruled,
      share: ratio(overruled, requests),
      graded: sums.overruled_graded,
      rightly: sums.overruled_rightly,
      wrongly: sums.overruled_wrongly,
    },
    graded,
    accuracy: ratio(sums.correct, graded),
    rewarded,
    mean_reward: ratio(sums.reward_sum, rewarded),
  };
}

/** Interpolated within its bucket. Past the last bound, it is that bound. */
function percentile(sums: Sums, share: number): number | null {
  if (sums.requests === 0) return null;
  const rank = share * sums.requests;
  let below = { ms: 0, count: 0 };
  for (const ms of LATENCY_MS) {
    const count = sums[`within_${ms}ms`];
    if (count >= rank)
      return Math.round(
        below.ms + ((ms - below.ms) * (rank - below.count)) / (count - below.count),
      );
    below = { ms, count };
  }
  return below.ms;
}
