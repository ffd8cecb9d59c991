import { validate } from '../../src/lib/validation';
import { planRanking } from '../../src/ranking/plan';
import { readPool } from '../../src/ranking/pool';
import { toReply } from '../../src/ranking/reply';
import { RerankRequest } from '../../src/ranking/request';
import { rerank } from '../../src/ranking/rerank';
import { createScorers, ScorersConfig } from '../../src/scorers';
import { guard } from '../../src/scorers/guard';
import type { Job, Scorer } from '../../src/scorers/scorer';
import { markedScore } from './upstream';

/** Scores each step by its mark, gives up chains that cannot win, and remembers what it was asked. */
export function markScorer(settings: Partial<Scorer> = {}) {
  const jobs: Job[] = [];
  const kind = guard({
    ready: async () => undefined,
    prepare: (job) => ({
      calls: 1,
      async run() {
        jobs.push(job);
        const chains = job.chains.map((steps) => {
          const scores = steps.map(markedScore);
          const stop = scores.findIndex((_, step) => job.cannotWin?.(scores.slice(0, step + 1)));
          return { scores: stop < 0 ? scores : scores.slice(0, stop + 1) };
        });
        return { chains, droppedTurns: 0 };
      },
    }),
  });
  return {
    ...kind,
    name: 'marks',
    kind: 'test',
    timeoutMs: 30_000,
    maxCalls: 100,
    jobs,
    ...settings,
  };
}

export const scorersFrom = (config: unknown) => createScorers(validate(ScorersConfig, config));

export async function rank(body: object, scorers: Scorer[] = [markScorer()]) {
  const request = validate(RerankRequest, 'messages' in body ? body : { question: 'Q?', ...body });
  const pool = readPool(request);
  const decision = await rerank(
    pool,
    planRanking({ asked: request, scorers, supplied: pool.supplied }),
  );
  if (decision.error) throw decision.error;
  return toReply('id', decision, request.top_n);
}

/** A candidate with the given answer, whose first steps score as given. Its last scores 1. */
export const says = (answer: string | number, ...scores: number[]) =>
  [...scores.map((score) => `Working {${score}}.`), `{1} The answer is ${answer}.`].join('\n\n');

/** A candidate that brings its own step scores. */
export const scored = (answer: string | number, ...scores: number[]) => ({
  text: says(answer, ...scores),
  step_scores: [...scores, 1],
});
