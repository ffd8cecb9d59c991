/** Local secrets: the environment's, else those in `.dev.vars`, which is made on first use. */
import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';

const LOCAL_FILE = '.dev.vars';

export function newSecret(): string {
  return randomBytes(24).toString('base64url');
}

/** Those of `names` that are set, in the environment or else in the file. */
export function readVariables(names: readonly string[], file = LOCAL_FILE): Record<string, string> {
  const saved = existsSync(file) ? parseEnv(new TextDecoder().decode(readFileSync(file))) : {};
  return Object.fromEntries(
    names.flatMap((name) => {
      const value = [process.env[name], saved[name]].find((candidate) => candidate?.trim());
      return value ? [[name, value]] : [];
    }),
  );
}

/** The variable's value, which is made and saved if it has none. */
export function keepSecret(name: string, prefix = '', file = LOCAL_FILE): string {
  const known = readVariables([name], file)[name];
  if (known) return known;
  const value = prefix + newSecret();
  const endsMidLine = existsSync(file) && /[^\n]$/.test(readFileSync(file, 'utf8'));
  appendFileSync(file, `${endsMidLine ? '\n' : ''}${name}=${value}\n`, { mode: 0o600 });
  return value;
}
