/** Deletes from the log: what has aged out, what no longer fits, and one user's data on request. */
import { GRAIN_MS } from './rollups';
import { idAt } from './sql';

const BATCH_ROWS = 1_000;
/** With the reads beside them, under the Free plan's 50 queries. */
const MAX_BATCHES = 40;
/** Past this share of the capacity, the oldest detail makes room. */
const NEARLY_FULL = 0.9;

export const HOURLY_TRAFFIC_MS = 14 * GRAIN_MS.day;
/** No message lives longer in a queue. */
const PARTS_MS = 14 * GRAIN_MS.day;

export interface Retention {
  days: number;
  capacityBytes: number;
}

/** Each deletes up to a batch, oldest first, of what lies before `?1`. */
const deleting = (table: string, where: string, order = 'order by id') =>
  `delete from ${table} where rowid in (select rowid from ${table} where ${where} ${order} limit ${BATCH_ROWS})`;

const DELETE = {
  texts: deleting('texts', 'id < ?1'),
  stepScores: deleting('step_scores', 'id < ?1'),
  requests: deleting('requests', 'id < ?1'),
  parts: deleting('parts', 'id < ?1'),
  hours: deleting('traffic', "grain = 'hour' and period < ?1", ''),
  units: deleting('units', 'experiment in (select name from experiments where ended_at < ?1)', ''),
};

/** One bounded run of the cron job. What it leaves, the next run takes. */
export async function applyRetention(
  d1: D1Database,
  { days, capacityBytes }: Retention,
  now: number,
): Promise<void> {
  const live = await d1
    .prepare("select min(started_at) as since from experiments where status != 'ended'")
    .all<{ since: number | null }>();
  // Feedback can still come for a live experiment's requests, and needs their rows.
  const liveSince = live.results[0]?.since ?? now;
  const cutoff = now - days * GRAIN_MS.day;
  let bytes = live.meta.size_after;
  let batches = 0;

  const sweep = async (query: string, before: string | number, needed = () => true) => {
    while (needed() && batches++ < MAX_BATCHES) {
      const { meta } = await d1.prepare(query).bind(before).run();
      bytes = meta.size_after;
      if (meta.changes < BATCH_ROWS) return;
    }
  };

  await sweep(DELETE.texts, idAt(cutoff));
  await sweep(DELETE.stepScores, idAt(cutoff));
  await sweep(DELETE.requests, idAt(Math.min(cutoff, liveSince)));
  await sweep(DELETE.units, cutoff);
  await sweep(DELETE.hours, now - HOURLY_TRAFFIC_MS);
  await sweep(DELETE.parts, idAt(now - PARTS_MS));

  const nearlyFull = () => bytes > NEARLY_FULL * capacityBytes;
  await sweep(DELETE.texts, idAt(now), nearlyFull);
  await sweep(DELETE.stepScores, idAt(now), nearlyFull);
  await sweep(DELETE.requests, idAt(liveSince), nearlyFull);
}

/** Deletes a user's requests, by the hash of their name. Totals keep their anonymous share. */
export async function deleteUserRows(
  d1: D1Database,
  user: string,
): Promise<{ deleted: number; done: boolean }> {
  const theirs = `select id from requests where user = ?1 limit ${BATCH_ROWS}`;
  const queries = [
    ...['requests', 'step_scores', 'texts'].map(
      (table) => `delete from ${table} where id in (${theirs})`,
    ),
    'delete from units where experiment in (select name from experiments) and unit = ?1',
  ].reverse();
  let deleted = 0;
  for (let batch = 0; batch < MAX_BATCHES / queries.length; batch++) {
    const { changes } = (await d1.batch(queries.map((query) => d1.prepare(query).bind(user)))).at(
      -1,
    )!.meta;
    deleted += changes;
    if (changes < BATCH_ROWS) return { deleted, done: true };
  }
  return { deleted, done: false };
}

export async function readStorage(d1: D1Database) {
  const oldest = (table: string) =>
    `(select created_at from requests where id = (select min(id) from ${table})) as ${table}`;
  const { results, meta } = await d1
    .prepare(`select ${['requests', 'step_scores', 'texts'].map(oldest).join(', ')}`)
    .all<Record<'requests' | 'step_scores' | 'texts', number | null>>();
  return { bytes: meta.size_after, oldest: results[0]! };
}
