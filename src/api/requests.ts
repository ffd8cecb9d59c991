import { createSelectSchema } from 'drizzle-zod';
import * as z from 'zod';
import { configOf } from '../config';
import { StepvoteError } from '../errors';
import { readEntry } from '../store/log';
import { requests } from '../store/schema';
import type { Route } from './route';

const LoggedRequest = createSelectSchema(requests, {
  candidates: z.array(
    z.object({
      group: z.int().nullable(),
      complete: z.boolean(),
      score: z.number().nullable(),
      step_scores: z.array(z.number()),
    }),
  ),
  answers: z.array(z.string()),
  options: z.array(z.string()).nullable(),
})
  .extend({ text: z.looseObject({}).nullable().describe('Kept only with `store: true`.') })
  .meta({ id: 'LoggedRequest' });

export const getRequest: Route = {
  method: 'get',
  path: '/requests/{id}',
  key: 'admin',
  operationId: 'getRequest',
  summary: "Read one request's row in the log",
  params: z.object({ id: z.string() }),
  reply: LoggedRequest,

  async handle(c) {
    const entry = await readEntry(configOf(c.env).db, c.req.param('id')!);
    if (!entry)
      throw new StepvoteError(
        'not_found',
        'The log has no such request. A row is written just after its reply.',
      );
    return c.json(entry);
  },
};
