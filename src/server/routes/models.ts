import * as z from 'zod';
import { servicesOf } from '../services';
import { OPENAI_ERRORS } from './chat-schema';
import type { Route } from './route';

export const getModels: Route = {
  method: 'get',
  path: '/v1/models',
  key: 'client',
  operationId: 'listModels',
  summary: "List the generators, in OpenAI's shape",
  reply: z.object({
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
  errorShape: OPENAI_ERRORS,

  handle(c) {
    const data = Array.from(servicesOf(c.env).generators.keys(), (id) => ({
      id,
      object: 'model',
      created: 0,
      owned_by: 'stepvote',
    }));
    return c.json({ object: 'list', data });
  },
};
