import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const ROOT = dirname(createRequire(import.meta.url).resolve('stepvote/package.json'));

/** A file of the stepvote package, wherever that is installed. */
export function packaged(...parts: string[]): string {
  return join(ROOT, ...parts);
}
