/** Starts the GPU back end as a child process. */
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import { Failure } from '../failure';
import { SHIELDED } from './children';
import { preparePython, spawnPython } from './python';

const Ready = z.object({ url: z.string(), name: z.string(), device: z.string() });

export interface Backend extends z.infer<typeof Ready> {
  token: string;
  /** Resolves when the process has ended, for whatever reason. */
  ended: Promise<unknown>;
  stop(): Promise<void>;
  /** Ends it as a crash would. */
  kill(): void;
}

export interface BackendOptions {
  model?: string;
  format?: string;
  host?: string;
  port?: number;
  maxTokens?: number;
  precision?: 'bf16' | 'fp8';
  cacheGb?: number;
  plain?: boolean;
  /** Stops it, even while it is loading. */
  signal?: AbortSignal;
}

/** `serve` is the embedded server and `triton` the real one. Resolves once it can score. */
export async function startBackend(
  server: 'serve' | 'triton',
  token: string,
  options: BackendOptions,
): Promise<Backend> {
  await preparePython(server);
  const { model, format, host, port = 0, maxTokens, precision, cacheGb, plain, signal } = options;
  signal?.throwIfAborted();
  const values = {
    model,
    format,
    host,
    port,
    precision,
    'max-tokens': maxTokens,
    'cache-gb': cacheGb,
  };
  const flags = Object.entries(values).flatMap(([flag, value]) =>
    value === undefined ? [] : [`--${flag}=${value}`],
  );
  if (plain) flags.push('--plain');
  // It ends when its stdin closes, so it cannot outlive this process, however this one ends.
  const child = spawnPython(
    ['-m', 'stepvote_backend', server, '--exit-with-stdin', ...flags],
    ['pipe', 'pipe', process.platform === 'win32' ? 'pipe' : 'inherit'],
    { STEPVOTE_BACKEND_TOKEN: token },
    SHIELDED,
  );
  child.stderr?.pipe(process.stderr);
  const close = () => child.stdin!.end();
  signal?.addEventListener('abort', close);
  const ended = once(child, 'exit').finally(() => signal?.removeEventListener('abort', close));
  const [line] = (await Promise.race([
    once(createInterface(child.stdout!), 'line'),
    ended,
  ])) as unknown[];
  if (typeof line !== 'string') {
    const killed = child.signalCode === 'SIGKILL';
    throw new Failure(
      killed
        ? 'The scorer was killed, most likely for lack of memory. Try a smaller --model.'
        : 'The scorer did not start.',
    );
  }
  return {
    ...Ready.parse(JSON.parse(line)),
    token,
    ended,
    kill: () => child.kill('SIGKILL'),
    async stop() {
      close();
      await ended;
    },
  };
}
