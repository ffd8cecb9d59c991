/** What every kind of scorer gets for free: tidy input, checked output and a circuit breaker. */
import { significant } from '../lib/numbers';
import { Breaker } from '../upstream/breaker';
import { UpstreamError } from '../upstream/error';
import type { Job, PreparedJob, ScoredChain, ScorerKind } from './scorer';
import { withWholeAnswers } from './whole-answers';
import { withRun } from './wrapping';

const STEP = '1 + 1 = 2.';
/** The smallest job that shows whether a service can score. */
export const PROBE: Job = {
  question: 'What is 1 + 1?',
  history: [],
  chains: [[STEP]],
  answers: [STEP],
};

export function guard(bare: ScorerKind): ScorerKind {
  const kind = withWholeAnswers({ ...bare, prepare: (job) => checked(bare, job) });
  const breaker = new Breaker((calls) => kind.probe?.(calls) ?? kind.prepare(PROBE).run(calls));
  return withRun(kind, (prepared, calls) => breaker.run(calls, () => prepared.run(calls)));
}

function checked(kind: ScorerKind, job: Job): PreparedJob {
  const sent = withoutBlanks(job);
  const prepared = kind.prepare(sent);
  return {
    calls: prepared.calls,
    async run(calls) {
      const { chains, droppedTurns } = await prepared.run(calls);
      for (const [index, steps] of sent.chains.entries()) check(chains[index], steps, job);
      return {
        chains: job.chains.map((steps, index) => withBlanks(chains[index]!, steps)),
        droppedTurns,
      };
    },
  };
}

function check(chain: ScoredChain | undefined, steps: string[], { cannotWin }: Job): void {
  const scores = chain?.scores ?? [];
  const givenUp = scores.length > 0 && scores.length < steps.length && cannotWin?.(scores);
  const inRange = scores.every((score) => score >= 0 && score <= 1);
  if (!inRange || (scores.length !== steps.length && !givenUp))
    throw new UpstreamError('bad_reply');
}

/** A blank step says nothing, but a model that is asked about it may well say No. */
function withoutBlanks(job: Job): Job {
  return { ...job, chains: job.chains.map((steps) => steps.filter((step) => step !== '')) };
}

/** A blank step repeats its neighbour's score. Six digits are all that the log keeps. */
function withBlanks({ scores, analyses, ...rest }: ScoredChain, steps: string[]): ScoredChain {
  let seen = 0;
  const sources = steps
    .map((step) => (step ? seen++ : Math.max(0, seen - 1)))
    .filter((source) => source < scores.length);
  return {
    scores: sources.map((source) => significant(scores[source]!, 6)),
    analyses:
      analyses && sources.map((source, index) => (steps[index] ? analyses[source] : undefined)),
    ...rest,
  };
}
