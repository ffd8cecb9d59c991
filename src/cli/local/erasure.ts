/** SQLite leaves deleted text in free pages and in its write-ahead file. An erasure must not. */
import { readdirSync, statSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { unescape } from 'node:querystring';

/** In any spelling of the path that the Worker's router takes. */
export function isErasure({ method, url = '' }: IncomingMessage, status: number): boolean {
  if (method !== 'POST' || status !== 200) return false;
  return /^\/users\/erase\/?$/.test(unescape(new URL(url, 'http://localhost').pathname));
}

/** Writes D1's files again from their live rows. workerd allows no VACUUM, so this opens them itself. */
export async function scrubD1(stateDir: string): Promise<void> {
  const { default: Database } = await import('libsql');
  const folder = join(stateDir, 'd1', 'miniflare-D1DatabaseObject');
  const isDatabase = (name: string) => /^[\da-f]{64}\.sqlite$/.test(name);
  for (const name of readdirSync(folder).filter(isDatabase)) {
    const file = join(folder, name);
    const database = new Database(file);
    try {
      // Its copy goes to an unlinked temporary file, as the log may be larger than memory.
      database.exec('pragma busy_timeout = 5000; pragma temp_store = file; vacuum');
      database.exec('pragma wal_checkpoint(truncate)');
      // A checkpoint that a reader blocks is no error to SQLite.
      if (statSync(`${file}-wal`, { throwIfNoEntry: false })?.size) {
        throw new Error('another program is reading the log');
      }
    } finally {
      database.close();
    }
  }
}
