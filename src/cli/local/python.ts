/** The Python environment that the GPU back end runs in. */
import envPaths from 'env-paths';
import {
  spawn,
  spawnSync,
  type ChildProcess,
  type SpawnOptions,
  type StdioOptions,
} from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, say } from '../failure';
import { packaged } from '../paths';

/** The lock files in gpu-backend/requirements. Each can do all that those before it can. */
const PURPOSES = ['serve', 'triton', 'train', 'dev'] as const;

export type Purpose = (typeof PURPOSES)[number];

/** An installed package's folder may be read-only, and npm empties it without asking. */
const VENV = packaged().includes('node_modules')
  ? join(envPaths('stepvote', { suffix: '' }).cache, 'python')
  : packaged('gpu-backend', '.venv');
const STAMP = join(VENV, 'installed-lock');
const PYTHON = join(VENV, process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python');

/** Makes the environment, unless it already serves `purpose`. */
export async function preparePython(purpose: Purpose): Promise<void> {
  const installed = existsSync(STAMP) && existsSync(PYTHON) ? readFileSync(STAMP, 'utf8') : '';
  if (PURPOSES.slice(PURPOSES.indexOf(purpose)).some((enough) => digestOf(enough) === installed))
    return;

  say(`Installing PyTorch and the scorer's other packages into ${VENV}.`);
  say('This happens once. On Linux it takes about 6 GB and a few minutes.');
  if (!installed) {
    await run(
      findPython(),
      ['-m', 'venv', '--clear', VENV],
      'Could not make a Python environment. On Debian and Ubuntu, install python3-venv.',
    );
  }
  rmSync(STAMP, { force: true });
  await run(
    PYTHON,
    ['-m', 'pip', 'install', '--no-deps', '--disable-pip-version-check', '-r', lockOf(purpose)],
    "Could not install the scorer's packages; pip says why above. To run without Python, set SCORERS.",
  );
  writeFileSync(STAMP, digestOf(purpose));
}

/** Starts the environment's Python where it can import the back end. */
export function spawnPython(
  args: string[],
  stdio: StdioOptions,
  env: NodeJS.ProcessEnv = {},
  options: SpawnOptions = {},
): ChildProcess {
  return spawn(PYTHON, args, {
    ...options,
    stdio,
    env: { ...process.env, ...env, PYTHONPATH: packaged('gpu-backend') },
  });
}

function lockOf(purpose: Purpose): string {
  return packaged('gpu-backend', 'requirements', `${purpose}.txt`);
}

function digestOf(purpose: Purpose): string {
  return createHash('sha256')
    .update(readFileSync(lockOf(purpose)))
    .digest('hex');
}

/** Triton's wheel stops at Python 3.12, so those that it supports come first. */
function findPython(): string {
  const check = ['-c', 'import sys; sys.exit(sys.version_info < (3, 11))'];
  const python = ['python3.11', 'python3.12', 'python3', 'python'].find(
    (name) => spawnSync(name, check).status === 0,
  );
  if (python) return python;
  throw new Failure(
    'The local scorer needs Python 3.11 or later on PATH. To run without Python, set SCORERS.',
  );
}

async function run(command: string, args: string[], failure: string): Promise<void> {
  const child = spawn(command, args, { stdio: ['ignore', process.stderr, process.stderr] });
  const stop = () => child.kill();
  process.once('exit', stop);
  const [code] = (await once(child, 'exit')) as [number | null];
  process.off('exit', stop);
  if (code !== 0) throw new Failure(failure);
}
