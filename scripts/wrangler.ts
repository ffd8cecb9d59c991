import { spawnSync } from 'node:child_process';
import { Failure } from '../src/cli/failure';
import { packaged } from '../src/cli/paths';

/** Runs wrangler in the current folder, with no prompts. */
export function tryWrangler(...args: string[]): { ok: boolean; stdout: string; stderr: string } {
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [packaged('node_modules/wrangler/bin/wrangler.js'), ...args],
    {
      env: { ...process.env, CI: '1', WRANGLER_HIDE_BANNER: 'true' },
      encoding: 'utf8',
    },
  );
  return { ok: status === 0, stdout, stderr };
}

/** What it prints. A failure is thrown, in wrangler's own words. */
export function wrangler(...args: string[]): string {
  const { ok, stdout, stderr } = tryWrangler(...args);
  if (!ok) throw new Failure(`wrangler ${args.join(' ')} failed:\n${stderr}`);
  return stdout;
}
