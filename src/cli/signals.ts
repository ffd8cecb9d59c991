/** What Ctrl-C, `kill` and a closed terminal do to a command. */
import { constants } from 'node:os';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

type Signal = (typeof SIGNALS)[number];

/** npm passes on the Ctrl-C that it gets, so one press can arrive twice within this time. */
const ECHO_MS = 500;

const PARENT = process.ppid;
const PARENT_POLL_MS = 250;

/** Exiting, unlike dying of a signal, runs the hooks that end pip and remove temporary files. */
export function exitFor(signal: Signal): never {
  process.exit(128 + constants.signals[signal]);
}

export function exitOnSignals(): void {
  for (const signal of SIGNALS) process.on(signal, exitFor);
}

/** From now on, the first signal only resolves this promise. A later Ctrl-C exits. */
export function stopRequested(): Promise<Signal> {
  // A closed terminal or pipe must not cut the stop short.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  return new Promise((resolve) => {
    whenNpmLeaves(() => {
      resolve('SIGTERM');
    });
    let first: number | undefined;
    for (const signal of SIGNALS) {
      const earlier = process.listeners(signal);
      process.on(signal, () => {
        first ??= performance.now();
        if (signal === 'SIGINT' && performance.now() - first > ECHO_MS) exitFor(signal);
        resolve(signal);
      });
      // Miniflare's too, which would kill workerd at once.
      for (const listener of earlier) process.off(signal, listener);
    }
  });
}

/** npm passes SIGTERM only to the shell between us, and some shells die without passing it on. */
function whenNpmLeaves(stop: () => void): void {
  if (!['start', 'npx'].includes(process.env.npm_lifecycle_event ?? '')) return;
  setInterval(() => {
    if (process.ppid !== PARENT) stop();
  }, PARENT_POLL_MS).unref();
}
