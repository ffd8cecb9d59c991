/** Keeps each result of slow work in a file as it arrives, so that an interrupted run can resume. */
import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { say } from './failure';

export class Journal {
  private constructor(
    private readonly file: string,
    private readonly results: Map<string, Promise<unknown>>,
  ) {}

  static async open(file: string): Promise<Journal> {
    const results = new Map<string, Promise<unknown>>();
    for await (const line of existsSync(file) ? (await open(file)).readLines() : []) {
      try {
        const [key, result] = JSON.parse(line) as [string, unknown];
        results.set(key, Promise.resolve(result));
      } catch {
        // A kill can leave half a line. That piece of work is done again.
      }
    }
    if (results.size > 0) say(`Resuming with ${results.size} results from ${file}.`);
    return new Journal(file, results);
  }

  /** The result of `work`, which runs unless it already has for the same `input`. */
  once<T>(input: unknown, work: () => Promise<T>): Promise<T> {
    const key = createHash('sha256').update(JSON.stringify(input)).digest('base64url');
    const record = (result: T) => {
      // The line break comes first, so that half a line cannot spoil the next one.
      appendFileSync(this.file, `\n${JSON.stringify([key, result])}`, { mode: 0o600 });
      return result;
    };
    if (!this.results.has(key)) this.results.set(key, work().then(record));
    return this.results.get(key) as Promise<T>;
  }

  remove(): void {
    rmSync(this.file, { force: true });
  }
}
