/**
 * The CPU time of an isolate's first request, against its median. Linux only.
 * Usage: npx tsx scripts/bench-cold.ts FILE
 *
 * One workerd holds several isolates of the Worker. The first warms what they share, such as D1.
 */
import { Miniflare } from 'miniflare';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { newSecret } from '../src/cli/local/secrets';
import { migrate, sqlWorker } from '../src/cli/local/sql';
import { wranglerOptions } from '../src/cli/local/wrangler-config';
import { packaged } from '../src/cli/paths';
import { table } from '../src/cli/terminal';
import { requestOf } from '../src/evaluation/records';
import { quantile, range } from '../src/lib/numbers';
import { KEY, post, readPools } from './support';

const ISOLATES = 9;
const REQUESTS = 30;
/** Long enough for a request's row to be written. */
const SETTLE_MS = 120;

const bodies = (await readPools(process.argv[2])).map(({ record }) =>
  JSON.stringify(requestOf(record)),
);
const { assets, queueConsumers, ...options } = wranglerOptions();
const { compatibilityDate, d1Databases } = options;
const sql = sqlWorker();
const miniflare = new Miniflare({
  cf: false,
  handleStructuredLogs: () => undefined,
  workers: [
    ...range(1 + ISOLATES).map((index) => ({
      ...options,
      name: `isolate-${index}`,
      modules: [{ type: 'ESModule' as const, path: packaged('dist/worker/worker.js') }],
      bindings: { ADMIN_KEY: KEY, LOG_SECRET: newSecret() },
      unsafeDirectSockets: [{ port: 0 }],
    })),
    { ...sql.options, compatibilityDate, d1Databases },
  ],
});
await migrate(sql.connect(miniflare));

const pid = execFileSync('pgrep', ['-P', String(process.pid), 'workerd'], { encoding: 'utf8' });
const threads = `/proc/${pid.trim()}/task`;
const cpuMs = () =>
  readdirSync(threads).reduce(
    (ms, thread) => ms + parseInt(readFileSync(`${threads}/${thread}/schedstat`, 'utf8')) / 1e6,
    0,
  );

type Cost = Record<'reply' | 'logged', number>;
const [first, later]: [Cost[], Cost[]] = [[], []];
for (const isolate of range(1 + ISOLATES)) {
  const { origin } = await miniflare.unsafeGetDirectURL(`isolate-${isolate}`);
  for (const at of range(REQUESTS)) {
    const before = cpuMs();
    const { status, body } = await post(
      `${origin}/rerank`,
      bodies[(isolate * REQUESTS + at) % bodies.length]!,
    );
    if (status !== 200) throw new Error(body);
    // The kernel adds up a thread's time when it stops running.
    await sleep(10);
    const reply = cpuMs() - before;
    await sleep(SETTLE_MS);
    if (isolate > 0) (at === 0 ? first : later).push({ reply, logged: cpuMs() - before });
  }
}
await miniflare.dispose();

const row = (name: string, until: keyof Cost) => {
  const [cold, warm] = [first, later].map((costs) =>
    quantile(
      costs.map((cost) => cost[until]),
      0.5,
    ),
  );
  return [name, ...[cold!, warm!, cold! / warm!].map((figure) => figure.toFixed(1))];
};
console.log(
  table([
    ['Median CPU ms', 'First request', 'Later ones', 'Ratio'],
    row('Until the reply', 'reply'),
    row("With its row, and local D1's own work", 'logged'),
  ]),
);
