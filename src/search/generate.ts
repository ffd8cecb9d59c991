/** Generate and choose: a search for candidates, then the same ranking as any other pool's. */
import type { ChatRequest } from '../llm/chat';
import type { Generator } from '../llm/generator';
import type { RerankRequest } from '../ranking/request';
import { rerank, type Decision } from '../ranking/rerank';
import { chooseScorer, type Choices } from '../ranking/strategy';
import type { Scorer } from '../scorers/scorer';
import type { Usage } from '../upstream/calls';
import { UpstreamError } from '../upstream/error';
import { SEARCHES, type SearchName } from '.';
import { Budget, type Limit } from './budget';
import { START, type Chain } from './chain';
import { explore } from './explore';
import type { SearchOptions } from './request';
import { candidateOf } from './tools';
import { Writer } from './writer';

export interface Task {
  generator: Generator;
  /** What the generator is asked. Its `max_tokens` limits one answer. */
  chat: ChatRequest;
  /** What the scorer is asked. */
  question: Pick<RerankRequest, 'messages' | 'user'>;
  options: SearchOptions;
}

export interface Generation {
  decision: Decision;
  /** The winner, as it was written. */
  answer: string;
  finishReason: 'stop' | 'length';
  search: SearchName;
  stoppedBy: Limit | null;
  generatorUsage: Usage;
}

export async function generate(
  { generator, chat, question, options }: Task,
  choices: Choices & { defaults?: { search?: SearchName | null } },
  signal?: AbortSignal,
): Promise<Generation> {
  const {
    search: asked,
    n,
    width,
    iterations,
    max_calls,
    max_tokens,
    max_steps,
    timeout_ms,
    ...fields
  } = options;
  const ranking = { ...question, ...fields };
  // Ranking a blank candidate calls nobody, and finds what is wrong before anything is paid for.
  await rerank({ ...ranking, candidates: [''] }, choices);

  const search = asked ?? choices.defaults?.search ?? 'sample';
  const reducer = options.reducer ?? choices.defaults?.reducer ?? SEARCHES[search].reducer;
  const scorer = chooseScorer(options, choices);
  const budget = new Budget(
    { calls: max_calls, tokens: max_tokens, timeoutMs: timeout_ms },
    signal,
  );
  const writer = new Writer(generator, chat, budget, max_steps);
  const settings = { n, width, iterations, reducer: reducer ?? 'min' };
  const found = await explore(search, !!asked, settings, {
    ranking,
    generator,
    writer,
    scorer,
    budget,
  });

  const chains = found.chains.length > 0 ? found.chains : [START];
  const stepwise = found.search !== 'sample';
  const final =
    stepwise || found.error
      ? recalling(scorer, chains, found.droppedTurns)
      : within(scorer, budget.left.calls);
  const decision = await rerank(
    {
      ...ranking,
      candidates: chains.map(candidateOf),
      timeout_ms: Math.max(1, Math.min(scorer.timeoutMs, budget.left.ms)),
      ...(stepwise && { reducer, scoring: 'full', on_scorer_error: 'degrade' }),
    },
    { ...choices, scorers: choices.scorers.map((other) => (other === scorer ? final : other)) },
    signal,
  );
  decision.usage.calls += budget.scorer.calls;
  decision.usage.tokens += budget.scorer.tokens;

  const { text, state } = chains[decision.order[0]!]!;
  return {
    decision: {
      ...decision,
      scorerMs: decision.scorerMs + budget.scorerMs,
      degraded: found.error ? undefined : (found.degraded ?? decision.degraded),
      error: found.error ?? decision.error,
    },
    answer: text,
    finishReason: found.stoppedBy || state !== 'finished' ? 'length' : 'stop',
    search: found.search,
    stoppedBy: found.stoppedBy ?? null,
    generatorUsage: budget.generator,
  };
}

/** The scorer with only so many calls left. Running out degrades the vote; it is no fault of the request. */
function within(scorer: Scorer, calls: number): Scorer {
  const { maxCalls, fallback } = scorer;
  return {
    ...scorer,
    calls: () => 0,
    maxCalls: Math.min(maxCalls, calls),
    fallback: fallback && within(fallback, calls),
  };
}

/** The scorer as it has already spoken of these chains. It makes no call. */
function recalling(scorer: Scorer, chains: Chain[], droppedTurns: number): Scorer {
  const scored = chains.filter(({ steps, scores }) => steps.length === scores.length);
  const bySteps = new Map(scored.map((chain) => [JSON.stringify(chain.steps), chain]));
  return {
    ...within(scorer, 0),
    fallback: undefined,
    score(job) {
      const recalled = job.chains.flatMap((steps) => bySteps.get(JSON.stringify(steps)) ?? []);
      if (recalled.length < job.chains.length)
        return Promise.reject(new UpstreamError('out_of_calls'));
      return Promise.resolve({ chains: recalled, droppedTurns });
    },
  };
}
