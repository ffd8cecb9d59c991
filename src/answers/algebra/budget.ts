/** Thrown for an expression that has no exact value here: unknown, undefined or too much work. */
export class NoExactValue extends Error {}

/** A step is about one small BigInt operation, so that one answer takes a few milliseconds at most. */
const STEPS_PER_ANSWER = 40_000;

/** A request's budget grows with its size, so that time stays linear. */
const STEPS_PER_REQUEST = { base: 60_000, perCharacter: 2 };

// Work is counted, not timed: a key must not depend on the machine's load, and a deployed
// Worker's clock stands still. Evaluation is synchronous, so these counters serve every request.
let requestStepsLeft = Infinity;
let answerStepsLeft = 0;

/** Runs `work` on the one budget of a request whose candidates have `characters` in all. */
export function withRequestBudget<T>(characters: number, work: () => T): T {
  requestStepsLeft = STEPS_PER_REQUEST.base + STEPS_PER_REQUEST.perCharacter * characters;
  try {
    return work();
  } finally {
    requestStepsLeft = Infinity;
  }
}

/** Starts on another answer, which may use what is left of the request's budget up to its own cap. */
export function startAnswer(): void {
  answerStepsLeft = Math.min(STEPS_PER_ANSWER, requestStepsLeft);
}

export function spend(steps: number): void {
  if (answerStepsLeft < steps) {
    answerStepsLeft = 0;
    throw TOO_MUCH_WORK;
  }
  answerStepsLeft -= steps;
  requestStepsLeft -= steps;
}

/** Made once, since an error's stack trace costs more than most keys do. */
const TOO_MUCH_WORK = new NoExactValue('too much work');

/** The result of a computation, or null when it has no exact value. */
export function attempt<T>(compute: () => T): T | null {
  try {
    return compute();
  } catch (error) {
    if (error instanceof NoExactValue) return null;
    throw error;
  }
}
