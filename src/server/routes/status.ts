import * as z from 'zod';
import { servicesOf } from '../services';
import { StepvoteError } from '../../lib/errors';
import { readRow } from '../store/log';
import { Calls, Usage } from '../../upstream/calls';
import { UpstreamError } from '../../upstream/error';
import type { Route } from './route';

const READY_TIMEOUT_MS = 3_000;

export const getHealth: Route = {
  method: 'get',
  path: '/health',
  key: 'none',
  operationId: 'health',
  summary: 'Check that the Worker is alive',
  reply: z.object({ status: z.literal('ok'), service: z.literal('stepvote') }),
  handle: (c) => c.json({ status: 'ok', service: 'stepvote' }),
};

export const getReady: Route = {
  method: 'get',
  path: '/ready',
  key: 'client',
  operationId: 'ready',
  summary: 'Check the default scorer and D1; 503 when either is down',
  reply: z.object({ status: z.literal('ready'), scorer: z.string() }),

  async handle(c) {
    const { db, scorers } = servicesOf(c.env);
    const scorer = scorers[0]!;
    const probe = (subject: string, check: (calls: Calls) => Promise<unknown>) =>
      Calls.within({ timeoutMs: READY_TIMEOUT_MS, maxCalls: 3 }, new Usage(), check).then(
        () => [],
        (error: unknown) => [
          `${subject} ${error instanceof UpstreamError ? error.message : 'is down or not migrated'}.`,
        ],
      );
    const probes = [
      probe(`Scorer ${scorer.name}`, (calls) => scorer.ready(calls)),
      probe('D1', (calls) => calls.make(() => readRow(db, ''))),
    ];
    const faults = (await Promise.all(probes)).flat();
    if (faults.length > 0) throw new StepvoteError('unavailable', faults.join(' '));
    return c.json({ status: 'ready', scorer: scorer.name });
  },
};

export const getScorers: Route = {
  method: 'get',
  path: '/scorers',
  key: 'client',
  operationId: 'listScorers',
  summary: 'List the configured scorers; the first is the default',
  reply: z.object({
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

  handle(c) {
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
    return c.json({ scorers });
  },
};
