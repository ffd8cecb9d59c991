import { UpstreamError } from '../upstream/error';
import type { Scorer } from './scorer';

/**
 * A scorer in its role as a fallback, with a cap on calls a minute. Without one, a dead GPU would
 * send all of its traffic to a service that charges by the token.
 */
export function asFallback(scorer: Scorer, callsPerMinute: number, now = Date.now): Scorer {
  let spent: { at: number; calls: number }[] = [];
  return {
    ...scorer,
    fallback: undefined,
    async score(job, calls) {
      spent = spent.filter(({ at }) => at > now() - 60_000);
      const entry = { at: now(), calls: scorer.calls(job) };
      const total = spent.reduce((sum, earlier) => sum + earlier.calls, entry.calls);
      if (total > callsPerMinute) throw new UpstreamError('out_of_calls');
      spent.push(entry);
      const before = calls.usage.calls;
      try {
        return await scorer.score(job, calls);
      } finally {
        // The plan held the place. Retries make more calls than it, and a shared `n` fewer.
        entry.calls = calls.usage.calls - before;
      }
    },
  };
}
