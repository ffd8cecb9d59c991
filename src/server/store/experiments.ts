/** Reads and writes experiments. */
import { desc, eq } from 'drizzle-orm';
import type { Experiment } from '../../experiments/definition';
import type { Database } from './log';
import { withRoom } from './retention';
import { armTotals, experiments } from './schema';
import { rowsFromJson } from './sql';

/** The rules were checked against what was read, so the write holds only if nothing changed since. */
const SAVE = `insert or replace into ${rowsFromJson(experiments)}
  where not exists (select 1 from experiments where revision > ?2)`;

/** Newest first. */
export async function readExperiments(
  db: Database,
): Promise<{ all: Experiment[]; revision: number }> {
  const rows = await db.select().from(experiments).orderBy(desc(experiments.created_at));
  return {
    all: rows.map(({ revision, ...experiment }) => experiment),
    revision: Math.max(0, ...rows.map(({ revision }) => revision)),
  };
}

/** False when any experiment has changed since `revision` was read, and nothing was written. */
export async function saveExperiment(
  db: Database,
  experiment: Experiment,
  revision: number,
): Promise<boolean> {
  const row = JSON.stringify([{ ...experiment, revision: revision + 1 }]);
  const save = db.$client.prepare(SAVE).bind(row, revision);
  return (await withRoom(db.$client, () => save.run())).meta.changes > 0;
}

export function readArmTotals(db: Database, experiment: string) {
  return db.select().from(armTotals).where(eq(armTotals.experiment, experiment));
}
