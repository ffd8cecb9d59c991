/** Counts refused requests in memory, so that a flood of them costs D1 one write in ten seconds. */
import { reportFault } from '../../lib/report';
import type { Database } from '../store/log';
import { addRefusals, type RefusalCount } from '../store/refusals';
import { GRAIN_MS } from '../store/rollups';

const WRITE_EVERY_MS = 10_000;

export class RefusalCounter {
  #counts = new Map<string, RefusalCount>();
  #writtenAt = -Infinity;

  constructor(
    private readonly db: Database,
    private readonly now: () => number = Date.now,
  ) {}

  /** None of the three is a caller's text, so there can be only so many counts. */
  add(refusal: Pick<RefusalCount, 'key' | 'route' | 'code'>): void {
    const period = this.now() - (this.now() % GRAIN_MS.hour);
    this.#merge({ ...refusal, period, requests: 1 });
  }

  get isDue(): boolean {
    return this.#counts.size > 0 && this.now() - this.#writtenAt >= WRITE_EVERY_MS;
  }

  /** Never rejects. What D1 refuses is kept for the next write. */
  async write(): Promise<void> {
    const counts = [...this.#counts.values()];
    if (counts.length === 0) return;
    this.#counts = new Map();
    this.#writtenAt = this.now();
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
