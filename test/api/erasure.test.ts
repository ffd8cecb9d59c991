import { afterAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { workspace } from '../support/cli';
import { says, scored } from '../support/ranking';
import { fakeUpstream, healthyTriton } from '../support/upstream';
import { testWorker } from '../support/worker';

const gpu = await fakeUpstream(healthyTriton);
beforeEach(() => gpu.reset());
afterAll(() => gpu.stop());

async function start(variables = {}, setup = {}) {
  const SCORERS = { gpu: { kind: 'triton', url: gpu.url } };
  const worker = await testWorker({ SCORERS, ...variables }, setup);
  const ask = async (user, candidates: unknown[] = [scored(1, 0.5)]) =>
    (await worker.rerank({ question: `Asked by ${user}?`, user, store: true, candidates })).body.id;
  return {
    ...worker,
    ask,
    log: async (user) => worker.row(await ask(user)),
    erase: (user) => worker.send('POST', '/users/erase', { user }),
    rate: (id, gold) => worker.send('POST', '/feedback', { id, gold }),
    counts: async () =>
      (
        await worker.sql(`select (select count(*) from requests) as requests, (select count(*) from step_scores) as scores,
        (select count(*) from texts) as texts, (select count(*) from units) as units`)
      )[0],
  };
}

async function startInExperiment() {
  const worker = await start();
  onTestFinished(() => worker.stop());
  await worker.send('PUT', '/experiments/live', {
    status: 'running',
    arms: [{ name: 'a' }, { name: 'b', strategy: { aggregator: 'bon' } }],
  });
  return worker;
}

const ONE_OF_EACH = { requests: 1, scores: 1, texts: 1, units: 1 };

test("erasing a user leaves nothing of theirs, and everyone else's", async () => {
  const worker = await startInExperiment();
  const [gone, , kept] = [
    await worker.log('gone'),
    await worker.log('gone'),
    await worker.log('kept'),
  ];
  expect((await worker.erase('gone')).body).toEqual({ deleted: 2, done: true });
  expect(await worker.counts()).toEqual(ONE_OF_EACH);
  expect(await worker.row(kept.id)).toEqual(kept);
  expect((await worker.rate(gone.id, 1)).status).toBe(404);
});

test('a request that was still being scored stays out, and one made afterwards is logged', async () => {
  const worker = await startInExperiment();
  gpu.handler = async (call, response) => {
    expect((await worker.erase('gone')).body).toEqual({ deleted: 0, done: true });
    return healthyTriton(call, response);
  };
  const during = await worker.ask('gone', [says(1)]);
  expect((await worker.get(`/requests/${during}`)).status).toBe(404);
  await worker.log('gone');
  expect(await worker.counts()).toEqual(ONE_OF_EACH);
  expect((await worker.get('/analytics/summary')).body.total.requests).toBe(1);
});

test('rows and feedback that were waiting in the queue stay out', async () => {
  const worker = await startInExperiment();
  await worker.sql(
    "create trigger down before insert on requests begin select raise(abort, 'down'); end",
  );
  const [gone, kept] = [await worker.ask('gone'), await worker.ask('kept')];
  expect((await worker.rate(gone, 1)).body.status).toBe('queued');
  await expect.poll(() => worker.output.join()).toContain('queue_write_failed');
  expect((await worker.erase('gone')).body.done).toBe(true);
  await worker.sql('drop trigger down');

  await worker.row(kept);
  await expect.poll(() => worker.output.join()).toContain('feedback_not_found');
  expect(await worker.counts()).toEqual(ONE_OF_EACH);
});

test('a changed LOG_SECRET is reported, and neither misgrades nor claims to have erased', async () => {
  const home = workspace();
  onTestFinished(() => home.remove());
  const under = async (LOG_SECRET, work) => {
    const worker = await start({ LOG_SECRET }, { stateDir: home.cwd });
    return work(worker).finally(() => worker.stop());
  };
  const warnings = async (worker) => (await worker.get('/ready')).body.warnings;

  const { id } = await under('the-first-log-secret', async (worker) => {
    const row = await worker.log('someone');
    expect(await warnings(worker)).toEqual([]);
    return row;
  });
  await under('the-second-log-secret', async (worker) => {
    expect(await warnings(worker)).toMatchObject([{ code: 'log_secret_changed' }]);
    await worker.runCron();
    await expect.poll(() => worker.output.join()).toContain('log_secret_changed');
    expect((await worker.rate(id, 1)).body).toMatchObject({
      correct: null,
      reason: expect.stringContaining('LOG_SECRET'),
    });
    expect(await worker.erase('someone')).toMatchObject({
      status: 409,
      body: { error: { message: expect.stringContaining('LOG_SECRET') } },
    });
    expect((await worker.rate((await worker.log(undefined)).id, 1)).body.correct).toBe(true);
  });
  await under('the-first-log-secret', async (worker) => {
    expect((await worker.rate(id, 1)).body.correct).toBe(true);
    expect((await worker.erase('someone')).body).toEqual({ deleted: 1, done: true });
  });
});
