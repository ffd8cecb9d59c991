/** Runs the built Worker in workerd, with the bindings of wrangler.toml and a migrated D1. */
import { readdirSync, readFileSync } from 'node:fs';
import type { Miniflare, WorkerOptions } from 'miniflare';
import { packaged } from '../paths';
import { wranglerOptions } from './wrangler-config';

export interface WorkerSetup {
  variables: Record<string, string>;
  /** Default: a free one. */
  port?: number;
  /** Where D1 keeps its files. Default: nowhere that outlives the Worker. */
  stateDir?: string;
  /** Replaces bindings, for tests and benchmarks. */
  overrides?: Partial<WorkerOptions>;
  onOutput?: (line: string) => void;
}

export interface LocalWorker {
  url: string;
  miniflare: Miniflare;
  /** Runs the cron job once, as if at `time`. Miniflare has no timer for it. */
  runCron(time?: Date): Promise<void>;
  stop(): Promise<void>;
}

export async function startWorker({
  variables,
  port = 0,
  stateDir,
  overrides,
  onOutput,
}: WorkerSetup): Promise<LocalWorker> {
  // Slow to load, which commands that only call a server are spared.
  const { Miniflare } = await import('miniflare');
  const miniflare = new Miniflare({
    ...wranglerOptions(),
    bindings: variables,
    ...(overrides as object),
    modulesRoot: packaged('dist'),
    modules: [{ type: 'ESModule', path: packaged('dist', 'worker', 'worker.js') }],
    host: '127.0.0.1',
    port,
    cf: false,
    defaultPersistRoot: stateDir,
    handleStructuredLogs: ({ message }: { message: string }) => {
      onOutput?.(message);
    },
  });
  try {
    const { origin } = await miniflare.ready;
    await migrate(miniflare);
    const runCron = async (scheduledTime = new Date()) => {
      const worker = (await miniflare.getWorker()) as {
        scheduled(options: object): Promise<unknown>;
      };
      await worker.scheduled({ scheduledTime });
    };
    return { url: origin, miniflare, runCron, stop: () => miniflare.dispose() };
  } catch (error) {
    await miniflare.dispose().catch(() => undefined);
    throw error;
  }
}

/** The part of D1 that is used here. Miniflare's own type for it needs the Workers globals. */
interface Database {
  prepare(sql: string): Statement;
  batch(statements: Statement[]): Promise<unknown>;
}

interface Statement {
  bind(...values: unknown[]): Statement;
  first(): Promise<unknown>;
}

/** Keeps wrangler's own record, so that `wrangler d1 migrations` agrees with it. */
async function migrate(miniflare: Miniflare): Promise<void> {
  const db = (await miniflare.getD1Database('DB')) as Database;
  await db
    .prepare(
      `create table if not exists d1_migrations (
         id integer primary key autoincrement, name text unique, applied_at timestamp default current_timestamp not null)`,
    )
    .first();
  for (const name of readdirSync(packaged('migrations'))
    .filter((file) => file.endsWith('.sql'))
    .sort()) {
    if (await db.prepare('select 1 from d1_migrations where name = ?').bind(name).first()) continue;
    const statements = readFileSync(packaged('migrations', name), 'utf8')
      .split('--> statement-breakpoint')
      .map((sql) => db.prepare(sql));
    await db.batch([
      ...statements,
      db.prepare('insert into d1_migrations (name) values (?)').bind(name),
    ]);
  }
}
