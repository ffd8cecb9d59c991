import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { post } from '../../scripts/support';
import { openFront } from '../../src/cli/local/front';
import { linkTo } from '../../src/cli/local/link';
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

test('a refused request releases its socket to workerd, whether or not its body was read', async () => {
  const worker = await testWorker();
  const toWorkerd = linkTo(await worker.miniflare.ready);
  const open = new Set();
  let opened = 0;
  const front = await openFront({
    port: 0,
    beforeReply: async () => undefined,
    link: (options) =>
      toWorkerd(options).once('socket', (socket) => {
        opened++;
        open.add(socket.once('close', () => open.delete(socket)));
      }),
  });
  onTestFinished(() => front.close(0).then(() => worker.stop()));

  const refusals = [
    [400, ADMIN_KEY, '{}'],
    [401, 'wrong', '{}'],
    [401, 'wrong', 'x'.repeat(1_000_000)],
    [413, ADMIN_KEY, 'x'.repeat(9_000_000)],
  ];
  for (const [status, key, body] of refusals) {
    const headers = { authorization: `Bearer ${key}` };
    const reply = await fetch(`${front.url}/rerank`, { method: 'POST', headers, body });
    await reply.text();
    expect(reply.status).toBe(status);
  }
  expect(opened).toBe(refusals.length);
  await expect.poll(() => open.size).toBe(0);
});
