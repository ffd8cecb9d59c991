/**
 * How long live requests wait while replay or a fit runs in their isolate.
 * Usage: npx tsx scripts/bench-waits.ts FILE [LABELS]
 */
import pLimit from 'p-limit';
import { table } from '../src/cli/terminal';
import { requestOf } from '../src/evaluation/records';
import { quantile, range } from '../src/lib/numbers';
import { benchWorker, post, readPools, time } from './support';

const RUNS = 3;

const rows = await readPools(process.argv[2]);
const labels = Number(process.argv[3] ?? 2_000);
const worker = await benchWorker();
const { client } = worker;

// Each question is its own, and every other request goes without feedback.
await pLimit(16).map(range(2 * labels), async (index) => {
  const { record } = rows[Math.floor(index / 2) % rows.length]!;
  const { id } = await client.rerank({
    ...requestOf(record),
    question: `${index}. ${record.question!}`,
  });
  if (index % 2) await client.feedback({ id, gold: record.gold });
});

const live = JSON.stringify(requestOf(rows[0]!.record));
const jobs: Record<string, () => Promise<unknown>> = {
  Nothing: () => new Promise((resolve) => setTimeout(resolve, 1_000)),
  Replay: () => client.call('GET', `/analytics/replay?limit=${labels}`),
  'A fit': () => client.call('POST', '/fits', { dry_run: true }),
};
const results = [];
for (const [name, job] of Object.entries(jobs)) {
  const [waits, alone]: [number[], number[]] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    const state = { running: true };
    const done = job().finally(() => (state.running = false));
    while (state.running) waits.push(await time(() => post(`${worker.url}/rerank`, live)));
    await done;
    alone.push(await time(job));
  }
  const figures = [...[0.5, 0.99, 1].map((share) => quantile(waits, share)), quantile(alone, 0.5)];
  results.push([name, String(waits.length), ...figures.map((ms) => ms.toFixed(0))]);
}
await worker.stop();
console.log(
  table([['Beside', 'Live requests', 'Median, ms', 'p99', 'Slowest', 'The job alone'], ...results]),
);
