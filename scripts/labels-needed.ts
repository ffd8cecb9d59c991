/**
 * Sends a pool file with scores through the Worker with gold feedback, prints what replay says, and
 * finds how many labels it takes to call WMV better than majority: paired, and in a split test.
 * Usage: npx tsx scripts/labels-needed.ts FILE
 */
import { table } from '../src/cli/terminal';
import { gradedPoolOf } from '../src/evaluation/grading';
import { nameOf } from '../src/evaluation/names';
import { requestOf } from '../src/evaluation/records';
import { tryStrategies } from '../src/evaluation/strategies';
import { compareArms } from '../src/experiments/verdict';
import { quantile, range } from '../src/lib/numbers';
import { seeded } from '../src/lib/random';
import { mcNemar, shareTrue } from '../src/lib/statistics';
import { finish } from '../src/lib/work';
import type { Replay } from '../src/server/routes/replay';
import type { LoggedRequest } from '../src/server/routes/requests';
import { benchWorker, readPools } from './support';

const [RUNS, MOST_LABELS] = [400, 50_000];

const rows = await readPools(process.argv[2]);
const worker = await benchWorker();
const overruled: boolean[] = [];
for (const { record } of rows) {
  const { id } = await worker.client.rerank(requestOf(record));
  overruled.push((await worker.client.call<LoggedRequest>('GET', `/requests/${id}`)).overruled);
  await worker.client.feedback({ id, gold: record.gold });
}
const replayed = (await worker.client.call<Replay>('GET', '/analytics/replay')).scorers[0]!;
await worker.stop();

const trials = finish(
  tryStrategies(rows.map(({ pool, right, recorded }) => gradedPoolOf(pool, right, recorded))),
);
const percent = (share: number) => (share * 100).toFixed(2);
console.log(
  table([
    ['Strategy', 'Replay', 'Eval'],
    ...trials.map((trial) => [
      nameOf(trial),
      percent(replayed.strategies.find((one) => nameOf(one) === nameOf(trial))!.accuracy),
      percent(shareTrue(trial.right)),
    ]),
  ]),
);
console.log(`\n${replayed.summary}\n`);

const [majority, wmv] = trials.map(({ right }) => right) as [boolean[], boolean[]];
const random = seeded(1);

/** Draws questions until `decide`, told of each, says that WMV has won. */
function labelsUntil(decide: (question: number) => boolean): number {
  let labels = 1;
  while (labels < MOST_LABELS && !decide(Math.floor(random() * rows.length))) labels++;
  return labels;
}

/** Replay's test is for one look, so this is the size at which one look succeeds in 80% of runs. */
function paired(): number {
  const succeeds = (n: number) => {
    const drawn = range(n).map(() => Math.floor(random() * rows.length));
    const only = (a: boolean[], b: boolean[]) =>
      drawn.filter((question) => a[question] && !b[question]).length;
    const [wins, losses] = [only(wmv, majority), only(majority, wmv)];
    return wins > losses && mcNemar({ n, wins, losses }) < 0.05 / (trials.length - 1);
  };
  let n = 10;
  while (n < MOST_LABELS && shareTrue(range(RUNS).map(() => succeeds(n))) < 0.8)
    n = Math.ceil(n * 1.03);
  return n;
}

function split(useDiverged: boolean): number {
  const arms = ['majority', 'wmv'].map((name) => ({ name, weight: 1, strategy: {} }));
  const run = () => {
    const evidence = arms.map(() => ({
      units: 0,
      all: { n: 0, sum: 0, squares: 0 },
      diverged: { n: 0, sum: 0, squares: 0 },
    }));
    return labelsUntil((question) => {
      const arm = Number(random() < 0.5);
      const right = Number([majority, wmv][arm]![question]);
      const { all, diverged } = evidence[arm]!;
      evidence[arm]!.units++;
      for (const moments of useDiverged && overruled[question] ? [all, diverged] : [all]) {
        Object.assign(moments, {
          n: moments.n + 1,
          sum: moments.sum + right,
          squares: moments.squares + right,
        });
      }
      return compareArms({ arms, metric: 'accuracy' }, evidence).winner === 'wmv';
    });
  };
  return quantile(range(RUNS).map(run), 0.8);
}

console.log(
  table([
    ['Labels to name WMV in 80% of runs', ''],
    ['Paired replay', String(paired())],
    ['Split test, also on diverged requests', String(split(true))],
    ['Plain split test', String(split(false))],
  ]),
);
