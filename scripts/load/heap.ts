/** Reads the Worker's memory through V8's inspector. Start it with `inspect: true`. */
import { on, once } from 'node:events';
import { WebSocket } from 'ws';
import type { LocalWorker } from '../../src/cli/local/worker';

interface Usage {
  usedSize: number;
  totalSize: number;
  backingStorageSize: number;
}

export interface Heap {
  /** The heap and buffers in MB, garbage included. */
  total(): Promise<number>;
  /** The same after a full collection. */
  live(): Promise<number>;
  close(): void;
}

export async function watchHeap({ miniflare }: Pick<LocalWorker, 'miniflare'>): Promise<Heap> {
  const socket = new WebSocket(`${(await miniflare.getInspectorURL()).origin}/core:user:`);
  await once(socket, 'open');
  let ids = 0;
  async function ask(method: string): Promise<Usage> {
    const id = ++ids;
    const messages = on(socket, 'message') as AsyncIterable<[Buffer]>;
    socket.send(JSON.stringify({ id, method }));
    for await (const [message] of messages) {
      const reply = JSON.parse(message.toString()) as { id?: number; result: Usage };
      if (reply.id === id) return reply.result;
    }
    throw new Error('The inspector closed.');
  }
  const megabytes = async (part: keyof Usage) => {
    const usage = await ask('Runtime.getHeapUsage');
    return Math.round((usage[part] + usage.backingStorageSize) / 2 ** 20);
  };
  return {
    total: () => megabytes('totalSize'),
    async live() {
      // workerd does not answer a plain request to collect, but a snapshot starts with a collection.
      await ask('HeapProfiler.takeHeapSnapshot');
      return megabytes('usedSize');
    },
    close() {
      socket.close();
    },
  };
}
