/** Reads and writes experiments. */
import { desc, eq } from 'drizzle-orm';
import { StepvoteError } from '../../lib/errors';
import { revise, type Experiment, type ExperimentChange } from '../../experiments/definition';
import type { Database } from './log';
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

export async function findExperiment(db: Database, name: string): Promise<Experiment> {
  const found = (await readExperiments(db)).all.find((experiment) => experiment.name === name);
  if (!found) throw new StepvoteError('not_found', 'No such experiment.');
  return found;
}

export async function changeExperiment(
  db: Database,
  name: string,
  change: ExperimentChange,
): Promise<Experiment> {
  for (let tries = 0; tries < 5; tries++) {
    const { all, revision } = await readExperiments(db);
    const next = revise(name, change, all, Date.now());
    const { meta } = await db.$client
      .prepare(SAVE)
      .bind(JSON.stringify([{ ...next, revision: revision + 1 }]), revision)
      .run();
    if (meta.changes > 0) return next;
  }
  throw new StepvoteError('conflict', 'Experiments are being changed by someone else. Try again.');
}

export function readArmTotals(db: Database, experiment: string) {
  return db.select().from(armTotals).where(eq(armTotals.experiment, experiment));
}
