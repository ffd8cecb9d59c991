/**
 * The Worker's own time on a pool file with scores, logging on, beside a bare Hono echo.
 * Usage: npx tsx scripts/bench-worker.ts FILE
 */
import { build } from 'esbuild';
import { Miniflare } from 'miniflare';
import { setTimeout as sleep } from 'node:timers/promises';
import { table } from '../src/cli/terminal';
import { requestOf } from '../src/evaluation/records';
import { inBatches, mean, quantile, range } from '../src/lib/numbers';
import { validate } from '../src/lib/validation';
import { RerankRequest, type CandidateObject } from '../src/ranking/request';
import { benchWorker, post, rankInProcess, readPools, time } from './support';

const ECHO = `import { Hono } from 'hono';
export default new Hono().post('/rerank', async (c) => c.json(await c.req.json()));`;

const rows = await readPools(process.argv[2]);
const requests = rows.map(({ record }) => requestOf(record));
const { outputFiles } = await build({
  stdin: { contents: ECHO, resolveDir: '.' },
  bundle: true,
  format: 'esm',
  write: false,
});
const echo = new Miniflare({
  modules: true,
  script: outputFiles[0]!.text,
  cf: false,
  compatibilityDate: '2026-04-26',
});
const [worker, fitted] = [await benchWorker(), await benchWorker()];

/** workerd's own port, since a deployed Worker has no local server in front of it. */
const urlOf = async (runtime: Miniflare) => `${(await runtime.ready).origin}/rerank`;
const urls = {
  echo: await urlOf(echo),
  worker: await urlOf(worker.miniflare),
  fitted: await urlOf(fitted.miniflare),
};

for (const { record, right } of rows) {
  const { id, winner } = await fitted.client.rerank(requestOf(record));
  await fitted.client.feedback(
    record.gold ? { id, gold: record.gold } : { id, reward: Number(right[winner]) },
  );
}
const fitting = await time(() => fitted.client.call('POST', '/fits', {}));

async function timed(url: string, bodies: string[]): Promise<number[]> {
  const times = [];
  for (const body of bodies) {
    times.push(
      await time(async () => {
        const reply = await post(url, body);
        if (reply.status !== 200) throw new Error(reply.body);
      }),
    );
  }
  return times;
}

/** The sides take turns every few requests, so that a busy moment hits them all. The first pass is a warm-up. */
async function sideBySide(...sides: [url: string, bodies: string[]][]): Promise<number[][]> {
  const times = sides.map((): number[] => []);
  for (const pass of range(6)) {
    for (const turn of inBatches(range(sides[0]![1].length), 30)) {
      for (const [side, [url, bodies]] of sides.entries()) {
        const measured = await timed(
          url,
          turn.map((index) => bodies[index]!),
        );
        if (pass > 0) times[side]!.push(...measured);
        // Or its last rows would be written during the next side's turn.
        await sleep(80);
      }
    }
  }
  return times;
}

const bodiesOf = (all: RerankRequest[]) => all.map((request) => JSON.stringify(request));
const figures = (name: string, times: number[]) => [
  name,
  ...[quantile(times, 0.5), mean(times), quantile(times, 0.95)].map((ms) => ms.toFixed(2)),
];
const ratio = (a: number[], b: number[]) => (quantile(a, 0.5) / quantile(b, 0.5)).toFixed(2);

const [bare, ours, withFit, fronted] = await sideBySide(
  [urls.echo, bodiesOf(requests)],
  [urls.worker, bodiesOf(requests)],
  [urls.fitted, bodiesOf(requests)],
  [`${worker.url}/rerank`, bodiesOf(requests)],
);

// workerd's clock has no resolution to speak of, so the same code is timed in Node.
const ranking = [];
for (const request of [...requests, ...requests]) {
  ranking.push(await time(() => rankInProcess(validate(RerankRequest, request))));
}

const some = requests.slice(0, 30);
const tenTimesThe = {
  // From other questions, so that they bring other answers.
  candidates: some.map((request, at) => ({
    ...request,
    candidates: requests.slice(at, at + 10).flatMap(({ candidates }) => candidates),
  })),
  text: some.map((request) => ({
    ...request,
    candidates: (request.candidates as CandidateObject[]).map(({ steps, text, ...rest }) => ({
      ...rest,
      ...(steps
        ? { steps: steps.map((step) => `${step}\n`.repeat(10)) }
        : { text: `${text!}\n\n`.repeat(10) }),
    })),
  })),
};
const [once, wider, longer] = await sideBySide(
  ...[some, tenTimesThe.candidates, tenTimesThe.text].map((all): [string, string[]] => [
    urls.worker,
    bodiesOf(all),
  ]),
);

console.log(
  table([
    ['Milliseconds', 'Median', 'Mean', 'p95'],
    figures('Bare Hono echo', bare!),
    figures('Worker', ours!),
    figures('Worker with a fit', withFit!),
    figures('Worker behind the local server', fronted!),
    figures('Ranking alone, first pass', ranking.slice(0, requests.length)),
    figures('Ranking alone, second pass', ranking.slice(requests.length)),
  ]),
);
console.log(
  `\nWorker ÷ echo: ${ratio(ours!, bare!)}. With a fit ÷ without: ${ratio(withFit!, ours!)}.`,
);
console.log(`The fit on ${rows.length} requests took ${fitting.toFixed(0)} ms.`);
console.log(
  `Ten times the candidates: ${ratio(wider!, once!)}. Ten times the text: ${ratio(longer!, once!)}.`,
);
await Promise.all([worker.stop(), fitted.stop(), echo.dispose()]);
