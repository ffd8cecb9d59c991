/** What an operator needs after the first deploy. */
import { afterAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { range } from '../../src/lib/numbers';
import { checker, noisyGenerator, puzzle } from '../support/puzzle';
import { says, scored } from '../support/ranking';
import { failWith, fakeUpstream, healthyTriton } from '../support/upstream';
import { ADMIN_KEY, CLIENT_KEY, testWorker } from '../support/worker';

const gpu = await fakeUpstream((call, response) =>
  call.path.startsWith('/down') ? failWith(403, 'no') : healthyTriton(call, response),
);
const llm = await fakeUpstream(noisyGenerator());
beforeEach(() => [gpu, llm].forEach((upstream) => upstream.reset()));
afterAll(() => Promise.all([gpu.stop(), llm.stop()]));

const triton = (path = '', more = {}) => ({ kind: 'triton', url: gpu.url + path, ...more });
const request = { question: 'Q?', candidates: [says(1, 0.2), says(2, 0.9)] };

async function start(variables = {}) {
  const worker = await testWorker({ SCORERS: { gpu: triton() }, ...variables });
  onTestFinished(() => worker.stop());
  return worker;
}

test('refused requests are counted by key, route and code, and a logged failure is not among them', async () => {
  const worker = await start({ SCORERS: { gpu: triton('/down') } });
  await Promise.all([
    ...range(30).map(() => worker.rerank({ question: 'Q?' })),
    ...range(3).map(() => worker.send('POST', '/rerank', request, 'stale-key')),
    ...range(2).map(() => worker.send('POST', '/v1/embeddings', {}, CLIENT_KEY)),
    worker.send('POST', '/feedback', '{', CLIENT_KEY),
    worker.get('/wp-login.php', ''),
  ]);
  const failed = await worker.rerank({ ...request, on_scorer_error: 'fail' });
  await worker.row(failed.body.error.request_id);

  const refused = async (query = '') =>
    (await worker.get(`/analytics/summary${query}`)).body.refused;
  await expect.poll(refused).toEqual([
    { key: 'app', route: '/rerank', code: 'invalid_request', requests: 30 },
    { key: null, route: '/rerank', code: 'unauthorized', requests: 3 },
    { key: 'app', route: 'unknown', code: 'not_found', requests: 2 },
    { key: 'app', route: '/feedback', code: 'invalid_json', requests: 1 },
  ]);
  expect(await refused('?key=app')).toHaveLength(3);
  expect(await refused('?until=2020-01-01')).toEqual([]);

  await worker.runCron(new Date(Date.now() + 91 * 86_400_000));
  expect(await refused()).toEqual([]);
});

test('a burst of refusals is counted whole, with no later request to prompt the write', async () => {
  const worker = await start();
  const counted = async () => (await worker.sql('select sum(requests) as n from refusals'))[0].n;
  for (const total of [20, 40]) {
    await Promise.all(range(20).map(() => worker.rerank({})));
    await expect.poll(counted).toBe(total);
  }
});

test('counts that D1 refuses are written once it is back', async () => {
  const worker = await start();
  await worker.sql('alter table refusals rename to away');
  await worker.rerank({});
  await expect.poll(() => worker.output.join()).toContain('refusals_write_failed');
  await worker.sql('alter table away rename to refusals');
  await worker.rerank({});
  expect((await worker.get('/analytics/summary')).body.refused).toMatchObject([{ requests: 2 }]);
});

test('a degraded request counts against the scorer that failed, with or without a fallback', async () => {
  const SCORERS = { a: triton('/down'), b: triton('/down', { fallback: 'good' }), good: triton() };
  const worker = await start({ SCORERS });
  for (const scorer of Object.keys(SCORERS))
    await worker.row((await worker.rerank({ ...request, scorer })).body.id);
  const { rows } = (await worker.get('/analytics/summary?by=scorer')).body;
  expect(Object.fromEntries(rows.map((row) => [row.value, row.degraded_share]))).toEqual({
    a: 1,
    b: 1,
    good: 0,
  });
});

test('/ready reports every scorer, fallback and replica, and fails only for the default', async () => {
  const url = [gpu.url, `${gpu.url}/down`];
  const worker = await start({
    SCORERS: { main: { kind: 'triton', url, fallback: 'spare' }, spare: triton('/down') },
  });
  expect(await worker.get('/ready', CLIENT_KEY)).toMatchObject({
    status: 200,
    body: {
      scorers: [
        { name: 'main', ready: true, fallback: 'spare', replicas: [true, false] },
        { name: 'spare', ready: false, problem: expect.any(String) },
      ],
      warnings: [{ code: 'scorer_down' }, { code: 'replica_down' }],
    },
  });
  gpu.handler = (call) =>
    call.path.startsWith('/down') ? failWith(403, 'no') : failWith(404, 'no');
  expect(await worker.get('/ready', CLIENT_KEY)).toMatchObject({
    status: 503,
    body: { error: { code: 'unavailable' }, scorers: [{ ready: false }, { ready: false }] },
  });
});

test.each(['/rerank', '/v1/chat/completions'])(
  'on %s, chats that open alike are spread over the replicas by user, who is not sent there',
  async (path) => {
    const worker = await start({
      SCORERS: { gpu: { kind: 'triton', url: [`${gpu.url}/a`, `${gpu.url}/b`] } },
      GENERATORS: { llm: { url: llm.url, model: 'm' } },
    });
    const messages = [{ role: 'user', content: puzzle(1).question }];
    const body =
      path === '/rerank'
        ? { messages, candidates: request.candidates }
        : { messages, model: 'llm', stepvote: { scoring: 'full' } };
    for (const id of range(30))
      await worker.send('POST', path, { ...body, user: `person-${id}` }, CLIENT_KEY);
    expect(new Set(gpu.calls.map((call) => call.path.slice(0, 2)))).toEqual(new Set(['/a', '/b']));
    expect(JSON.stringify(gpu.calls)).not.toContain('person-');
  },
);

test('a log that is down says so, as do the rows that wait for it', async () => {
  const worker = await start();
  expect((await worker.get('/analytics/log')).body).toEqual({ readable: true, queued: 0 });
  await worker.sql('alter table requests rename to away');
  await worker.rerank(request);
  await expect
    .poll(async () => (await worker.get('/analytics/log')).body)
    .toEqual({ readable: false, queued: 1 });
  expect(await worker.get('/requests')).toMatchObject({
    status: 503,
    body: { error: { code: 'unavailable', message: expect.stringContaining('D1') } },
  });
});

test('traceparent reaches scorers and generators, and a malformed one goes nowhere', async () => {
  const worker = await start({ GENERATORS: { llm: { url: llm.url, model: 'm' } } });
  const trace = { traceparent: `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`, tracestate: 'v=1' };
  const post = (path, body, headers) =>
    worker.send('POST', path, body, '', {
      headers: { authorization: `Bearer ${CLIENT_KEY}`, ...headers },
    });

  await post('/rerank', request, { traceparent: 'hush' });
  expect(gpu.calls.pop().headers).not.toHaveProperty('traceparent');
  await post('/rerank', request, trace);
  gpu.handler = checker;
  const messages = [{ role: 'user', content: puzzle(1).question }];
  await post(
    '/v1/chat/completions',
    { model: 'llm', messages, stepvote: { scoring: 'full' } },
    trace,
  );
  expect([gpu.calls.length > 1, llm.calls.length > 0]).toEqual([true, true]);
  for (const { headers } of [...gpu.calls, ...llm.calls]) expect(headers).toMatchObject(trace);
  await expect.poll(() => worker.output.join()).toContain(`"trace_id":"${'a'.repeat(32)}"`);
});

test('two admin keys overlap, and neither the list nor a short part of one key opens anything', async () => {
  const worker = await start({ ADMIN_KEY: `next-admin-key, ${ADMIN_KEY}` });
  const statusWith = async (key) => (await worker.get('/experiments', key)).status;
  expect(
    await Promise.all([ADMIN_KEY, 'next-admin-key', `next-admin-key,${ADMIN_KEY}`].map(statusWith)),
  ).toEqual([200, 200, 401]);

  const withComma = await start({ ADMIN_KEY: 'a-long-old-key,x' });
  expect((await withComma.get('/experiments', 'x')).body.error).toMatchObject({
    code: 'misconfigured',
    message: expect.stringContaining('ADMIN_KEY'),
  });
});

test("a user's export has all of their requests, text and feedback, in pages, and nobody else's", async () => {
  const worker = await start();
  const ask = async (user, question, store) =>
    (await worker.rerank({ question, user, store, candidates: [scored(1, 0.5)] })).body.id;
  const ids = [await ask('ada', 'Short?', false)];
  for (const turn of range(7))
    ids.push(await ask('ada', `${turn} ${'long '.repeat(140_000)}`, true));
  await ask('bo', 'Private?', true);
  await worker.send('POST', '/feedback', { id: ids[1], gold: 1, reward: 0.5 });

  const exportOf = (body, key?) => worker.send('POST', '/users/export', body, key);
  const first = (await exportOf({ user: 'ada' })).body;
  const second = (await exportOf({ user: 'ada', after: first.next })).body;
  expect([...first.requests, ...second.requests].map(({ id }) => id)).toEqual(ids);
  expect(second.next).toBeNull();
  expect(first.requests.slice(0, 2)).toMatchObject([
    { text: null, candidates: [{ step_scores: [0.5, 1] }] },
    { gold: '1', reward: 0.5, text: { question: expect.stringMatching(/^0 long/) } },
  ]);
  expect((await exportOf({ user: 'nobody' })).body.requests).toEqual([]);
  expect((await exportOf({ user: 'ada' }, CLIENT_KEY)).status).toBe(403);
});
