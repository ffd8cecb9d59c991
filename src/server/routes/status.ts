import { createRoute } from '@hono/zod-openapi';
import * as z from 'zod';
import { Notice } from '../../lib/fields';
import { CLIENT_KEY, NO_KEY, replies, route } from '../middleware/route';
import { servicesOf } from '../services';
import { checkReady, standingWarnings } from '../services/readiness';

export const getHealth = route(
  createRoute({
    method: 'get',
    path: '/health',
    operationId: 'health',
    summary: 'Check that the Worker is alive',
    security: NO_KEY,
    responses: replies(z.object({ status: z.literal('ok'), service: z.literal('stepvote') })),
  }),
  (c) => c.json({ status: 'ok', service: 'stepvote' } as const, 200),
);

export const getReady = route(
  createRoute({
    method: 'get',
    path: '/ready',
    operationId: 'ready',
    summary: 'Check the default scorer and D1; 503 when either is down',
    security: CLIENT_KEY,
    responses: replies(
      z.object({ status: z.literal('ready'), scorer: z.string(), warnings: z.array(Notice) }),
    ),
  }),
  async (c) => {
    const services = servicesOf(c.env);
    const scorer = await checkReady(services);
    const warnings = await standingWarnings(services);
    return c.json({ status: 'ready' as const, scorer, warnings }, 200);
  },
);

export const getScorers = route(
  createRoute({
    method: 'get',
    path: '/scorers',
    operationId: 'listScorers',
    summary: 'List the configured scorers; the first is the default',
    security: CLIENT_KEY,
    responses: replies(
      z.object({
        scorers: z.array(
          z.object({
            name: z.string(),
            kind: z.string(),
            timeout_ms: z.int(),
            max_calls: z.int(),
            b: z.number().nullable(),
            fallback: z.string().nullable(),
          }),
        ),
      }),
    ),
  }),
  (c) => {
    const scorers = servicesOf(c.env).scorers.map(
      ({ name, kind, timeoutMs, maxCalls, b, fallback }) => ({
        name,
        kind,
        timeout_ms: timeoutMs,
        max_calls: maxCalls,
        b: b ?? null,
        fallback: fallback?.name ?? null,
      }),
    );
    return c.json({ scorers }, 200);
  },
);
