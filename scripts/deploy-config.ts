/** The parts of wrangler.toml that a deploy reads and writes. */
import { createHash } from 'node:crypto';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { parse, stringify } from 'smol-toml';
import { Failure } from '../src/cli/failure';
import { Bindings, readWranglerConfig } from '../src/cli/local/wrangler-config';
import { validate } from '../src/lib/validation';

export const CONFIG = 'wrangler.toml';

export interface Deployment {
  worker: string;
  database: string;
  queues: string[];
  /** Set when the environment is not yet in wrangler.toml, and writes it there. */
  addToConfig?: () => void;
}

/** The top-level deployment, or that of an environment, which shares no log or queue with it. */
export function deploymentOf(env?: string): Deployment {
  const main = readWranglerConfig(CONFIG);
  if (!env) return { worker: main.name, ...resourcesIn(main) };

  const file = parse(readFileSync(CONFIG, 'utf8'));
  const written = (file.env as Record<string, { name?: string }> | undefined)?.[env];
  const section = written ?? { vars: file.vars, ai: file.ai, ...ownBindings(main, env) };
  const { database, queues } = resourcesIn(validate(Bindings, section, 'misconfigured'));
  const theirs = resourcesIn(main);
  if (database === theirs.database || queues.some((queue) => theirs.queues.includes(queue)))
    throw new Failure(`[env.${env}] in ${CONFIG} needs a database and queues of its own.`);
  const addToConfig = () => {
    const note = '# An environment inherits no variable or binding, so each is repeated.';
    appendFileSync(CONFIG, `\n${note}\n${stringify({ env: { [env]: section } })}\n`);
  };
  const worker = written?.name ?? `${main.name}-${env}`;
  return { worker, database, queues, addToConfig: written ? undefined : addToConfig };
}

function resourcesIn({ d1_databases, queues }: Bindings): Pick<Deployment, 'database' | 'queues'> {
  return {
    database: d1_databases[0]!.database_name,
    queues: queues.consumers.flatMap(({ queue, dead_letter_queue }) => [queue, dead_letter_queue]),
  };
}

function ownBindings({ d1_databases, queues, ratelimits }: Bindings, env: string): Bindings {
  const own = (name: string) => `${name}-${env}`;
  // Workers that share a namespace share their counts.
  const namespaceOf = (id: string) =>
    String(createHash('sha256').update(own(id)).digest().readUIntBE(0, 3));
  return {
    d1_databases: d1_databases.map((db) => ({
      ...db,
      database_name: own(db.database_name),
      preview_database_id: own(db.preview_database_id),
    })),
    queues: {
      producers: queues.producers.map((one) => ({ ...one, queue: own(one.queue) })),
      consumers: queues.consumers.map((one) => ({
        ...one,
        queue: own(one.queue),
        dead_letter_queue: own(one.dead_letter_queue),
      })),
    },
    ratelimits: ratelimits.map((one) => ({ ...one, namespace_id: namespaceOf(one.namespace_id) })),
  };
}

/** wrangler's commands on a remote database all need its id. The file's comments are kept. */
export function saveDatabaseId(name: string, id: string): void {
  const tables = readFileSync(CONFIG, 'utf8').split(/^(?=\[)/m);
  const names = new RegExp(`^database_name\\s*=\\s*["']${name}["'].*`, 'm');
  const withId = (table: string) =>
    table.replace(/^database_id\b.*\r?\n/m, '').replace(names, `$&\ndatabase_id = "${id}"`);
  writeFileSync(
    CONFIG,
    tables.map((table) => (names.test(table) ? withId(table) : table)).join(''),
  );
}
