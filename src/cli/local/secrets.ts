/** Local secrets: the environment's, else those in `.dev.vars`, which is made on first use. */
import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';

const FILE = '.dev.vars';

export function newSecret(): string {
  return randomBytes(24).toString('base64url');
}

/** Those of `names` that are set, in the environment or else in the file. */
export function readVariables(names: readonly string[]): Record<string, string> {
  const saved = existsSync(FILE) ? parseEnv(new TextDecoder().decode(readFileSync(FILE))) : {};
  return Object.fromEntries(
    names.flatMap((name) => {
      const value = [process.env[name], saved[name]].find((candidate) => candidate?.trim());
      return value ? [[name, value]] : [];
    }),
  );
}

/** The variable's value, which is made and saved if it has none. */
export function keepSecret(name: string, prefix = ''): string {
  const known = readVariables([name])[name];
  if (known) return known;
  const value = prefix + newSecret();
  const endsMidLine = existsSync(FILE) && /[^\n]$/.test(readFileSync(FILE, 'utf8'));
  appendFileSync(FILE, `${endsMidLine ? '\n' : ''}${name}=${value}\n`, { mode: 0o600 });
  return value;
}
