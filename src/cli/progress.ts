/** Slow work over many rows: a few at a time, with progress on stderr. */

export interface Pace {
  /** What is being done, such as "Scored". */
  verb: string;
  total: number;
  concurrency: number;
  /** More to show, such as tokens spent. */
  detail?: () => string;
}

export async function mapWithProgress<T, R>(
  items: AsyncIterable<T>,
  { verb, total, concurrency, detail }: Pace,
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  const { isTTY } = process.stderr;
  const started = Date.now();
  let shownAt = started;
  let done = 0;

  function show(): void {
    if (done < total && Date.now() - shownAt < (isTTY ? 200 : 10_000)) return;
    shownAt = Date.now();
    const secondsLeft = Math.ceil((((shownAt - started) / done) * (total - done)) / 1000);
    const left =
      secondsLeft > 90 ? `${Math.ceil(secondsLeft / 60)} min left` : `${secondsLeft} s left`;
    const line = [`${verb} ${done} of ${total}`, detail?.(), done < total && left]
      .filter(Boolean)
      .join(', ');
    process.stderr.write(isTTY ? `\r\x1b[K${line}${done < total ? '' : '\n'}` : `${line}\n`);
  }

  const results: R[] = [];
  const failures: unknown[] = [];
  const running = new Set<Promise<void>>();
  let count = 0;
  for await (const item of items) {
    if (running.size >= concurrency) await Promise.race(running);
    if (failures.length > 0) break;
    const index = count++;
    const task: Promise<void> = work(item)
      .then((result) => {
        results[index] = result;
        done++;
        show();
      })
      .catch((error: unknown) => void failures.push(error))
      .finally(() => running.delete(task));
    running.add(task);
  }
  // Work under way is paid for, so it finishes and reaches the journal before a failure is reported.
  await Promise.all(running);
  if (failures.length > 0) throw failures[0];
  return results;
}
