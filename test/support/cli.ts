/** The built `stepvote` command, run as a user would, in a folder of its own. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packaged } from '../../src/cli/paths';

const OURS = /^(STEPVOTE_|ADMIN_KEY|API_KEYS|LOG_SECRET|SCORERS|GENERATORS|RATE_LIMIT)/;

export function workspace() {
  const cwd = mkdtempSync(join(tmpdir(), 'stepvote-'));
  const inherited = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !OURS.test(name)),
  );
  const running = new Set<() => Promise<unknown>>();

  /** In its own process group, as a shell would start it. */
  function start(args: string[], env = {}) {
    const child = spawn(process.execPath, [packaged('bin/stepvote.js'), ...args], {
      cwd,
      env: { ...inherited, ...env },
      detached: true,
    });
    const output = { stdout: '', stderr: '' };
    child.stdout.on('data', (chunk) => (output.stdout += chunk));
    child.stderr.on('data', (chunk) => (output.stderr += chunk));
    // Its children share its stderr, so this waits for them too.
    const ended = once(child, 'close').then(
      ([code]) => (running.delete(stop), { code, ...output }),
    );
    const stop = (signal: NodeJS.Signals = 'SIGTERM') => (child.kill(signal), ended);
    running.add(stop);

    const prints = (pattern: RegExp, stream: keyof typeof output = 'stdout') =>
      new Promise<RegExpExecArray>((resolve, reject) => {
        const check = () => pattern.test(output[stream]) && resolve(pattern.exec(output[stream])!);
        child[stream].on('data', check);
        check();
        ended.then(() => reject(new Error(`Ended without printing ${pattern}:\n${output.stderr}`)));
      });
    return {
      child,
      output,
      ended,
      stop,
      prints,
      pressCtrlC: () => (process.kill(-child.pid!, 'SIGINT'), ended),
    };
  }

  return {
    cwd,
    start,
    run: (args: string[], env = {}) => start(args, env).ended,
    write: (name: string, content: string | Buffer) => (
      writeFileSync(join(cwd, name), content),
      name
    ),
    async remove() {
      await Promise.all([...running].map((stop) => stop()));
      rmSync(cwd, { recursive: true });
    },
  };
}

export const isListening = (url: string) =>
  fetch(url).then(
    () => true,
    () => false,
  );

export const jsonLines = (rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
