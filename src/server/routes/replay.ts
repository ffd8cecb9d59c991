import { createRoute } from '@hono/zod-openapi';
import * as z from 'zod';
import { RewardReplay, ScorerReplay } from '../../experiments/replay';
import { ADMIN_KEY, replies, route } from '../middleware/route';
import { servicesOf } from '../services';
import { replayLog } from '../services/replay';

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

export const LeftOut = z
  .record(z.string(), z.int())
  .describe('How many requests with feedback were not used, by reason.');

const Replay = z
  .object({
    requests: z.int(),
    left_out: LeftOut,
    scorers: z.array(ScorerReplay),
    rewards: z.array(RewardReplay),
    reason: z.string().nullable().describe('Why `scorers` is empty.'),
  })
  .meta({ id: 'Replay' });

export type Replay = z.infer<typeof Replay>;

export const getReplay = route(
  createRoute({
    method: 'get',
    path: '/analytics/replay',
    operationId: 'getReplay',
    summary: 'Compare every aggregator and reducer on requests that have feedback',
    security: ADMIN_KEY,
    request: { query: Query },
    responses: replies(Replay),
  }),
  async (c) => c.json(await replayLog(servicesOf(c.env), c.req.valid('query')), 200),
);
