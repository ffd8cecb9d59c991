/** Child processes that the terminal's signals do not reach, and that end when this one does. */
import { AsyncLocalStorage } from 'node:async_hooks';
import childProcess, { type ChildProcess, type SpawnOptions } from 'node:child_process';

const WINDOWS = process.platform === 'win32';

/**
 * Ctrl-C goes to a whole process group, or on Windows to a whole console. These options give a
 * child one of its own. On Windows that holds only if it inherits no stream.
 */
export const SHIELDED: SpawnOptions = WINDOWS ? { windowsHide: true } : { detached: true };

const { spawn } = childProcess;
const watcher = new AsyncLocalStorage<(workerd: ChildProcess) => void>();

/** Miniflare has no option for how it spawns workerd, so this steps in between. */
export function withShieldedWorkerd<T>(startMiniflare: () => T, onExit: () => void): T {
  childProcess.spawn = spawnShielded as typeof spawn;
  return watcher.run((workerd) => workerd.once('exit', onExit), startMiniflare);
}

function spawnShielded(...call: Parameters<typeof spawn>): ChildProcess {
  const [command, args, options] = call;
  const watch = watcher.getStore();
  if (!watch || !/workerd[^/\\]*$/.test(command)) return spawn(...call);
  const workerd = spawn(command, args, { ...options, ...SHIELDED });
  // Windows does this itself, through the job object in which Node puts its children.
  if (!WINDOWS && workerd.pid) killWhenWeEnd(workerd);
  watch(workerd);
  return workerd;
}

/** A shell waits on a pipe from this process, which closes however this process ends. */
function killWhenWeEnd(child: ChildProcess): void {
  const guard = spawn('/bin/sh', ['-c', `read _; kill -KILL ${child.pid!}`], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  child.once('exit', () => guard.kill('SIGKILL'));
}
