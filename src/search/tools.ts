/** A search's tools, made of a real generator and scorer under one budget. */
import { StepvoteError } from '../lib/errors';
import type { Generator } from '../llm/generator';
import { scorerErrorCode } from '../ranking/degrade';
import { readPool } from '../ranking/pool';
import { readQuestion } from '../ranking/question';
import { MAX_STEPS, type CandidateObject, type RerankRequest } from '../ranking/request';
import { splitSteps } from '../text/steps';
import { membersByGroup } from '../ranking/vote';
import type { Scorer } from '../scorers/scorer';
import type { Calls } from '../upstream/calls';
import { UpstreamError } from '../upstream/error';
import { BudgetExhausted, type Budget } from './budget';
import type { Chain, Tools } from './chain';
import { settle, type Writer } from './writer';

/** Whole answers are scored after they are written, so writing leaves this much of the time. */
const SCORING_SHARE = 0.2;

export interface Parts {
  /** The request that the chains will be ranked by, less its candidates. */
  ranking: Omit<RerankRequest, 'candidates'>;
  generator: Generator;
  writer: Writer;
  scorer: Scorer;
  budget: Budget;
}

export function toolsOf(parts: Parts): Tools & { droppedTurns: number } {
  const { ranking, writer, scorer, budget } = parts;
  const question = readQuestion(ranking);
  const forScoring = {
    calls: Math.min(1, budget.limits.calls - 1),
    ms: Math.min(scorer.timeoutMs, budget.limits.timeoutMs * SCORING_SHARE),
  };
  return {
    droppedTurns: 0,

    sample: (n) => generating(parts, (calls) => writer.answers(n, calls), forScoring),

    count(chains) {
      const { candidates } = readPool({ ...ranking, candidates: chains.map(candidateOf) });
      return Array.from(membersByGroup(candidates).values(), ({ length }) => length).sort(
        (a, b) => b - a,
      );
    },

    async extend(parents, n) {
      const written = await generating(parts, (calls) =>
        settle(parents.map((parent) => writer.steps(parent, n, calls))),
      );
      const known = written.flat().filter(({ steps, scores }) => steps.length > scores.length);
      if (known.length === 0) return written.flat();
      const job = { ...question, chains: known.map(({ steps }) => steps), known };
      const { chains, droppedTurns } = await scoring(parts, (calls) => scorer.score(job, calls));
      for (const [index, chain] of known.entries()) Object.assign(chain, chains[index]);
      this.droppedTurns = Math.max(this.droppedTurns, droppedTurns);
      return written.flat();
    },
  };
}

/** Runs generator calls, and words their failure for the caller. */
export async function generating<T>(
  { generator, budget }: Parts,
  work: (calls: Calls) => Promise<T>,
  kept?: Budget['left'],
): Promise<T> {
  try {
    return await budget.spend(
      budget.generator,
      (calls) => generator.breaker.run(calls.limits.timeoutMs, () => work(calls)),
      kept,
    );
  } catch (error) {
    if (!(error instanceof UpstreamError)) throw error;
    const message = `Generator ${generator.name} ${error.message}.`;
    if (error.reason === 'too_long')
      throw new StepvoteError('invalid_request', message, 'messages');
    if (error.reason === 'cancelled') throw new StepvoteError('cancelled', message);
    throw new StepvoteError(
      error.reason === 'timeout' ? 'generator_timeout' : 'generator_failed',
      message,
    );
  }
}

async function scoring<T>(
  { scorer, budget }: Parts,
  work: (calls: Calls) => Promise<T>,
): Promise<T> {
  // A scorer that hangs fails at its own deadline, which leaves time to answer without it.
  const spareMs = Math.max(0, budget.left.ms - scorer.timeoutMs);
  const started = Date.now();
  try {
    return await budget.spend(budget.scorer, work, { calls: 0, ms: spareMs });
  } catch (error) {
    const failure =
      error instanceof BudgetExhausted && error.limit === 'time' && spareMs > 0
        ? new UpstreamError('timeout')
        : error;
    if (!(failure instanceof UpstreamError)) throw failure;
    throw new StepvoteError(scorerErrorCode(failure), `Scorer ${scorer.name} ${failure.message}.`);
  } finally {
    budget.scorerMs += Date.now() - started;
  }
}

export function candidateOf({ text, steps, state }: Chain): CandidateObject {
  if (steps.length > 0) return { steps, finish_reason: state === 'finished' ? 'stop' : 'length' };
  // An answer with more steps than can be ranked is a loop, and must not fail the request.
  const loops = splitSteps(text, MAX_STEPS + 1).length > MAX_STEPS;
  return { text, finish_reason: state === 'finished' && !loops ? 'stop' : 'length' };
}
