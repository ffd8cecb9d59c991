/** What one request may spend on generating and scoring, and what it has spent. */
import { Calls, Usage } from '../upstream/calls';
import { UpstreamError } from '../upstream/error';

export interface Limits {
  /** To the generator and the scorer together. */
  calls: number;
  /** Written by the generator. */
  tokens: number;
  timeoutMs: number;
}

export type Limit = 'calls' | 'tokens' | 'steps' | 'time';

/** Thrown through a search to end it. What it had found by then is kept. */
export class BudgetExhausted extends Error {
  constructor(readonly limit: Limit) {
    super(`Out of ${limit}`);
  }
}

export class Budget {
  readonly generator = new Usage();
  readonly scorer = new Usage();
  scorerMs = 0;
  readonly #deadline: number;
  #promisedTokens = 0;

  constructor(
    readonly limits: Limits,
    readonly signal?: AbortSignal,
  ) {
    this.#deadline = Date.now() + limits.timeoutMs;
  }

  get left(): { calls: number; ms: number } {
    return {
      calls: this.limits.calls - this.generator.calls - this.scorer.calls,
      ms: this.#deadline - Date.now(),
    };
  }

  /** Runs `work` on what is left, less what is kept back for later. Running out throws `BudgetExhausted`. */
  async spend<T>(
    usage: Usage,
    work: (calls: Calls) => Promise<T>,
    kept = { calls: 0, ms: 0 },
  ): Promise<T> {
    const [calls, timeoutMs] = [this.left.calls - kept.calls, this.left.ms - kept.ms];
    if (timeoutMs <= 0) throw new BudgetExhausted('time');
    const deadline = Date.now() + timeoutMs;
    try {
      return await Calls.within(
        { timeoutMs, maxCalls: usage.calls + calls, signal: this.signal },
        usage,
        work,
      );
    } catch (error) {
      if (!(error instanceof UpstreamError)) throw error;
      if (error.reason === 'out_of_calls') throw new BudgetExhausted('calls');
      // A timer can fire a little before the clock agrees.
      throw error.reason === 'timeout' && Date.now() >= deadline - 5
        ? new BudgetExhausted('time')
        : error;
    }
  }

  /** Sets tokens aside for `n` writings before they start, so that none can overshoot. */
  async withTokens<T>(
    n: number,
    wanted: number,
    work: (tokensEach: number) => Promise<T>,
  ): Promise<T> {
    const free = this.limits.tokens - this.generator.generated - this.#promisedTokens;
    const each = Math.min(wanted, Math.floor(free / n));
    if (each < 1) throw new BudgetExhausted('tokens');
    this.#promisedTokens += n * each;
    try {
      return await work(each);
    } finally {
      this.#promisedTokens -= n * each;
    }
  }
}
