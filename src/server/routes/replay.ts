import * as z from 'zod';
import { servicesOf } from '../services';
import { replay, ScorerReplay } from '../../experiments/replay';
import { replaySample } from '../store/samples';
import { validate } from '../../lib/validation';
import type { Route } from './route';

const Query = z.strictObject({
  scorer: z.string().optional(),
  domain: z.string().optional(),
  limit: z.coerce
    .number()
    .int()
    .min(1)
    .max(10_000)
    .default(1_000)
    .describe('How many of the newest graded requests to use.'),
});

const Replay = z
  .object({ requests: z.int(), scorers: z.array(ScorerReplay) })
  .meta({ id: 'Replay' });

export type Replay = z.infer<typeof Replay>;

export const getReplay: Route = {
  method: 'get',
  path: '/analytics/replay',
  key: 'admin',
  operationId: 'getReplay',
  summary: 'Compare every aggregator and reducer on requests that have a gold answer',
  query: Query,
  reply: Replay,

  async handle(c) {
    const sample = await replaySample(servicesOf(c.env).db, validate(Query, c.req.query()));
    const scorers = Array.from(
      Map.groupBy(sample, ({ scorer }) => scorer),
      ([scorer, questions]) => replay(scorer, questions),
    );
    return c.json({
      requests: sample.length,
      scorers: scorers.sort((a, b) => b.requests - a.requests),
    } satisfies Replay);
  },
};
