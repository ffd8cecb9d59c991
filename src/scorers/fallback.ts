import type { Calls } from '../upstream/calls';
import { UpstreamError } from '../upstream/error';
import type { PreparedJob, ScoredJob, Scorer } from './scorer';
import { withRun } from './wrapping';

/**
 * A scorer in its role as a fallback, with a cap on calls a minute. Without one, a dead GPU would
 * send all of its traffic to a service that charges by the token.
 */
export function asFallback(scorer: Scorer, callsPerMinute: number, now = Date.now): Scorer {
  let spent: { at: number; calls: number }[] = [];

  async function run(prepared: PreparedJob, calls: Calls): Promise<ScoredJob> {
    spent = spent.filter(({ at }) => at > now() - 60_000);
    const entry = { at: now(), calls: prepared.calls };
    const total = spent.reduce((sum, earlier) => sum + earlier.calls, entry.calls);
    if (total > callsPerMinute) {
      const cap = `its fallback_calls_per_minute of ${callsPerMinute}`;
      const why =
        entry.calls > callsPerMinute
          ? `would need up to ${entry.calls} calls, more than ${cap}`
          : `has too little left of ${cap}`;
      throw new UpstreamError('out_of_calls', undefined, why);
    }
    spent.push(entry);
    const before = calls.usage.calls;
    try {
      return await prepared.run(calls);
    } finally {
      // The planned calls were only a reservation. Retries make more, and a shared `n` fewer.
      entry.calls = calls.usage.calls - before;
    }
  }

  return { ...withRun(scorer, run), fallback: undefined };
}
