import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { post } from '../../scripts/support';
import { Stepvote } from '../../src/client';
import { scored } from '../support/ranking';
import { fakeUpstream } from '../support/upstream';
import { ADMIN_KEY, testWorker } from '../support/worker';

const request = { question: 'Q?', candidates: [scored(1, 0.9)] };

test('the port opens only once the log has its tables', async () => {
  const placeholder = await fakeUpstream(() => undefined);
  await placeholder.stop();
  const starting = testWorker({}, { port: Number(new URL(placeholder.url).port) });
  onTestFinished(async () => (await starting).stop());

  const headers = { authorization: `Bearer ${ADMIN_KEY}` };
  const statuses = [];
  const status = () => fetch(`${placeholder.url}/requests`, { headers }).then((r) => r.status);
  await expect.poll(() => status().then((code) => statuses.push(code)), { interval: 1 }).toBe(1);
  expect(statuses).toEqual([200]);
});

test('a caller that was too busy to watch its idle connections is not reset', async () => {
  const worker = await testWorker();
  onTestFinished(() => worker.stop());
  const client = new Stepvote({ url: worker.url, key: ADMIN_KEY });
  const callAll = () =>
    Promise.all([
      worker.rerank(request).then(({ status }) => status),
      client.rerank(request).then(({ answer }) => answer),
      post(`${worker.url}/health`, '').then(({ status }) => status),
      worker.sql('select 1 as n'),
    ]);
  const expected = [200, '1', 405, [{ n: 1 }]];
  expect(await callAll()).toEqual(expected);

  // The connections go back to their pools. Then this process stalls past workerd's idle timeout.
  await sleep(100);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5_500);
  expect(await callAll()).toEqual(expected);
});
