/** wrangler.toml as Miniflare's options, so that the local Worker has a deployed one's bindings. */
import { readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { packaged } from '../paths';

/** What an environment does not inherit. */
export const Bindings = z.object({
  d1_databases: z.array(
    z.object({ binding: z.string(), database_name: z.string(), preview_database_id: z.string() }),
  ),
  queues: z.object({
    producers: z.array(z.object({ binding: z.string(), queue: z.string() })),
    consumers: z.array(
      z.object({
        queue: z.string(),
        max_batch_size: z.int(),
        max_batch_timeout: z.int(),
        max_retries: z.int(),
        dead_letter_queue: z.string(),
      }),
    ),
  }),
  ratelimits: z.array(
    z.object({
      name: z.string(),
      namespace_id: z.string(),
      simple: z.object({ limit: z.int(), period: z.literal([10, 60]) }),
    }),
  ),
});

export type Bindings = z.infer<typeof Bindings>;

const WranglerConfig = Bindings.extend({
  name: z.string(),
  compatibility_date: z.string(),
  compatibility_flags: z.array(z.string()),
  assets: z.object({ directory: z.string(), run_worker_first: z.array(z.string()) }),
});

export function readWranglerConfig(file: string): z.infer<typeof WranglerConfig> {
  return WranglerConfig.parse(parse(readFileSync(file, 'utf8')));
}

export type Consumer = z.infer<typeof WranglerConfig>['queues']['consumers'][number];

export function logConsumer(): Consumer {
  return readWranglerConfig(packaged('wrangler.toml')).queues.consumers[0]!;
}

/** Leaves out Workers AI, which needs a Cloudflare account. */
export function wranglerOptions() {
  const config = readWranglerConfig(packaged('wrangler.toml'));
  return {
    compatibilityDate: config.compatibility_date,
    compatibilityFlags: config.compatibility_flags,
    assets: {
      directory: packaged(config.assets.directory),
      routerConfig: {
        has_user_worker: true,
        static_routing: { user_worker: config.assets.run_worker_first },
      },
    },
    d1Databases: Object.fromEntries(
      config.d1_databases.map((db) => [db.binding, db.preview_database_id]),
    ),
    queueProducers: Object.fromEntries(
      config.queues.producers.map(({ binding, queue }) => [binding, queue]),
    ),
    // Miniflare's queue only hands its messages on to the one on disk.
    queueConsumers: Object.fromEntries(
      config.queues.consumers.map(({ queue }) => [queue, { maxBatchTimeout: 0 }]),
    ),
    ratelimits: Object.fromEntries(config.ratelimits.map(({ name, simple }) => [name, { simple }])),
  };
}
