/** Long computations that can pause, so that an isolate goes on answering its other requests. */

/** It yields about how many microseconds it has just taken. A Worker's clock stands still while it computes. */
export type Work<T> = Generator<number, T, void>;

/** A live request waits for one turn at each of its several awaits. */
const TURN_MICROSECONDS = 2_000;

export function finish<T>(work: Work<T>): T {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

export async function finishInTurns<T>(work: Work<T>): Promise<T> {
  for (let spent = 0; ;) {
    const step = work.next();
    if (step.done) return step.value;
    spent += step.value;
    if (spent < TURN_MICROSECONDS) continue;
    spent = 0;
    await pause();
  }
}

/** Lets whatever else is waiting run. */
export function pause(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, 0));
}

/** As `items.map`, where each item takes about `microseconds`. */
export function* mapping<T, U>(
  items: readonly T[],
  microseconds: (item: T) => number,
  convert: (item: T, index: number) => U,
): Work<U[]> {
  const results: U[] = [];
  let spent = 0;
  for (const item of items) {
    results.push(convert(item, results.length));
    spent += microseconds(item);
    if (spent < TURN_MICROSECONDS / 10) continue;
    yield spent;
    spent = 0;
  }
  yield spent;
  return results;
}
