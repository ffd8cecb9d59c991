import { createRoute } from '@hono/zod-openapi';
import * as z from 'zod';
import { Assessment } from '../../fitting/assess';
import { Bin } from '../../fitting/calibration';
import { Label, Notice } from '../../lib/fields';
import { REDUCER_NAMES } from '../../ranking/reducers';
import { ADMIN_KEY, jsonBody, replies, route } from '../middleware/route';
import { servicesOf } from '../services';
import { listFits, makeFit, removeFit } from '../services/fits';
import { LeftOut } from './replay';

const FitRequest = z
  .strictObject({
    scorer: Label.nullish().describe(
      'A configured scorer, or `supplied`. Default: the one with the most labels.',
    ),
    domain: Label.nullish().describe(
      'Default: all requests. A domain’s own fit comes before that one.',
    ),
    dry_run: z.boolean().nullish().describe('Give its figures, but do not put it in force.'),
  })
  .meta({ id: 'FitRequest', example: { dry_run: true } });

const Fit = z
  .object({
    id: z.string(),
    scorer: z.string(),
    scorer_version: z
      .string()
      .nullable()
      .describe('It applies only to this one, or if null to any.'),
    withheld: z
      .boolean()
      .describe(
        'It learnt from a user who was erased, and applies to nothing until it is made again.',
      ),
    domain: z.string().nullable(),
    reducer: z
      .enum(REDUCER_NAMES)
      .describe('How it reads step scores: the commonest among its requests.'),
    created_at: z.int(),
    ...Assessment.shape,
  })
  .describe('Its figures are cross-validated.');

const MadeFit = Fit.extend({
  id: z.string().nullable().describe('Null in a dry run.'),
  left_out: LeftOut,
  warnings: z
    .array(Notice)
    .describe('Which requests get no confidence and why, and what is in doubt.'),
});

export type MadeFit = z.infer<typeof MadeFit>;

const Since = z
  .object({ labels: z.int(), calibration_error: z.number().nullable(), bins: z.array(Bin) })
  .describe('Its calibration on the requests that it has answered, and that have feedback.');

const FitList = z.object({ fits: z.array(Fit.extend({ since: Since })) });

export type FitList = z.infer<typeof FitList>;

export const postFit = route(
  createRoute({
    method: 'post',
    path: '/fits',
    operationId: 'createFit',
    summary: 'Learn a confidence and a vote from the requests that have feedback',
    security: ADMIN_KEY,
    request: { body: jsonBody(FitRequest) },
    responses: replies(MadeFit),
  }),
  async (c) => c.json(await makeFit(servicesOf(c.env), c.req.valid('json')), 200),
);

export const getFits = route(
  createRoute({
    method: 'get',
    path: '/fits',
    operationId: 'listFits',
    summary: 'List the fits in force, newest first',
    security: ADMIN_KEY,
    responses: replies(FitList),
  }),
  async (c) => c.json({ fits: await listFits(servicesOf(c.env)) }, 200),
);

export const deleteFit = route(
  createRoute({
    method: 'delete',
    path: '/fits/{id}',
    operationId: 'deleteFit',
    summary: 'Remove a fit',
    security: ADMIN_KEY,
    request: { params: z.object({ id: z.string() }) },
    responses: replies(z.object({ deleted: z.string() })),
  }),
  async (c) => {
    const { id } = c.req.valid('param');
    await removeFit(servicesOf(c.env), id);
    return c.json({ deleted: id }, 200);
  },
);
