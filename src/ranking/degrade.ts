/** Scores a pool, or says what is served in place of the scores. */
import { StepvoteError } from '../lib/errors';
import type { Scorer } from '../scorers/scorer';
import { Calls, type Usage } from '../upstream/calls';
import { UpstreamError } from '../upstream/error';
import type { Pool } from './pool';
import type { Notice } from './reply';
import { noScores, scorePool, type Scores } from './scoring';
import { withScorer, type Strategy } from './strategy';

/** A scorer that hangs must leave its fallback some of the deadline. */
const SHARE_BEFORE_FALLBACK = 2 / 3;

export interface Outcome {
  /** What really ran. Null when no scorer answered. */
  strategy: Strategy | null;
  scores: Scores;
  degraded?: Notice;
  /** Set when the caller is owed an error in place of the vote. The log still keeps the request. */
  error?: StepvoteError;
}

interface Terms {
  timeoutMs: number;
  mayDegrade: boolean;
  usage: Usage;
  signal?: AbortSignal;
}

export async function scoreOrDegrade(
  pool: Pool,
  planned: Strategy,
  scorer: Scorer,
  { timeoutMs, mayDegrade, usage, signal }: Terms,
): Promise<Outcome> {
  async function attempt(by: Scorer, strategy: Strategy, ms: number) {
    try {
      const limits = { timeoutMs: ms, maxCalls: by.maxCalls, signal };
      const scores = await Calls.within(limits, usage, (calls) =>
        scorePool(pool, strategy, by, calls),
      );
      return { strategy, scores };
    } catch (error) {
      if (error instanceof UpstreamError || error instanceof StepvoteError) return error;
      throw error;
    }
  }

  const deadline = Date.now() + timeoutMs;
  const fallback = mayDegrade ? scorer.fallback : undefined;
  const first = await attempt(scorer, planned, timeoutMs * (fallback ? SHARE_BEFORE_FALLBACK : 1));
  if (!(first instanceof Error)) return first;

  const unscored = { strategy: null, scores: noScores(pool) };
  if (first instanceof StepvoteError) return { ...unscored, error: first };
  const code = scorerErrorCode(first);
  let cause = `Scorer ${scorer.name} ${first.message}`;
  if (!mayDegrade || code === 'cancelled') {
    return { ...unscored, error: new StepvoteError(code, `${cause}.`) };
  }

  if (fallback) {
    const second = await attempt(fallback, withScorer(planned, fallback), deadline - Date.now());
    if (!(second instanceof Error)) {
      const message = `${cause}, so its fallback ${fallback.name} scored the candidates.`;
      return { ...second, degraded: { code, message } };
    }
    const why = second instanceof UpstreamError ? second.message : 'cannot take so much';
    cause += ` and its fallback ${fallback.name} ${why}`;
  }
  const served = pool.groups.length > 0 ? 'the majority answer' : 'the first complete candidate';
  return { ...unscored, degraded: { code, message: `${cause}, so this is ${served}.` } };
}

export function scorerErrorCode({ reason }: UpstreamError) {
  if (reason === 'cancelled') return reason;
  return reason === 'timeout' ? 'scorer_timeout' : 'scorer_failed';
}
