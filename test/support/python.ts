import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { preparePython, spawnPython } from '../../src/cli/local/python';

export const SMALL_MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';

/** Runs a snippet in the back end's environment, and gives what it prints. */
export async function python(code: string, ...args: string[]) {
  await preparePython('dev');
  const child = spawnPython(['-c', code, ...args], ['ignore', 'pipe', 'pipe']);
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout!),
    text(child.stderr!),
    once(child, 'exit'),
  ]);
  if (status !== 0) throw new Error(stderr);
  return stdout;
}
