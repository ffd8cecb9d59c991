import { expect, onTestFinished, test } from 'vitest';
import { scored } from '../support/ranking';
import { testWorker } from '../support/worker';

const inDays = (days) => new Date(Date.now() + days * 86_400_000);
const arms = [{ name: 'a' }, { name: 'b' }];

async function start(variables = {}) {
  const worker = await testWorker(variables);
  onTestFinished(() => worker.stop());
  return {
    ...worker,
    log: async (more = {}) =>
      worker.row(
        (
          await worker.rerank({
            question: 'Q?',
            store: true,
            candidates: [scored(1, 0.5)],
            ...more,
          })
        ).body.id,
      ),
    async counts() {
      const tables = ['requests', 'step_scores', 'texts', 'units'];
      return Object.values(
        (
          await worker.sql(
            `select ${tables.map((table) => `(select count(*) from ${table}) as ${table}`)}`,
          )
        )[0],
      );
    },
  };
}

test("rows go after the retention, but not a live experiment's outcomes, and totals stay", async () => {
  const worker = await start({ RETENTION_DAYS: 30 });
  await worker.log();
  await worker.send('PUT', '/experiments/live', { status: 'running', arms });
  await worker.log();
  await worker.runCron(inDays(29));
  expect(await worker.counts()).toEqual([2, 2, 2, 1]);
  await worker.runCron(inDays(31));
  expect(await worker.counts()).toEqual([1, 0, 0, 1]);
  await worker.send('PUT', '/experiments/live', { status: 'ended' });
  await worker.runCron(inDays(31));
  expect(await worker.counts()).toEqual([0, 0, 0, 0]);
  expect((await worker.get('/analytics/summary?since=2020-01-01')).body.total.requests).toBe(2);
  expect(
    (await worker.get('/experiments/live/results')).body.arms.map(({ units }) => units).sort(),
  ).toEqual([0, 1]);
});

test('a run is bounded, and the next goes on', async () => {
  const worker = await start();
  await worker.sql(
    "with recursive n(i) as (select 1 union all select i + 1 from n where i < 45000) insert into step_scores select printf('0%08d', i), '[]' from n",
  );
  await worker.runCron();
  expect(await worker.counts()).toEqual([
    0,
    expect.toSatisfy((left) => left > 0 && left < 45_000),
    0,
    0,
  ]);
  await worker.runCron();
  expect(await worker.counts()).toEqual([0, 0, 0, 0]);
});

test('near the cap, text goes before step scores or any outcome', async () => {
  const worker = await start({ LOG_CAPACITY_MB: 2 });
  for (let count = 0; count < 3; count++) await worker.log({ question: 'word '.repeat(150_000) });
  const { body } = await worker.get('/analytics/storage');
  expect(body).toMatchObject({
    capacity_bytes: 2e6,
    bytes: expect.toSatisfy((bytes) => bytes > 2e6),
    oldest: { texts: expect.any(Number) },
  });
  await worker.runCron(inDays(0.001));
  expect(await worker.counts()).toEqual([3, 3, 0, 0]);
  expect((await worker.get('/analytics/storage')).body.bytes).toBeLessThan(1e6);
});

test("erasing a user leaves nothing of theirs, and everyone else's", async () => {
  const worker = await start();
  await worker.send('PUT', '/experiments/live', { status: 'running', arms });
  const [, , kept] = [
    await worker.log({ user: 'gone' }),
    await worker.log({ user: 'gone' }),
    await worker.log({ user: 'kept' }),
  ];
  expect((await worker.send('POST', '/users/erase', { user: 'gone' })).body).toEqual({
    deleted: 2,
    done: true,
  });
  expect(await worker.counts()).toEqual([1, 1, 1, 1]);
  expect(await worker.row(kept.id)).toEqual(kept);
});
