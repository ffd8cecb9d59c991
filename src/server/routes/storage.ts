import { createRoute } from '@hono/zod-openapi';
import * as z from 'zod';
import { RerankRequest } from '../../ranking/request';
import { ADMIN_KEY, jsonBody, replies, route } from '../middleware/route';
import { servicesOf } from '../services';
import { eraseUser } from '../services/erasure';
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

/** In the body, because URLs end up in access logs. */
const Erasure = z.strictObject({ user: RerankRequest.shape.user.unwrap().unwrap() });

export const postErasure = route(
  createRoute({
    method: 'post',
    path: '/users/erase',
    operationId: 'eraseUser',
    summary: "Delete one user's requests, text and feedback",
    security: ADMIN_KEY,
    request: { body: jsonBody(Erasure) },
    responses: replies(
      z.object({
        deleted: z.int(),
        done: z.boolean().describe('False when there is more: call again.'),
      }),
    ),
  }),
  async (c) => c.json(await eraseUser(servicesOf(c.env), c.req.valid('json').user), 200),
);
