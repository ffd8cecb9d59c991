import { StepvoteError } from '../errors';
import type { Scorer } from '../scorers/scorer';
import { Calls, type Usage } from '../upstream/calls';
import { UpstreamError } from '../upstream/error';
import { weigher } from './aggregators';
import { readPool, type Pool } from './pool';
import type { Notice } from './reply';
import type { RerankRequest } from './request';
import { noScores, scorePool, suppliedScores, type Scores } from './scoring';
import { chooseStrategy, withScorer, type Strategy } from './strategy';
import { vote, type Ballot, type Vote } from './vote';

/** A scorer that hangs must leave its fallback some of the deadline. */
const SHARE_BEFORE_FALLBACK = 2 / 3;

interface Outcome {
  /** What really ran. Null when no scorer answered. */
  strategy: Strategy | null;
  scores: Scores;
  degraded?: Notice;
  /** Set when the caller is owed an error in place of the vote. The log still keeps the request. */
  error?: StepvoteError;
}

/** All that happened to one request. The reply and the log's row are both views of it. */
export interface Decision extends Outcome, Vote {
  request: RerankRequest;
  pool: Pool;
  /** What was meant to run. */
  planned: Strategy;
  ballots: Ballot[];
  usage: Usage;
  scorerMs: number;
}

/**
 * Groups, scores and ranks a request's candidates. Throws only for an invalid request.
 *
 * @example
 * const decision = await rerank({ question, candidates }, scorers);
 * const reply = toReply(id, decision);
 */
export async function rerank(
  request: RerankRequest,
  scorers: readonly Scorer[],
  signal?: AbortSignal,
): Promise<Decision> {
  const pool = readPool(request);
  const planned = chooseStrategy(request, pool, scorers);
  const usage = { calls: 0, tokens: 0 };

  const started = Date.now();
  const outcome = planned.scorer
    ? await scoreOrDegrade(planned.scorer, { request, pool, planned, usage, signal })
    : { strategy: planned, scores: suppliedScores(pool, planned) };
  const scorerMs = Date.now() - started;

  const { strategy, scores } = outcome;
  const ballots = pool.candidates.map(({ group, complete, steps }, index) => ({
    group,
    complete,
    // A blank candidate's own score must not lift it over one that at least says something.
    score: steps.length > 0 ? scores.candidates[index]!.score : null,
  }));
  const weigh = weigher(strategy?.aggregator ?? 'majority', strategy?.b);
  return { ...outcome, ...vote(ballots, weigh), request, pool, planned, ballots, usage, scorerMs };
}

async function scoreOrDegrade(
  scorer: Scorer,
  {
    request,
    pool,
    planned,
    usage,
    signal,
  }: Pick<Decision, 'request' | 'pool' | 'planned' | 'usage'> & { signal?: AbortSignal },
): Promise<Outcome> {
  const attempt = (by: Scorer, strategy: Strategy, timeoutMs: number) =>
    Calls.within({ timeoutMs, maxCalls: by.maxCalls, signal }, usage, (calls) =>
      scorePool(pool, strategy, by, calls),
    ).then(
      (scores) => ({ strategy, scores }),
      (error: unknown) => {
        if (error instanceof UpstreamError || error instanceof StepvoteError) return error;
        throw error;
      },
    );

  const mayDegrade = request.on_scorer_error !== 'fail';
  const fallback = mayDegrade ? scorer.fallback : undefined;
  const timeoutMs = request.timeout_ms ?? scorer.timeoutMs;
  const deadline = Date.now() + timeoutMs;

  const first = await attempt(
    scorer,
    planned,
    fallback ? timeoutMs * SHARE_BEFORE_FALLBACK : timeoutMs,
  );
  if (!(first instanceof Error)) return first;

  const unscored = { strategy: null, scores: noScores(pool) };
  if (first instanceof StepvoteError) return { ...unscored, error: first };
  const code = CODES[first.reason] ?? 'scorer_failed';
  let cause = `Scorer ${scorer.name} ${first.message}`;
  if (!mayDegrade || code === 'cancelled')
    return { ...unscored, error: new StepvoteError(code, `${cause}.`) };

  if (fallback) {
    const second = await attempt(fallback, withScorer(planned, fallback), deadline - Date.now());
    if (!(second instanceof Error)) {
      return {
        ...second,
        degraded: {
          code,
          message: `${cause}, so its fallback ${fallback.name} scored the candidates.`,
        },
      };
    }
    const why =
      second instanceof UpstreamError ? second.message : 'cannot take a request this large';
    cause += ` and its fallback ${fallback.name} ${why}`;
  }
  const served = pool.groups.length > 0 ? 'the majority answer' : 'the first complete candidate';
  return { ...unscored, degraded: { code, message: `${cause}, so this is ${served}.` } };
}

const CODES: Partial<Record<UpstreamError['reason'], StepvoteError['code']>> = {
  timeout: 'scorer_timeout',
  cancelled: 'cancelled',
};
