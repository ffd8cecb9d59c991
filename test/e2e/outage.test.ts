/** D1 fails for real here: its tables are renamed away, and later back. */
import pLimit from 'p-limit';
import { afterAll, expect, test } from 'vitest';
import { range } from '../../src/lib/numbers';
import { scored } from '../support/ranking';
import { CLIENT_KEY, testWorker } from '../support/worker';

const worker = await testWorker();
afterAll(() => worker.stop());

const TABLES = ['requests', 'experiments', 'parts'];
const breakD1 = () =>
  Promise.all(TABLES.map((table) => worker.sql(`alter table ${table} rename to ${table}_away`)));
const mendD1 = () =>
  Promise.all(TABLES.map((table) => worker.sql(`alter table ${table}_away rename to ${table}`)));
const request = { question: 'Q?', candidates: [scored(1, 0.2), scored(2, 0.9)] };
const untilQueueDelivers = { timeout: 100_000, interval: 500 };

test('with D1 down for part of 5,000 requests, all are answered and each is exactly one row', async () => {
  const limit = pLimit(32);
  const send = (count) => limit.map(range(count), async () => (await worker.rerank(request)).body);
  const replies = await send(1500);
  const [during] = await Promise.all([send(2000), breakD1()]);
  const [after] = await Promise.all([send(1500), mendD1()]);
  replies.push(...during, ...after);

  expect(replies.filter(({ answer }) => answer === '2')).toHaveLength(5000);
  expect(worker.output.join()).toContain('log_write_failed');
  await expect
    .poll(() => worker.sql('select count(*) as n from requests'), untilQueueDelivers)
    .toEqual([{ n: 5000 }]);
  expect((await worker.sql('select id from requests order by id')).map(({ id }) => id)).toEqual(
    replies.map(({ id }) => id).sort(),
  );
  expect((await worker.get('/analytics/summary')).body.total.requests).toBe(5000);
}, 240_000);

test('text too large for one message, its feedback, and a missed experiment all arrive', async () => {
  await worker.send('PUT', '/experiments/missed', {
    status: 'running',
    arms: [{ name: 'a' }, { name: 'b', strategy: { aggregator: 'bon' } }],
  });
  await breakD1();
  const probe = async () => (await worker.rerank(request)).body;
  await expect.poll(probe, { interval: 1000 }).toMatchObject({
    answer: '2',
    experiment: null,
    warnings: [{ code: 'experiments_unavailable' }],
  });

  const question = 'é😀"\n'.repeat(80_000);
  const { id } = (await worker.rerank({ ...request, question, store: true })).body;
  expect((await worker.send('POST', '/feedback', { id, gold: 2 }, CLIENT_KEY)).body.status).toBe(
    'queued',
  );
  await expect
    .poll(() => worker.output.filter((line) => line.includes('log_write_failed')).join())
    .toContain(id);
  await mendD1();

  await expect
    .poll(async () => (await worker.get(`/requests/${id}`)).body.correct, untilQueueDelivers)
    .toBe(true);
  expect((await worker.row(id)).text.question === question).toBe(true);
  await expect
    .poll(
      async () => (await worker.get('/experiments/missed/results')).body.left_out.unavailable,
      untilQueueDelivers,
    )
    .toBe(2);
  await expect.poll(probe).toMatchObject({ experiment: { name: 'missed' } });
  expect(worker.output.join()).not.toMatch(/log_spill_failed|log_entry_lost/);
  expect(await worker.sql('select * from parts')).toEqual([]);
}, 240_000);
