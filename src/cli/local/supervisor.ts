/** Keeps the local scorer running. While it is down, the Worker answers with labelled votes. */
import { setTimeout as sleep } from 'node:timers/promises';
import { say } from '../failure';
import { startBackend, type Backend, type BackendOptions } from './backend';

const PAUSE_SECONDS = { first: 1, longest: 60 };

/** A scorer that ran for this long is not crashing in a loop. */
const STEADY_MS = 60_000;

export type SupervisedBackend = Omit<Backend, 'ended' | 'kill'>;

/** Throws if the first start fails. Later ones use the same URL and token, which the Worker holds. */
export async function superviseBackend(
  token: string,
  options: BackendOptions,
): Promise<SupervisedBackend> {
  const stopping = new AbortController();
  const { signal } = stopping;
  const first = await startBackend('serve', token, { ...options, signal });
  // The default model depends on free memory, and another's scores must not take this one's name.
  const model = options.model ?? first.name;
  const again = { ...options, model, port: Number(new URL(first.url).port), signal };

  async function restart(seconds: number): Promise<Backend | undefined> {
    signal.throwIfAborted();
    say(`The local scorer is down, so answers are plain votes. Starting it again in ${seconds} s.`);
    await sleep(seconds * 1000, undefined, { signal });
    try {
      const backend = await startBackend('serve', token, again);
      say('The local scorer is back.');
      return backend;
    } catch (error) {
      signal.throwIfAborted();
      say((error as Error).message);
      return undefined;
    }
  }

  async function supervise(): Promise<never> {
    let backend: Backend | undefined = first;
    for (let seconds = PAUSE_SECONDS.first; ;) {
      const since = Date.now();
      await backend?.ended;
      if (Date.now() - since > STEADY_MS) seconds = PAUSE_SECONDS.first;
      backend = await restart(seconds);
      seconds = Math.min(2 * seconds, PAUSE_SECONDS.longest);
    }
  }

  const supervising = supervise().catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  return {
    ...first,
    async stop() {
      stopping.abort();
      await supervising;
    },
  };
}
