/** Thrown for an expression that has no exact value here: unknown, undefined or too much work. */
export class NoExactValue extends Error {}

/** A step is about one small BigInt operation, so that the whole budget is a few milliseconds. */
const STEPS_PER_ANSWER = 40_000;

// Work is counted, not timed: a key must not depend on the machine's load, and a deployed
// Worker's clock stands still. Evaluation is synchronous, so one counter serves every request.
let stepsLeft = 0;

export function resetBudget(): void {
  stepsLeft = STEPS_PER_ANSWER;
}

export function spend(steps: number): void {
  stepsLeft -= steps;
  if (stepsLeft < 0) throw new NoExactValue('too much work');
}

/** The result of a computation, or null when it has no exact value. */
export function attempt<T>(compute: () => T): T | null {
  try {
    return compute();
  } catch (error) {
    if (error instanceof NoExactValue) return null;
    throw error;
  }
}
