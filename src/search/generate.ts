/** Generate and choose: a search for candidates, then the same stages as any other pool's. */
import type { SearchName } from '.';
import { howManyFit, sum } from '../lib/numbers';
import type { Generator } from '../llm/generator';
import { decide, type Decision } from '../ranking/decide';
import type { Prompt } from '../ranking/pool';
import type { CandidateObject } from '../ranking/request';
import { failed, scorePool, withKnownScores, type ScoreContext } from '../ranking/score';
import { MAX_CONCURRENT_CALLS, type Usage } from '../upstream/calls';
import { Budget, type Limit } from './budget';
import { START } from './chain';
import { explore } from './explore';
import type { SearchPlan } from './plan';
import { candidateOf, poolOfChains } from './tools';
import { Writer, type WritingRequest } from './writer';

/** Each open call holds a copy of the conversation. Together they hold about this much, or one copy. */
const CHARACTERS_IN_FLIGHT = 1_500_000;

export interface Task {
  generator: Generator;
  /** What the generator is asked. */
  chat: WritingRequest;
  /** What the scorer is asked. */
  prompt: Prompt;
}

export interface Generation {
  decision: Decision;
  /** What was chosen among, as `/rerank` would have been sent it. */
  candidates: CandidateObject[];
  /** The winner, as it was written. */
  answer: string;
  finishReason: 'stop' | 'length';
  search: SearchName;
  stoppedBy: Limit | null;
  generatorUsage: Usage;
}

export async function generate(
  { generator, chat, prompt }: Task,
  plan: SearchPlan,
  caller: Pick<ScoreContext, 'caller' | 'signal'> = {},
): Promise<Generation> {
  const budget = new Budget(plan.limits, caller, callsAtOnce(prompt));
  const writer = new Writer(generator, chat, budget);
  const found = await explore(plan.search, { prompt, plan, generator, writer, budget });

  const chains = found.chains.length > 0 ? found.chains : [START];
  const pool = poolOfChains(prompt, chains);
  const stepwise = found.search !== 'sample';
  const ranking = stepwise ? plan.stepRanking : plan.ranking;
  const score = async () => {
    if (found.error) return failed(pool, found.error);
    const scored = stepwise
      ? withKnownScores(pool, ranking, { ...found, chains })
      : await scorePool(pool, ranking, budget.forScoring());
    return { ...scored, degraded: found.degraded ?? scored.degraded };
  };
  const decision = decide(await score(), ranking, budget.scorer);

  const { text, state } = chains[decision.order[0]!]!;
  return {
    decision,
    candidates: chains.map(candidateOf),
    answer: text,
    finishReason: found.stoppedBy || state !== 'finished' ? 'length' : 'stop',
    search: found.search,
    stoppedBy: found.stoppedBy ?? null,
    generatorUsage: budget.generator,
  };
}

function callsAtOnce({ question, history }: Prompt): number {
  const characters = sum([question, ...history].map(({ length }) => length));
  return howManyFit(characters, CHARACTERS_IN_FLIGHT, MAX_CONCURRENT_CALLS);
}
