/** Writes and reads the log's rows. */
import { desc, eq, lt } from 'drizzle-orm';
import type { DrizzleD1Database } from 'drizzle-orm/d1';
import type { Entry } from './entry';
import { recounting } from './rollups';
import { requests, stepScores, texts, type Row } from './schema';
import { rowsFromJson } from './sql';

export type Database = DrizzleD1Database & { $client: D1Database };

const INSERT_ROWS = `insert or ignore into ${rowsFromJson(requests)}`;

/** Now that D1 is back, a request that could not be assigned is counted against its experiment. */
const NAME_MISSED_EXPERIMENT = `update requests set experiment = (
    select name from experiments
    where status = 'running' and started_at <= requests.created_at and (domain is null or domain = requests.domain))
  where id in (select value from json_each(?1)) and experiment is null`;

/** One transaction, for at most 32 entries. Writing an entry twice changes nothing. */
export async function writeEntries(
  { $client: d1 }: Database,
  entries: readonly Entry[],
): Promise<void> {
  const rows = entries.map(({ row }) => row);
  const missed = rows.filter(({ left_out }) => left_out === 'unavailable').map(({ id }) => id);
  const beside = (into: string, values: string, column: 'stepScores' | 'text') => {
    const pairs = entries.flatMap((entry) =>
      entry[column] ? [[entry.row.id, entry[column]]] : [],
    );
    const tuples = pairs.map(() => '(?, ?)').join(', ');
    return pairs.length > 0
      ? [
          d1
            .prepare(`insert or ignore into ${into} select ${values} from (values ${tuples})`)
            .bind(...pairs.flat()),
        ]
      : [];
  };
  await d1.batch(
    recounting(d1, rows, [
      d1.prepare(INSERT_ROWS).bind(JSON.stringify(rows)),
      ...beside('step_scores (id, scores)', '*', 'stepScores'),
      ...beside('texts (id, body, bytes)', '*, length(cast(column2 as blob))', 'text'),
      ...(missed.length > 0
        ? [d1.prepare(NAME_MISSED_EXPERIMENT).bind(JSON.stringify(missed))]
        : []),
    ]),
  );
}

export function readRow(db: Database, id: string): Promise<Row | undefined> {
  return db.select().from(requests).where(eq(requests.id, id)).get();
}

/** A request's row, with its step scores and its text where those are kept. */
export function readRequest(db: Database, id: string) {
  return db
    .select({ row: requests, stepScores: stepScores.scores, text: texts.body, gold: texts.gold })
    .from(requests)
    .leftJoin(stepScores, eq(stepScores.id, requests.id))
    .leftJoin(texts, eq(texts.id, requests.id))
    .where(eq(requests.id, id))
    .get();
}

/** Newest first. */
export function readRows(db: Database, limit: number, before?: string): Promise<Row[]> {
  return db
    .select()
    .from(requests)
    .where(before ? lt(requests.id, before) : undefined)
    .orderBy(desc(requests.id))
    .limit(limit);
}
