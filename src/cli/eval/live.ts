/** Gets step scores from a running stepvote, and keeps them so that no row is scored twice. */
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError, type RerankReply, type RerankRequest, type Stepvote } from '../../client';
import { Failure } from '../failure';
import type { Journal } from '../journal';

/** Rows wait for one another at the scorer, and nobody is waiting for a chat reply. */
export const TIMEOUT_MS = 290_000;

/** Each candidate's step scores. `name` is the row's, for messages. */
export type ScoreLive = (name: string, request: RerankRequest) => Promise<number[][]>;

export function liveScorer(
  client: Stepvote,
  journal: Journal,
  options: { scorer: string; model?: string; format?: string },
): ScoreLive {
  const { scorer } = options;
  return (name, request) => {
    const candidates = request.candidates.map((candidate) =>
      typeof candidate === 'string' || candidate === null
        ? candidate
        : { ...candidate, score: undefined, step_scores: undefined },
    );
    // A whole strategy keeps the request out of experiments, and a degraded reply has no use here.
    const strategy = {
      scorer,
      reducer: 'min',
      aggregator: 'wmv',
      scoring: 'full',
      on_scorer_error: 'fail',
    } as const;
    const body = { ...request, candidates, ...strategy, timeout_ms: TIMEOUT_MS };
    return journal.once([options.model, options.format, body], async () =>
      scoresIn(await retryIfRateLimited(name, () => client.rerank(body))),
    );
  };
}

/** Waits out a rate limit or a busy server. Any other failure ends the run, which the same command resumes. */
export async function retryIfRateLimited<T>(name: string, call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.details.status !== 429)
      throw new Failure(`${name}: ${error.message}\nRun the same command again to resume.`);
    await sleep(error.details.retryAfterMs ?? 1000);
    return retryIfRateLimited(name, call);
  }
}

function scoresIn({ results }: RerankReply): number[][] {
  return results
    .toSorted((a, b) => a.index - b.index)
    .map(({ steps }) => steps.flatMap(({ score }) => score ?? []));
}
