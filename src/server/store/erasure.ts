/** Deletes one user's data, and keeps out what of it is still on its way to the log. */
import { eq } from 'drizzle-orm';
import type { Database } from './log';
import { BATCH_ROWS, MAX_BATCHES, withRoom } from './retention';
import { GRAIN_MS } from './rollups';
import { erasures } from './schema';
import { idAt } from './sql';

const MARK_USER = `insert into erasures (subject, at) values (?1, ?2)
  on conflict do update set at = max(at, excluded.at)`;

/** Only a request of the last day can have feedback waiting for it. */
const MARK_REQUESTS = `insert or ignore into erasures (subject, at)
  select id, ?2 from requests where user = ?1 and id > ?3`;

const THEIRS = `select id from requests where user = ?1 limit ${BATCH_ROWS}`;

/** `requests` comes last, since the others find their rows through it. */
const DELETE = [
  'delete from units where experiment in (select name from experiments) and unit = ?1',
  ...['texts', 'step_scores', 'requests'].map(
    (table) => `delete from ${table} where id in (${THEIRS})`,
  ),
];

/** Deletes a user's requests, by the hash of their name. Totals keep their anonymous share. */
export async function deleteUserRows(
  d1: D1Database,
  user: string,
  now: number,
): Promise<{ deleted: number; done: boolean }> {
  await withRoom(d1, () =>
    d1.batch([
      d1.prepare(MARK_USER).bind(user, now),
      d1.prepare(MARK_REQUESTS).bind(user, now, idAt(now - GRAIN_MS.day)),
    ]),
  );
  let deleted = 0;
  for (let batch = 0; batch < MAX_BATCHES / DELETE.length; batch++) {
    const results = await d1.batch(DELETE.map((query) => d1.prepare(query).bind(user)));
    const { changes } = results.at(-1)!.meta;
    deleted += changes;
    if (changes < BATCH_ROWS) return { deleted, done: true };
  }
  return { deleted, done: false };
}

export async function wasErased(db: Database, requestId: string): Promise<boolean> {
  return !!(await db.select().from(erasures).where(eq(erasures.subject, requestId)).get());
}
