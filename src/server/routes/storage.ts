import { createRoute } from '@hono/zod-openapi';
import * as z from 'zod';
import { ADMIN_KEY, replies, route } from '../middleware/route';
import { servicesOf } from '../services';
import { statusOfLog } from '../services/readiness';
import { readStorage } from '../store/retention';

const Oldest = z.int().nullable();

const Storage = z
  .object({
    bytes: z.int(),
    capacity_bytes: z.int(),
    retention_days: z.number(),
    oldest: z
      .object({ requests: Oldest, step_scores: Oldest, texts: Oldest })
      .describe('In ms since 1970.'),
  })
  .meta({ id: 'Storage' });

export type Storage = z.infer<typeof Storage>;

export const getStorage = route(
  createRoute({
    method: 'get',
    path: '/analytics/storage',
    operationId: 'getStorage',
    summary: 'How full the log is, and how far back it goes',
    security: ADMIN_KEY,
    responses: replies(Storage),
  }),
  async (c) => {
    const { days, capacityBytes } = servicesOf(c.env).retention;
    const usage = await readStorage(c.env.DB);
    return c.json({ ...usage, capacity_bytes: capacityBytes, retention_days: days }, 200);
  },
);

const LogStatus = z.object({
  readable: z.boolean(),
  queued: z
    .int()
    .nullable()
    .describe(
      'Messages that wait for the log: batches of rows, and early feedback. Null when unknown.',
    ),
});

export type LogStatus = z.infer<typeof LogStatus>;

export const getLogStatus = route(
  createRoute({
    method: 'get',
    path: '/analytics/log',
    operationId: 'getLogStatus',
    summary: 'Whether the log can be read, and what is waiting for it',
    security: ADMIN_KEY,
    responses: replies(LogStatus),
  }),
  async (c) => c.json(await statusOfLog(servicesOf(c.env)), 200),
);
