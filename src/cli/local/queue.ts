/** The log's queue, kept on disk. Miniflare's own is in memory, and a restart would empty it. */
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Delivery, Verdict } from './protocol';
import * as files from './queue-files';
import type { Consumer } from './wrangler-config';

export interface QueueOptions {
  stateDir: string;
  consumer: Consumer;
  deliver: (delivery: Delivery) => Promise<Verdict[]>;
  say: (line: string) => void;
}

export class DiskQueue {
  readonly #waiting: string;
  readonly #dead: string;
  readonly #inTurn = pLimit(1);
  #timer?: NodeJS.Timeout;
  #stopped = false;

  constructor(private readonly options: QueueOptions) {
    const { stateDir, consumer } = options;
    this.#waiting = join(stateDir, 'queues', consumer.queue);
    this.#dead = join(stateDir, 'queues', consumer.dead_letter_queue);
  }

  async start(): Promise<void> {
    await Promise.all([this.#waiting, this.#dead].map(files.prepare));
    const dead = await files.list(this.#dead);
    if (dead.length > 0) this.#reportDead(dead.length);
    void this.#poll();
  }

  send(json: string): Promise<void> {
    return files.save(this.#waiting, json);
  }

  async backlog(): Promise<number> {
    return (await files.list(this.#waiting)).length;
  }

  /** Delivers every message now, dead letters too. One that fails is left as it was. */
  flush(): Promise<void> {
    return this.#inTurn(async () => {
      const all = [...(await files.list(this.#dead)), ...(await files.list(this.#waiting))];
      await this.#deliver(all, () => Promise.resolve());
    });
  }

  /** Waits for the batch that is being delivered. The rest stay for the next start. */
  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    await this.#inTurn(() => undefined);
  }

  async #poll(): Promise<void> {
    const { consumer, say } = this.options;
    await this.#inTurn(async () => {
      const due = (await files.list(this.#waiting)).filter(({ due }) => due <= Date.now());
      await this.#deliver(due, (message, seconds) => this.#retry(message, seconds));
    }).catch((error: unknown) => {
      say(`The local queue could not deliver, and will try again: ${String(error)}`);
    });
    if (this.#stopped) return;
    this.#timer = setTimeout(() => void this.#poll(), consumer.max_batch_timeout * 1000);
  }

  async #deliver(
    messages: files.Stored[],
    retry: (message: files.Stored, delaySeconds: number) => Promise<void>,
  ): Promise<void> {
    const { consumer, deliver } = this.options;
    while (messages.length > 0 && !this.#stopped) {
      const batch = messages.splice(0, consumer.max_batch_size);
      const verdicts = await deliver({
        queue: consumer.queue,
        messages: await Promise.all(
          batch.map(async (message) => ({
            id: message.id,
            attempts: message.failures + 1,
            json: await files.read(message),
          })),
        ),
      });
      for (const [at, verdict] of verdicts.entries()) {
        await (verdict === 'ack'
          ? files.remove(batch[at]!)
          : retry(batch[at]!, verdict.delaySeconds));
      }
    }
  }

  async #retry(message: files.Stored, delaySeconds: number): Promise<void> {
    if (message.failures < this.options.consumer.max_retries) {
      const due = Math.ceil(Date.now() + delaySeconds * 1000);
      return files.move(message, { failures: message.failures + 1, due });
    }
    // With a clean record, so that moving the file back is all that it takes.
    await files.move(message, { folder: this.#dead, failures: 0, due: 0 });
    this.#reportDead(1);
  }

  #reportDead(count: number): void {
    this.options.say(
      `The log could not take ${count} queued ${count === 1 ? 'message' : 'messages'}. To try again, move the files in ${this.#dead} to ${this.#waiting}.`,
    );
  }
}
