import { afterAll, expect, test } from 'vitest';
import { Stepvote } from '../src/client';
import { failWith, fakeUpstream } from './support/upstream';

const server = await fakeUpstream(() => undefined);
const client = new Stepvote({ url: `${server.url}/`, key: 'key' });
const request = { question: 'Q?', candidates: ['A.'] };
afterAll(() => server.stop());

test("a timeout is a typed error, and the caller's own abort is passed on", async () => {
  await expect(client.rerank(request, { timeoutMs: 50 })).rejects.toMatchObject({
    name: 'ApiError',
    code: 'timeout',
  });
  await expect(client.rerank(request, { signal: AbortSignal.abort('left') })).rejects.toBe('left');
});

test('an error carries its code, request id and Retry-After', async () => {
  server.handler = () =>
    failWith(
      429,
      { code: 'rate_limited', message: 'Slow down.', request_id: 'r' },
      { 'retry-after': '10' },
    );
  await expect(client.feedback({ id: 'r', reward: 1 })).rejects.toMatchObject({
    code: 'rate_limited',
    details: { status: 429, requestId: 'r', retryAfterMs: 10_000 },
  });
});
