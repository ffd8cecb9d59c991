import { UpstreamError, type Reason } from './error';

const FAILURES_TO_OPEN = 3;
const COOL_DOWN_MS = 5_000;
const MAX_RETRY_AFTER_MS = 60_000;

/** These depend on what one caller sent or did, so they say nothing of the service's health. */
const CALLERS_OWN = new Set<Reason>(['cancelled', 'out_of_calls', 'too_long', 'rejected']);

/**
 * A circuit breaker. After three failures in a row it refuses at once, and lets one request
 * through every five seconds to see whether the service is back.
 *
 * Callers choose their deadlines, so a timeout only speaks for callers who would wait no longer:
 * an impatient one cannot cut the others off.
 */
export class Breaker {
  #failures: { reason: Reason; timeoutMs: number }[] = [];
  #nextTrialAt = 0;
  #heldUntil = 0;

  constructor(private readonly now: () => number = Date.now) {}

  async run<T>(timeoutMs: number, work: () => Promise<T>): Promise<T> {
    this.#admit(timeoutMs);
    try {
      const result = await work();
      this.#failures = [];
      return result;
    } catch (error) {
      if (error instanceof UpstreamError && !CALLERS_OWN.has(error.reason))
        this.#record(error, timeoutMs);
      throw error;
    }
  }

  #admit(timeoutMs: number): void {
    if (this.now() < this.#heldUntil) throw new UpstreamError('overloaded');
    const telling = this.#failures.filter((failure) => failure.timeoutMs >= timeoutMs);
    if (telling.length < FAILURES_TO_OPEN) return;
    if (this.now() < this.#nextTrialAt) throw new UpstreamError(telling.at(-1)!.reason);
    this.#nextTrialAt = this.now() + COOL_DOWN_MS;
  }

  #record({ reason, retryAfterMs = 0 }: UpstreamError, timeoutMs: number): void {
    const failure = { reason, timeoutMs: reason === 'timeout' ? timeoutMs : Infinity };
    this.#failures = [...this.#failures, failure].slice(-FAILURES_TO_OPEN);
    this.#nextTrialAt = this.now() + COOL_DOWN_MS;
    this.#heldUntil = Math.max(
      this.#heldUntil,
      this.now() + Math.min(retryAfterMs, MAX_RETRY_AFTER_MS),
    );
  }
}
