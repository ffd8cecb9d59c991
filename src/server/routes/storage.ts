import * as z from 'zod';
import { servicesOf } from '../services';
import { RerankRequest } from '../../ranking/request';
import { hashUser } from '../services/log-entry';
import { eraseUser, readStorage } from '../store/retention';
import { readBody } from '../middleware/body';
import type { Route } from './route';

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

export const getStorage: Route = {
  method: 'get',
  path: '/analytics/storage',
  key: 'admin',
  operationId: 'getStorage',
  summary: 'How full the log is, and how far back it goes',
  reply: Storage,

  async handle(c) {
    const { days, capacityBytes } = servicesOf(c.env).retention;
    return c.json({
      ...(await readStorage(c.env.DB)),
      capacity_bytes: capacityBytes,
      retention_days: days,
    } satisfies Storage);
  },
};

/** In the body, because URLs end up in access logs. */
const Erasure = z.strictObject({ user: RerankRequest.shape.user.unwrap().unwrap() });

export const postErasure: Route = {
  method: 'post',
  path: '/users/erase',
  key: 'admin',
  operationId: 'eraseUser',
  summary: "Delete one user's requests, text and feedback",
  body: Erasure,
  reply: z.object({
    deleted: z.int(),
    done: z.boolean().describe('False when there is more: call again.'),
  }),

  async handle(c) {
    const { hash, writer } = servicesOf(c.env);
    const user = await hashUser(hash, (await readBody(c, Erasure)).user);
    await writer.settle((row) => row.user === user);
    return c.json(await eraseUser(c.env.DB, user));
  },
};
