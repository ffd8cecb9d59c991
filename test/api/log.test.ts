import { afterAll, expect, test } from 'vitest';
import { weigher } from '../../src/ranking/aggregators';
import { vote } from '../../src/ranking/vote';
import { says } from '../support/ranking';
import { failWith, fakeUpstream, healthyTriton } from '../support/upstream';
import { testWorker } from '../support/worker';

const gpu = await fakeUpstream(healthyTriton);
const worker = await testWorker({ SCORERS: { gpu: { kind: 'triton', url: gpu.url } } });
afterAll(() => Promise.all([worker.stop(), gpu.stop()]));

const request = { question: 'Q?', candidates: [says(1, 0.2), says(1, 0.3), says(2, 0.9), ''] };
const logged = async (body) => worker.row((await worker.rerank(body)).headers.get('x-request-id'));

test('a row holds enough to run any aggregator again', async () => {
  const row = await logged({ ...request, domain: 'law' });
  expect(row).toMatchObject({
    key: 'app',
    domain: 'law',
    scorer: 'gpu',
    reducer: 'min',
    aggregator: 'squared',
    winner: 2,
    scorer_tokens: 100,
    text: null,
  });
  expect(row.candidates[0]).toEqual({
    group: 0,
    complete: true,
    score: 0.2,
    step_scores: [0.2, 1],
  });
  expect(vote(row.candidates, weigher('majority')).order).toEqual(
    (await worker.rerank({ ...request, aggregator: 'majority' })).body.results.map(
      ({ index }) => index,
    ),
  );
});

test('no text is kept unless asked for, and equal answers cannot be linked across requests', async () => {
  const body = {
    question: 'Hush question',
    options: ['Hush one', 'Hush two'],
    user: 'hush@example.com',
    candidates: [{ id: 'hush-id', text: 'Hush step.\n\nThe answer is B.' }],
  };
  const [first, second] = [await logged(body), await logged(body)];
  for (const { name } of await worker.sql(
    "select name from sqlite_master where type = 'table' and name not like '\\_%' escape '\\'",
  )) {
    expect(JSON.stringify(await worker.sql(`select * from ${name}`))).not.toMatch(/hush/i);
  }
  expect(first.user).toBe(second.user);
  expect(
    new Set([
      ...first.answers.flat(),
      ...second.answers.flat(),
      ...first.options,
      ...second.options,
    ]).size,
  ).toBe(6);
});

test('store: true keeps the text as it was sent', async () => {
  const text = {
    question: "'); drop table requests; --\u0000\r\n😀",
    candidates: [{ id: 'a', steps: ['x'] }],
  };
  expect((await logged({ ...text, store: true })).text).toEqual(text);
});

test('more text than D1 can hold is refused by name, and just less is kept', async () => {
  const sized = (length) => ({
    question: 'é'.repeat(length),
    store: true,
    candidates: [{ text: 'a', score: 1 }],
  });
  expect(await worker.rerank(sized(1_000_000))).toMatchObject({
    status: 413,
    body: { error: { path: 'store' } },
  });
  expect((await logged(sized(980_000))).text.question).toHaveLength(980_000);
});

test('an entry that the queue delivers twice is one row, counted once', async () => {
  const { id } = await logged({ ...request, domain: 'twice' });
  const [row] = await worker.sql('select * from requests where id = ?', id);
  const lists = ['candidate_groups', 'candidate_scores', 'answers'].map((column) => [
    column,
    JSON.parse(row[column]),
  ]);
  const copy = (rowId) => ({ row: { ...row, ...Object.fromEntries(lists), id: rowId } });
  const queue = (await worker.miniflare.getQueueProducer('LOG_QUEUE')) as any;
  await queue.send({
    kind: 'entries',
    id: 'batch',
    part: 0,
    of: 1,
    text: JSON.stringify([copy(id), copy('new')]),
  });
  await worker.row('new');
  expect((await worker.get('/analytics/summary?domain=twice')).body.total.requests).toBe(2);
});

test('the largest request still fits in its row', async () => {
  const candidate = {
    steps: Array(512).fill('a'),
    step_scores: Array(512).fill(0.0000012345678912345),
  };
  expect(
    (await logged({ question: 'Q?', candidates: Array(256).fill(candidate) })).candidates,
  ).toHaveLength(256);
});

test('degraded and failed requests are logged, and invalid ones are not', async () => {
  gpu.handler = () => failWith(500, 'down');
  expect(await logged(request)).toMatchObject({
    degraded: 'scorer_failed',
    error: null,
    aggregator: 'majority',
    winner: 0,
  });
  expect(await logged({ ...request, on_scorer_error: 'fail' })).toMatchObject({
    error: 'scorer_failed',
    scorer: 'gpu',
    winner: null,
  });
  gpu.reset();
  const invalid = await worker.rerank({ ...request, scorer: 'other' });
  await logged(request);
  expect((await worker.get(`/requests/${invalid.body.error.request_id}`)).status).toBe(404);
});

test('while D1 is down, /rerank answers, /ready says so, and no text reaches the console', async () => {
  expect((await worker.get('/ready')).body).toEqual({
    status: 'ready',
    scorer: 'gpu',
    scorers: expect.any(Array),
    warnings: [],
  });
  await worker.sql('alter table requests rename to away');
  expect((await worker.rerank({ ...request, question: 'Hush?', store: true })).body.answer).toBe(
    '2',
  );
  expect(await worker.get('/ready')).toMatchObject({
    status: 503,
    body: { error: { message: expect.stringContaining('D1') } },
  });
  await expect.poll(() => worker.output.join()).toContain('no such table');
  expect(worker.output.join()).not.toMatch(/hush/i);
  await worker.sql('alter table away rename to requests');
});
