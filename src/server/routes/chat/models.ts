import { createRoute } from '@hono/zod-openapi';
import * as z from 'zod';
import { CLIENT_KEY, replies, route } from '../../middleware/route';
import { servicesOf } from '../../services';
import { OPENAI_ERRORS } from './schema';

export const getModels = route(
  createRoute({
    method: 'get',
    path: '/v1/models',
    operationId: 'listModels',
    summary: "List the generators, in OpenAI's shape",
    security: CLIENT_KEY,
    responses: replies(
      z.object({
        object: z.literal('list'),
        data: z.array(
          z.object({
            id: z.string(),
            object: z.literal('model'),
            created: z.int(),
            owned_by: z.string(),
          }),
        ),
      }),
      OPENAI_ERRORS,
    ),
  }),
  (c) => {
    const data = Array.from(servicesOf(c.env).generators.keys(), (id) => ({
      id,
      object: 'model' as const,
      created: 0,
      owned_by: 'stepvote',
    }));
    return c.json({ object: 'list' as const, data }, 200);
  },
);
