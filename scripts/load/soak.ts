/** 20,000 requests at 64 connections to the real local scorer, which is killed and started again on the way. Then an overload. */
import { setTimeout as sleep } from 'node:timers/promises';
import example from '../../examples/pencils.json';
import { startBackend } from '../../src/cli/local/backend';
import { table } from '../../src/cli/terminal';
import type { RerankReply } from '../../src/client';
import { quantile, range } from '../../src/lib/numbers';
import { benchWorker, KEY, post, time } from '../support';
import { watchHeap } from './heap';

const [REQUESTS, CONNECTIONS, MOST_MS] = [20_000, 64, 900_000];

const [BURST, BURST_DEADLINE_MS] = [600, 5_000];

export async function soak(): Promise<boolean> {
  let backend = await startBackend('serve', KEY, { model: 'starter' });
  const { url } = backend;
  const worker = await benchWorker({
    variables: { SCORERS: JSON.stringify({ starter: { kind: 'triton', url, token: KEY } }) },
    inspect: true,
  });
  const heap = await watchHeap(worker);
  const [ids, times, heaps] = [[] as string[], [] as number[], [] as number[]];
  const outcomes = new Map<string, number>();
  const deadline = Date.now() + MOST_MS;
  let sent = 0;
  let pause: Promise<unknown> | undefined;

  async function restartScorer(): Promise<void> {
    const port = Number(new URL(url).port);
    backend = await startBackend('serve', KEY, { model: 'starter', port });
    // Long enough for the breaker to try it again.
    await sleep(5_000);
  }

  async function connection(): Promise<void> {
    while (sent < REQUESTS && Date.now() < deadline) {
      const index = sent++;
      if (index === REQUESTS * 0.3) backend.kill();
      // The rest would be over before a model had loaded.
      if (index === REQUESTS * 0.6) pause = restartScorer();
      await pause;
      if (index % 2_000 === 1_999) heaps.push(await heap.total());
      const phase =
        index < REQUESTS * 0.3 ? 'Before' : index < REQUESTS * 0.6 ? 'Scorer down' : 'After';
      times.push(await time(() => send(phase, example)));
    }
  }

  async function send(phase: string, request: object): Promise<void> {
    const { status, body } = await post(`${worker.url}/rerank`, JSON.stringify(request));
    const { id, degraded } = JSON.parse(body) as RerankReply;
    const outcome = `${phase}: ${status}, ${degraded?.message ?? 'scored'}`;
    outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);
    ids.push(id);
  }

  await Promise.all(range(CONNECTIONS).map(connection));

  // The run above repeats one request, which the scorer's cache makes cheap. These are all new to it.
  const burst = await Promise.all(
    range(BURST).map((index) => {
      const question = `${index}. ${example.question}`;
      return time(() => send('Overload', { ...example, question, timeout_ms: BURST_DEADLINE_MS }));
    }),
  );
  await sleep(2_000);
  const { results } = (await worker.sql(['select id from requests order by id']))[0]!;
  const oneRowEach = results.map(({ id }) => id).join() === ids.sort().join();
  heap.close();
  await Promise.all([worker.stop(), backend.stop()]);

  const ms = (values: number[], share: number) => `${quantile(values, share).toFixed(0)} ms`;
  console.log(table([...outcomes].map(([outcome, count]) => [outcome, String(count)])));
  console.log(`${ids.length} replies, ${results.length} rows, one each: ${String(oneRowEach)}.`);
  console.log(`Latency: median ${ms(times, 0.5)}, p99 ${ms(times, 0.99)}.`);
  console.log(`Slowest of ${BURST} at once, with ${BURST_DEADLINE_MS} ms each: ${ms(burst, 1)}.`);
  console.log(`Heap every 2,000 requests, garbage included, in MB: ${heaps.join(', ')}.`);
  return oneRowEach && ids.length === REQUESTS + BURST;
}
