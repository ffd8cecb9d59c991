/** Gets each entry into D1, or failing that into the queue. */
import { reportFault } from '../../lib/report';
import { withinMs } from '../../lib/time';
import type { Entry } from '../store/entry';
import { writeEntries, type Database } from '../store/log';
import { enqueue, type LogQueue } from './log-queue';

/** Entries that arrive this close together share a transaction. D1 runs one query at a time. */
const GATHER_MS = 50;
const BATCH = { entries: 32, chars: 500_000 };

/** Three tries end within the 30 seconds that a Worker has after its reply. */
const TIMEOUT_MS = 4_000;
const PAUSES_MS = [0, 1_000, 3_000];

export class LogWriter {
  /** Entries that no request has yet taken on to write. */
  #waiting: Entry[] = [];
  readonly #unwritten = new Map<string, Entry>();

  constructor(
    private readonly db: Database,
    private readonly queue: LogQueue,
  ) {}

  /** For `waitUntil`. Each request takes a turn, so an entry never depends on another's request living on. */
  async add(entry: Entry): Promise<void> {
    this.#waiting.push(entry);
    this.#unwritten.set(entry.row.id, entry);
    await scheduler.wait(GATHER_MS);
    if (!this.#waiting.includes(entry)) return;
    const batch = this.#takeBatchFrom(entry);
    await this.#store(batch);
    for (const { row } of batch) this.#unwritten.delete(row.id);
  }

  /** Writes now the matching entries that this isolate still holds, so that they can be read. */
  async flush(matches: (row: Entry['row']) => boolean): Promise<void> {
    for (const entry of [...this.#unwritten.values()].filter(({ row }) => matches(row))) {
      await writeEntries(this.db, [entry]);
      this.#unwritten.delete(entry.row.id);
      this.#waiting = this.#waiting.filter((other) => other !== entry);
    }
  }

  #takeBatchFrom(first: Entry): Entry[] {
    const start = this.#waiting.indexOf(first);
    let chars = 0;
    const following = this.#waiting.slice(start, start + BATCH.entries);
    const fitting = following.filter(({ row, stepScores = '', text = '' }) => {
      chars += row.candidate_groups.length * 80 + stepScores.length + text.length;
      return chars <= BATCH.chars;
    });
    return this.#waiting.splice(start, Math.max(1, fitting.length));
  }

  async #store(batch: Entry[]): Promise<void> {
    const { id } = batch[0]!.row;
    const ways = {
      log_write_failed: () => writeEntries(this.db, batch),
      log_spill_failed: () => enqueue(this.queue, batch),
    };
    for (const pause of PAUSES_MS) {
      if (pause) await scheduler.wait(pause);
      for (const [failure, way] of Object.entries(ways)) {
        try {
          await withinMs(TIMEOUT_MS, way());
          return;
        } catch (error) {
          reportFault(failure, id, error);
        }
      }
    }
    for (const { row } of batch) reportFault('log_entry_lost', row.id, undefined);
  }
}
