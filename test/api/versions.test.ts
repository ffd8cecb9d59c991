/** Another model behind a scorer's name. The tests share one log, and run in order. */
import pLimit from 'p-limit';
import { afterAll, expect, test } from 'vitest';
import { range } from '../../src/lib/numbers';
import { seeded } from '../../src/lib/random';
import { createScorers, ScorersConfig } from '../../src/scorers';
import { versionOf } from '../../src/scorers/version';
import { simulatedPool } from '../support/graded';
import { says } from '../support/ranking';
import { fakeUpstream, healthyTriton } from '../support/upstream';
import { testWorker } from '../support/worker';

let version = 'first-weights';
const gpu = await fakeUpstream(async (call) => {
  const reply: any = await healthyTriton(call);
  const data = reply.outputs?.[0].data;
  if (data) data[0] = JSON.stringify({ ...JSON.parse(data[0]), version });
  return reply;
});
const worker = await testWorker({ SCORERS: { gpu: { kind: 'triton', url: gpu.url } } });
afterAll(() => Promise.all([worker.stop(), gpu.stop()]));

const random = seeded(3);
let asked = 0;
async function ask(more = {}) {
  const candidates = simulatedPool(random).map(({ answer, score }) => says(answer, score));
  return (await worker.rerank({ question: `Q${asked++}?`, candidates, ...more })).body;
}
const label = (count, more = {}) =>
  pLimit(8).map(range(count), async () =>
    worker.send('POST', '/feedback', { id: (await ask(more)).id, gold: 0 }),
  );
const fit = async (body = {}) => (await worker.send('POST', '/fits', body)).body;
const readyWarnings = async () =>
  (await worker.get('/ready')).body.warnings.map(({ code }) => code);

test('a fit has the version of its rows, and keeps the lazy ones that made no call', async () => {
  await label(120);
  await label(120, { scoring: 'lazy', domain: 'lazy' });
  const versions = await worker.sql('select distinct scorer_version from outcomes order by 1');
  expect(versions).toEqual([{ scorer_version: null }, { scorer_version: expect.any(String) }]);
  expect(await fit({ domain: 'lazy', dry_run: true })).toMatchObject({
    labels: 120,
    ...versions[1],
  });
  await fit();
  expect([(await ask()).confidence, await readyWarnings()]).toEqual([expect.any(Number), []]);
});

test('it lapses with the model, before any request and without failing one', async () => {
  version = 'second-weights';
  expect(await readyWarnings()).toEqual(['fit_lapsed']);
  const { confidence, strategy, warnings } = await ask({ aggregator: 'fitted', scoring: 'lazy' });
  expect([confidence, strategy]).toMatchObject([null, { aggregator: 'wmv', scoring: 'full' }]);
  expect(warnings).toContainEqual({
    code: 'no_confidence',
    message: expect.stringContaining('another version'),
  });
});

test('replay and the next fit keep the two apart', async () => {
  await label(40);
  expect((await fit()).error.message).toMatch(/has 40, .*240 other version/);
  await label(70);
  const { scorers } = (await worker.get('/analytics/replay')).body;
  expect(scorers.map(({ scorer, requests }) => [scorer, requests])).toEqual([
    ['gpu', 120],
    ['gpu', 110],
  ]);
  expect(await fit()).toMatchObject({ labels: 110, scorer_version: scorers[1].scorer_version });
  expect([(await ask()).confidence, await readyWarnings()]).toEqual([expect.any(Number), []]);
});

test('of the configuration, only what bears on the scores changes a version', () => {
  const versionWith = (config, model?) =>
    versionOf(createScorers(ScorersConfig.parse({ one: config }))[0], [{ scores: [1], model }]);
  const vllm = { kind: 'vllm', url: 'https://a.invalid', model: 'prm' };
  const judge = { ...vllm, kind: 'generative' };
  const running = { token: 'new', timeout_ms: 5, max_calls: 9, b: 0.3 };
  const replicas = { url: ['https://b.invalid', 'https://c.invalid'] };
  // Fits are stored under this, so it must not change with a release.
  expect(versionWith(vllm)).toMatchInlineSnapshot(`"prQSeKAUBw"`);
  expect(versionWith({ ...running, ...vllm, ...replicas })).toBe(versionWith(vllm));
  expect(versionWith({ kind: 'triton', ...replicas }, 'w')).toBe(
    versionWith({ kind: 'triton', url: vllm.url }, 'w'),
  );

  const changes = [
    {},
    { model: 'other' },
    { version: 2 },
    { samples: 2 },
    { url: 'https://b.invalid' },
  ];
  expect(new Set(changes.map((change) => versionWith({ ...judge, ...change }))).size).toBe(5);
});
