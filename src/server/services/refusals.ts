/** Counts refused requests in memory, so that a flood of them costs D1 one write a second. */
import { reportFault } from '../../lib/report';
import type { Database } from '../store/log';
import { addRefusals, type RefusalCount } from '../store/refusals';
import { GRAIN_MS } from '../store/rollups';

const GATHER_MS = 1_000;

export class RefusalCounter {
  #counts = new Map<string, RefusalCount>();
  #writeAt = 0;

  constructor(private readonly db: Database) {}

  /** For `waitUntil`. None of the three is a caller's text, so there can be only so many counts. */
  async add(refusal: Pick<RefusalCount, 'key' | 'route' | 'code'>): Promise<void> {
    const now = Date.now();
    this.#merge({ ...refusal, period: now - (now % GRAIN_MS.hour), requests: 1 });
    // An earlier request is waiting to write, and will take this count along.
    if (now < this.#writeAt) return;
    this.#writeAt = now + GATHER_MS;
    await scheduler.wait(GATHER_MS);
    await this.write();
  }

  /** Never rejects. What D1 refuses is kept for the next write. */
  async write(): Promise<void> {
    const counts = [...this.#counts.values()];
    if (counts.length === 0) return;
    this.#counts = new Map();
    try {
      await addRefusals(this.db, counts);
    } catch (error) {
      reportFault('refusals_write_failed', undefined, error);
      for (const count of counts) this.#merge(count);
    }
  }

  #merge({ requests, ...what }: RefusalCount): void {
    const id = JSON.stringify([what.period, what.key, what.route, what.code]);
    this.#counts.set(id, { ...what, requests: requests + (this.#counts.get(id)?.requests ?? 0) });
  }
}
