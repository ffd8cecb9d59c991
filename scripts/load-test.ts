/**
 * 20,000 requests at 64 connections through the built Worker to the real local scorer, which is
 * killed and started again on the way. Then an overload, and the largest request, in an isolate of its own.
 * Usage: npx tsx scripts/load-test.ts
 */
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import example from '../examples/pencils.json';
import { startBackend } from '../src/cli/local/backend';
import { table } from '../src/cli/terminal';
import type { RerankReply } from '../src/client';
import { range } from '../src/lib/numbers';
import { benchWorker, KEY, post, quantile, time } from './support';

const [REQUESTS, CONNECTIONS, MOST_MS] = [20_000, 64, 900_000];

const [BURST, BURST_DEADLINE_MS] = [600, 5_000];

let backend = await startBackend('serve', KEY, { model: 'starter' });
const { url } = backend;
const start = () =>
  benchWorker({
    variables: { SCORERS: JSON.stringify({ starter: { kind: 'triton', url, token: KEY } }) },
    inspect: true,
  });

/** The isolate's heap and buffers in MB, garbage included. */
async function heapOf({ miniflare }: Awaited<ReturnType<typeof start>>): Promise<number> {
  const socket = new WebSocket(`${(await miniflare.getInspectorURL()).origin}/core:user:`);
  await once(socket, 'open');
  socket.send(JSON.stringify({ id: 1, method: 'Runtime.getHeapUsage' }));
  const [message] = (await once(socket, 'message')) as [Buffer];
  socket.close();
  const { result } = JSON.parse(message.toString()) as {
    result: { totalSize: number; backingStorageSize: number };
  };
  return Math.round((result.totalSize + result.backingStorageSize) / 2 ** 20);
}

const worker = await start();
const [ids, times, heaps] = [[] as string[], [] as number[], [] as number[]];
const outcomes = new Map<string, number>();
const deadline = Date.now() + MOST_MS;
let sent = 0;
let pause: Promise<unknown> | undefined;

async function restartScorer(): Promise<void> {
  backend = await startBackend('serve', KEY, { model: 'starter', port: Number(new URL(url).port) });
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
    if (index % 2_000 === 1_999) heaps.push(await heapOf(worker));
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
  range(BURST).map(async (index) => {
    const request = {
      ...example,
      question: `${index}. ${example.question}`,
      timeout_ms: BURST_DEADLINE_MS,
    };
    return time(() => send('Overload', request));
  }),
);
await sleep(2_000);
const { results } = (await worker.sql(['select id from requests order by id']))[0]!;
const oneRowEach = results.map(({ id }) => id).join() === ids.sort().join();
await Promise.all([worker.stop(), backend.stop()]);
console.log(table([...outcomes].map(([outcome, count]) => [outcome, String(count)])));
console.log(
  `${ids.length} replies, ${results.length} rows, exactly one each: ${String(oneRowEach)}.`,
);
console.log(
  `Latency: median ${quantile(times, 0.5).toFixed(0)} ms, p99 ${quantile(times, 0.99).toFixed(0)} ms.`,
);
console.log(
  `Slowest of ${BURST} at once, with ${BURST_DEADLINE_MS} ms each: ${quantile(burst, 1).toFixed(0)} ms.`,
);
console.log(`Heap every 2,000 requests, in MB: ${heaps.join(', ')}.`);

// One character outside Latin-1 makes V8 keep a text at two bytes a character.
const step = (candidate: number, index: number) =>
  `Step ${index} of ${candidate} holds, as ${index} × 7 ≤ ${index * 7} shows.`.padEnd(53, '.');
const largest = JSON.stringify({
  question: 'Q?',
  candidates: range(256).map((candidate) => ({
    text: [
      ...range(511).map((index) => step(candidate, index)),
      `The answer is ${candidate}.`,
    ].join('\n\n'),
    step_scores: range(512).map(() => 0.5),
  })),
});
const fresh = await start();
const { status } = await post(`${fresh.url}/rerank`, largest);
console.log(
  `The largest request (${(Buffer.byteLength(largest) / 2 ** 20).toFixed(2)} MB): status ${status}, heap ${await heapOf(fresh)} MB.`,
);
await fresh.stop();
process.exitCode = oneRowEach && ids.length === REQUESTS + BURST && status === 200 ? 0 : 1;
