/** Runs the built Worker in workerd, with the bindings of wrangler.toml and a migrated D1. */

import type { Miniflare, WorkerOptions } from 'miniflare';
import { packaged } from '../paths';
import { migrate, sqlWorker, type Sql } from './sql';
import { wranglerOptions } from './wrangler-config';

export interface WorkerSetup {
  variables: Record<string, string>;
  /** Default: a free one. */
  port?: number;
  /** Where D1 keeps its files. Default: nowhere that outlives the Worker. */
  stateDir?: string;
  /** Replaces bindings, for tests and benchmarks. */
  overrides?: Partial<WorkerOptions>;
  /** Opens V8's inspector, for measuring memory. */
  inspect?: boolean;
  onOutput?: (line: string) => void;
}

export interface LocalWorker {
  url: string;
  miniflare: Miniflare;
  sql: Sql;
  /** Runs the cron job once, as if at `time`. Miniflare has no timer for it. */
  runCron(time?: Date): Promise<void>;
  stop(): Promise<void>;
}

export async function startWorker({
  variables,
  port = 0,
  stateDir,
  overrides,
  inspect,
  onOutput,
}: WorkerSetup): Promise<LocalWorker> {
  // Slow to load, which commands that only call a server are spared.
  const { Miniflare } = await import('miniflare');
  const options = wranglerOptions();
  const { compatibilityDate, d1Databases } = options;
  const second = sqlWorker();
  const miniflare = new Miniflare({
    workers: [
      {
        ...options,
        bindings: variables,
        ...(overrides as object),
        modulesRoot: packaged('dist'),
        modules: [{ type: 'ESModule', path: packaged('dist', 'worker', 'worker.js') }],
      },
      { ...second.options, compatibilityDate, d1Databases },
    ],
    inspectorPort: inspect ? 0 : undefined,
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
    const sql = second.connect(miniflare);
    await migrate(sql);
    const runCron = async (scheduledTime = new Date()) => {
      const worker = (await miniflare.getWorker()) as {
        scheduled(options: object): Promise<unknown>;
      };
      await worker.scheduled({ scheduledTime });
    };
    return { url: origin, miniflare, sql, runCron, stop: () => miniflare.dispose() };
  } catch (error) {
    await miniflare.dispose().catch(() => undefined);
    throw error;
  }
}
