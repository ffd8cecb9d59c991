import { Usage } from '../upstream/calls';
import { weigher } from './aggregators';
import { scoreOrDegrade, type Outcome } from './degrade';
import { readPool, type Pool } from './pool';
import { reduce } from './reducers';
import type { RerankRequest, StrategyFields } from './request';
import { suppliedScores } from './scoring';
import { chooseStrategy, type Choices, type Strategy } from './strategy';
import { vote, type Ballot, type Vote } from './vote';

/** All that happened to one request. The reply and the log's row are both views of it. */
export interface Decision extends Outcome, Vote {
  request: RerankRequest;
  choices: Choices;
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
 * const decision = await rerank({ question, candidates }, { scorers });
 * const reply = toReply(id, decision);
 */
export async function rerank(
  request: RerankRequest,
  choices: Choices,
  signal?: AbortSignal,
): Promise<Decision> {
  const pool = readPool(request);
  const planned = chooseStrategy(request, pool, choices);
  const { scorer } = planned;
  const usage = new Usage();

  const started = Date.now();
  const outcome = scorer
    ? await scoreOrDegrade(pool, planned, scorer, {
        timeoutMs: request.timeout_ms ?? scorer.timeoutMs,
        mayDegrade: request.on_scorer_error !== 'fail',
        usage,
        signal,
      })
    : { strategy: planned, scores: suppliedScores(pool, planned) };
  const scorerMs = Date.now() - started;

  const { strategy, scores } = outcome;
  const ballots = pool.candidates.map(({ group, complete, steps }, index) => ({
    group,
    complete,
    // A blank candidate's own score must not lift it over one that at least says something.
    score: steps.length > 0 ? scores.candidates[index]!.score : null,
  }));
  const result = vote(ballots, weigher(strategy?.aggregator ?? 'majority', strategy?.b));
  return { ...outcome, ...result, request, choices, pool, planned, ballots, usage, scorerMs };
}

/** The candidate that the same scores, all of them known, would have served under other defaults. */
export function winnerUnder(decision: Decision, defaults: StrategyFields): number {
  const { request, pool, choices, scores } = decision;
  const { reducer, aggregator, b } = chooseStrategy(request, pool, { ...choices, defaults });
  const ballots = decision.ballots.map((ballot, index) => {
    const steps = scores.candidates[index]!.scores;
    return steps.length > 0 ? { ...ballot, score: reduce(reducer, steps) } : ballot;
  });
  return vote(ballots, weigher(aggregator, b)).order[0]!;
}
