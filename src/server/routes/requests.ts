import { createSelectSchema } from 'drizzle-zod';
import * as z from 'zod';
import { servicesOf } from '../services';
import { StepvoteError } from '../../lib/errors';
import { listRequests, readRequest } from '../store/log';
import { requests } from '../store/schema';
import { validate } from '../../lib/validation';
import type { Route } from './route';

const Outcome = createSelectSchema(requests, { gold_groups: z.array(z.int()).nullable() })
  .omit({ candidate_groups: true, candidate_scores: true, answers: true, options: true })
  .meta({ id: 'Outcome' });

export type Outcome = Awaited<ReturnType<typeof listRequests>>[number];

const LoggedRequest = z
  .object({
    ...Outcome.shape,
    answers: z.array(z.array(z.string())).describe("Keyed hashes of each group's answer."),
    options: z.array(z.string()).nullable().describe('Keyed hashes.'),
    candidates: z.array(
      z.object({
        group: z.int().nullable(),
        complete: z.boolean(),
        score: z.number().nullable(),
        step_scores: z.array(z.number()),
        steps: z.array(z.string()).optional().describe('Where the text was kept.'),
      }),
    ),
    text: z
      .looseObject({})
      .nullable()
      .describe("The request's text, kept only with `store: true`. So is `gold`."),
    gold: z.string().nullable(),
  })
  .meta({ id: 'LoggedRequest' });

export type LoggedRequest = NonNullable<Awaited<ReturnType<typeof readRequest>>>;

export const getRequest: Route = {
  method: 'get',
  path: '/requests/{id}',
  key: 'admin',
  operationId: 'getRequest',
  summary: "Read one request's row in the log",
  params: z.object({ id: z.string() }),
  reply: LoggedRequest,

  async handle(c) {
    const { db, writer } = servicesOf(c.env);
    const id = c.req.param('id')!;
    await writer.settle((row) => row.id === id);
    const request = await readRequest(db, id);
    if (!request)
      throw new StepvoteError(
        'not_found',
        'The log has no such request. A row is written just after its reply.',
      );
    return c.json(request);
  },
};

const Query = z.strictObject({
  before: z.string().optional().describe('Only requests older than this id.'),
  limit: z.coerce.number().int().min(1).max(200).default(50),
});

export const getRequests: Route = {
  method: 'get',
  path: '/requests',
  key: 'admin',
  operationId: 'listRequests',
  summary: 'List the newest requests',
  query: Query,
  reply: z.object({ requests: z.array(Outcome) }),

  async handle(c) {
    const { limit, before } = validate(Query, c.req.query());
    return c.json({ requests: await listRequests(servicesOf(c.env).db, limit, before) });
  },
};
