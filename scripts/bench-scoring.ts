/**
 * `/rerank` on real Triton against the papers' loop, on seeded rows of pool files. Linux only.
 * Usage: npx tsx scripts/bench-scoring.ts ROWS FILE...
 *
 * Both run SmolLM2-135M in VersaPRM's format, with the same matrix library, and take turns.
 */
import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import { startBackend } from '../src/cli/local/backend';
import { preparePython, spawnPython } from '../src/cli/local/python';
import { newSecret } from '../src/cli/local/secrets';
import { table } from '../src/cli/terminal';
import { Stepvote } from '../src/client';
import { seeded, shuffled } from '../src/lib/random';
import { contendersOf } from '../src/ranking/scores';
import { benchWorker, readPools, time } from './support';

const [rowsEach, ...files] = process.argv.slice(2);
await preparePython('triton');
const { url, token, ...backend } = await startBackend('triton', newSecret(), {
  model: 'starter',
  format: 'versaprm',
});
const SCORERS = JSON.stringify({ prm: { kind: 'triton', url, token, timeout_ms: 280_000 } });
// A key each, since a key's prefix cache would serve one way of scoring from the other's work.
const keys = { lazy: newSecret(), full: newSecret() };
const API_KEYS = `lazy:${keys.lazy},full:${keys.full}`;
const worker = await benchWorker({ variables: { SCORERS, API_KEYS } });
const loop = spawnPython(['-m', 'scripts.baseline_model'], ['pipe', 'pipe', 'inherit']);
const loopSeconds = createInterface(loop.stdout!)[Symbol.asyncIterator]();

async function loopMs(question: string, candidates: string[][]): Promise<number> {
  loop.stdin!.write(`${JSON.stringify({ question, candidates })}\n`);
  return Number((await loopSeconds.next()).value) * 1000;
}

await loopMs('Warm up.', [['Done.']]);
const report = [
  ['Pools', 'Loop, s', 'full, s', 'lazy, s', 'Loop ÷ full', 'Loop ÷ lazy', 'Changed'],
];
for (const file of files) {
  const rows = shuffled(await readPools(file), seeded(0)).slice(0, Number(rowsEach));
  const total = { loop: 0, full: 0, lazy: 0, changed: 0 };
  for (const { record, pool } of rows) {
    const { question, options } = record;
    const candidates = pool.candidates.map(({ text, complete }) => ({
      text,
      finish_reason: complete ? 'stop' : 'length',
    }));
    const answers = new Set<string | null>();
    for (const scoring of ['lazy', 'full'] as const) {
      const client = new Stepvote({ url: worker.url, key: keys[scoring] });
      const request = { question, options, candidates, scoring, on_scorer_error: 'fail' as const };
      total[scoring] += await time(async () => answers.add((await client.rerank(request)).answer));
    }
    total.changed += answers.size - 1;
    const scored = contendersOf(pool).map((index) => pool.candidates[index]!.steps);
    total.loop += await loopMs(pool.prompt.question, scored);
  }
  const { full, lazy, changed } = total;
  const figures = [
    total.loop / 1000,
    full / 1000,
    lazy / 1000,
    total.loop / full,
    total.loop / lazy,
  ];
  report.push([basename(file), ...figures.map((figure) => figure.toFixed(1)), String(changed)]);
}
console.log(table(report));
loop.stdin!.end();
await Promise.all([worker.stop(), backend.stop()]);
