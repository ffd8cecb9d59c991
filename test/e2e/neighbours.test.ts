/** What one key sends must not change what another gets. */
import { afterAll, beforeEach, expect, test } from 'vitest';
import { range } from '../../src/lib/numbers';
import { choice, completion } from '../support/chat';
import { says } from '../support/ranking';
import { failWith, fakeUpstream, healthyTriton, tritonInput } from '../support/upstream';
import { testWorker } from '../support/worker';

const gpu = await fakeUpstream((call, response) =>
  tritonInput(call).question === 'Slow?' ? undefined : healthyTriton(call, response),
);
const llm = await fakeUpstream(({ body: { messages, n = 1, temperature } }) => {
  if (messages[0].content === 'Refuse.') return failWith(400, 'Bad request about logprobs.');
  if (messages[0].content === 'Crash.') return failWith(500, 'Oh.');
  if (n > 1 && temperature === 0) return failWith(400, 'n must be 1 when using greedy sampling');
  return completion(...range(n).map((index) => choice(says(index % 2))));
});
const worker = await testWorker({
  API_KEYS: 'loud:loud-app-key,quiet:quiet-app-key',
  SCORERS: { gpu: { kind: 'triton', url: gpu.url, timeout_ms: 3000 } },
  GENERATORS: { llm: { url: llm.url, model: 'm' } },
});
beforeEach(() => [gpu, llm].forEach((server) => server.reset()));
afterAll(() => Promise.all([worker.stop(), gpu.stop(), llm.stop()]));

const chat = (key, content, more = {}) =>
  worker.send(
    'POST',
    '/v1/chat/completions',
    { model: 'llm', messages: [{ role: 'user', content }], ...more },
    key,
  );
const rerank = (key, more = {}) =>
  worker.send('POST', '/rerank', { question: 'Q?', candidates: [says(1, 0.9)], ...more }, key);

test.each([
  ['a prompt that it refuses', 'Refuse.', {}, 400],
  ['a prompt that makes it fail', 'Crash.', {}, 502],
  ['a setting under which it refuses n', 'Q?', { temperature: 0 }, 200],
])('after %s, a generator serves others as before', async (_, content, more, status) => {
  const quiet = async () => (await chat('quiet-app-key', 'Q?', { temperature: 1 })).body.stepvote;
  const { generator_calls } = await quiet();
  expect(generator_calls).toBe(2);
  for (let count = 0; count < 4; count++)
    expect((await chat('loud-app-key', content, more)).status).toBe(status);
  expect(await quiet()).toMatchObject({ generator_calls, degraded: null });
});

test('requests that time out on a healthy scorer do not stop it scoring', async () => {
  const slow = await Promise.all(range(4).map(() => rerank('loud-app-key', { question: 'Slow?' })));
  expect(slow.map(({ body }) => body.degraded.code)).toEqual(Array(4).fill('scorer_timeout'));
  expect((await rerank('quiet-app-key')).body).toMatchObject({
    degraded: null,
    usage: { scorer_calls: 1 },
  });
});

test('past what an isolate can hold, large requests get 429, and small ones go on', async () => {
  const turn = (index) => ({
    role: index % 2 ? 'assistant' : 'user',
    content: 'word '.repeat(1500),
  });
  const large = { question: undefined, messages: range(1001).map(turn), timeout_ms: 100_000 };
  let release;
  const held = new Promise((resolve) => (release = resolve));
  gpu.handler = async (call, response) => {
    if (tritonInput(call).cache_scope === 'loud') await held;
    return healthyTriton(call, response);
  };
  const first = rerank('loud-app-key', large);
  await expect.poll(() => gpu.calls.length).toBe(1);

  const { status, headers, body } = await rerank('loud-app-key', large);
  expect([status, headers.get('retry-after'), body.error.code]).toEqual([429, '1', 'busy']);
  const unannounced = new Blob([JSON.stringify(large)]).stream();
  expect((await worker.send('POST', '/rerank', unannounced, 'loud-app-key')).status).toBe(429);
  expect((await rerank('quiet-app-key')).body.degraded).toBeNull();

  release();
  expect((await first).status).toBe(200);
  // A caller that sends one after another is never refused.
  for (let count = 0; count < 2; count++)
    expect((await rerank('loud-app-key', large)).status).toBe(200);
});

test.each([
  ['['.repeat(8_000_000), 400, /deeper than the limit of 256/],
  [`[${'{},'.repeat(2_000_000)}0]`, 413, /500000 JSON values/],
])(
  'JSON that would swell in memory is refused before it is built (%#)',
  async (body, status, message) => {
    expect(await worker.send('POST', '/rerank', body, 'loud-app-key')).toMatchObject({
      status,
      body: { error: { message: expect.stringMatching(message) } },
    });
  },
);
