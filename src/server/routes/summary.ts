import * as z from 'zod';
import { servicesOf } from '../services';
import { StepvoteError } from '../../lib/errors';
import { HOURLY_TRAFFIC_MS } from '../store/retention';
import { GRAIN_MS } from '../store/rollups';
import { addUp, Figures, figuresOf, GROUPINGS, sumTraffic } from '../store/traffic';
import { validate } from '../../lib/validation';
import type { Route } from './route';

const MAX_ROWS = 1_000;
/** A longer span is read by the day, which takes a twenty-fourth of the rows. */
const HOURLY_SPAN_MS = 2 * GRAIN_MS.day;

const Time = z.union(
  [z.iso.datetime({ offset: true }), z.iso.date()],
  'expected a date, or a time such as 2027-01-31T09:00:00Z',
);

const Query = z.strictObject({
  by: z.enum(Object.keys(GROUPINGS) as (keyof typeof GROUPINGS)[]).default('time'),
  since: Time.optional().describe('Default: a day before `until`.'),
  until: Time.optional().describe('Default: now.'),
  domain: z.string().optional(),
  scorer: z.string().optional(),
  aggregator: z.string().optional(),
  experiment: z.string().optional(),
  key: z.string().optional(),
});

const Summary = z
  .object({
    by: Query.shape.by,
    grain: z.enum(['hour', 'day']),
    since: z.string().describe('Widened to whole hours or days, in UTC. So is `until`.'),
    until: z.string(),
    total: Figures,
    rows: z
      .array(z.object({ value: z.string().nullable(), ...Figures.shape }))
      .describe('By time, or the busiest first.'),
    truncated: z
      .boolean()
      .describe(`Whether there are more than ${MAX_ROWS} rows. \`total\` covers them all.`),
  })
  .meta({ id: 'Summary' });

export type Summary = z.infer<typeof Summary>;

export const getSummary: Route = {
  method: 'get',
  path: '/analytics/summary',
  key: 'admin',
  operationId: 'getSummary',
  summary: 'Volume, latency, tokens and outcomes, by one dimension',
  query: Query,
  reply: Summary,

  async handle(c) {
    const { db } = servicesOf(c.env);
    const { by, since, until, ...filters } = validate(Query, c.req.query());
    const end = until ? Date.parse(until) : Date.now();
    const start = since ? Date.parse(since) : end - GRAIN_MS.day;
    if (start > end) throw new StepvoteError('invalid_request', 'must come before until', 'since');
    const grain =
      end - start <= HOURLY_SPAN_MS && start > Date.now() - HOURLY_TRAFFIC_MS + GRAIN_MS.hour
        ? 'hour'
        : 'day';
    const step = GRAIN_MS[grain];
    const slice = {
      ...filters,
      grain,
      since: Math.floor(start / step) * step,
      until: Math.ceil(end / step) * step,
    } as const;

    const rows = await sumTraffic(db, by, slice, MAX_ROWS + 1);
    const truncated = rows.length > MAX_ROWS;
    // There are only a few aggregators, so these rows are never cut short.
    const everything = truncated ? await sumTraffic(db, 'aggregator', slice, MAX_ROWS) : rows;
    const iso = (time: number) => new Date(time).toISOString();
    return c.json({
      by,
      grain,
      since: iso(slice.since),
      until: iso(slice.until),
      total: figuresOf(addUp(everything.map(({ sums }) => sums))),
      rows: rows.slice(0, MAX_ROWS).map(({ value, sums }) => ({
        value: typeof value === 'number' ? iso(value) : value || null,
        ...figuresOf(sums),
      })),
      truncated,
    } satisfies Summary);
  },
};
