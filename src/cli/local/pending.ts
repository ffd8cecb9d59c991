import { withinMs } from '../../lib/time';

/** Work that has begun and not yet ended. */
export class Pending {
  readonly #work = new Set<Promise<unknown>>();

  add<T>(work: Promise<T>): Promise<T> {
    const forget = () => this.#work.delete(work);
    this.#work.add(work);
    work.then(forget, forget);
    return work;
  }

  /** Waits for what is pending now, but no longer than `ms`. */
  async settled(ms: number): Promise<void> {
    await withinMs(ms, Promise.allSettled(this.#work)).catch(() => undefined);
  }
}
