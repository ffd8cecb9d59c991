/** Eight of the largest requests of each shape at once, each shape in an isolate of its own. */
import { setTimeout as sleep } from 'node:timers/promises';
import { table } from '../../src/cli/terminal';
import { groupBy, range } from '../../src/lib/numbers';
import { benchWorker, post } from '../support';
import { watchHeap } from './heap';
import { SHAPES, textOf, type Shape } from './shapes';
import { standIn } from './stand-in';

const AT_ONCE = 8;
const MOST_MB = 100;
const SETTLE_MS = 3_000;

export async function memory(): Promise<boolean> {
  const rows = [['Shape', 'MB', 'Statuses', 'Live heap', 'With garbage']];
  let passed = true;
  for (const [name, shape] of Object.entries(SHAPES)) {
    const { bytes, statuses, live, total } = await measure(shape);
    const counts = [...groupBy(statuses, (status) => status)].map(
      ([status, { length }]) => `${length} × ${status}`,
    );
    rows.push([name, (bytes / 2 ** 20).toFixed(1), counts.join(', '), `${live}`, `${total}`]);
    passed &&=
      live < MOST_MB &&
      statuses.includes(shape.status) &&
      statuses.every((status) => status === shape.status || status === 429);
  }
  console.log(table(rows));
  return passed;
}

/** The upstream holds its calls meanwhile, so that all that was admitted is in memory together. */
async function measure(shape: Shape) {
  const upstream = await standIn();
  const worker = await benchWorker({ variables: upstream.variables, inspect: true });
  const heap = await watchHeap(worker);
  const [url, text] = [worker.url + (shape.path ?? '/rerank'), textOf(shape)];

  const release = upstream.hold();
  const replies = Promise.all(range(AT_ONCE).map(() => post(url, text)));
  await sleep(SETTLE_MS);
  const before = await heap.total();
  const live = await heap.live();
  release();
  const statuses = (await replies).map(({ status }) => status);
  const total = Math.max(before, await heap.total());
  heap.close();
  await Promise.all([worker.stop(), upstream.stop()]);
  return { bytes: Buffer.byteLength(text), statuses, live, total };
}
