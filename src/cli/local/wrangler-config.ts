/** wrangler.toml as Miniflare's options, so that the local Worker has a deployed one's bindings. */
import { readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { packaged } from '../paths';

const WranglerConfig = z.object({
  compatibility_date: z.string(),
  compatibility_flags: z.array(z.string()),
  d1_databases: z.array(z.object({ binding: z.string(), preview_database_id: z.string() })),
  ratelimits: z.array(
    z.object({
      name: z.string(),
      simple: z.object({ limit: z.int(), period: z.literal([10, 60]) }),
    }),
  ),
});

/** Leaves out Workers AI, which needs a Cloudflare account. */
export function wranglerOptions() {
  const config = WranglerConfig.parse(parse(readFileSync(packaged('wrangler.toml'), 'utf8')));
  return {
    compatibilityDate: config.compatibility_date,
    compatibilityFlags: config.compatibility_flags,
    d1Databases: Object.fromEntries(
      config.d1_databases.map((db) => [db.binding, db.preview_database_id]),
    ),
    ratelimits: Object.fromEntries(config.ratelimits.map(({ name, simple }) => [name, { simple }])),
  };
}
