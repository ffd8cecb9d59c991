import { StepvoteError } from '../lib/errors';
import { range } from '../lib/numbers';
import type { Job, ScoredChain, Scorer } from '../scorers/scorer';
import type { Calls } from '../upstream/calls';
import { weigher } from './aggregators';
import { LAZY_ROUNDS, planRound } from './lazy';
import type { Pool } from './pool';
import { onlyFalls, reduce } from './reducers';
import type { Strategy } from './strategy';
import { membersByGroup } from './vote';

export interface Scores {
  /** One for each candidate. `score` is null unless all of its steps were scored. */
  candidates: (ScoredChain & { score: number | null })[];
  droppedTurns: number;
}

export function noScores({ candidates }: Pool): Scores {
  return { candidates: candidates.map(() => ({ score: null, scores: [] })), droppedTurns: 0 };
}

export function suppliedScores({ candidates }: Pool, { reducer }: Strategy): Scores {
  return {
    candidates: candidates.map(({ ownScore, ownStepScores }) => ({
      score: ownStepScores ? reduce(reducer, ownStepScores) : ownScore,
      scores: ownStepScores ?? [],
    })),
    droppedTurns: 0,
  };
}

/** Scores the candidates that can win or, under the lazy plan, those that could change the answer. */
export async function scorePool(
  pool: Pool,
  strategy: Strategy,
  scorer: Scorer,
  calls: Calls,
): Promise<Scores> {
  const { question, history, candidates } = pool;
  const { reducer, aggregator } = strategy;
  const jobFor = (indices: number[]): Job => ({
    question,
    history,
    chains: indices.map((index) => candidates[index]!.steps),
  });
  const result = noScores(pool);
  // A chain that was given up holds its prefix's score here: an upper bound, too low to win.
  const known: (number | null)[] = candidates.map(() => null);

  const score = async (indices: number[], cannotWin?: Job['cannotWin']): Promise<void> => {
    const { chains, droppedTurns } = await scorer.score({ ...jobFor(indices), cannotWin }, calls);
    result.droppedTurns = Math.max(result.droppedTurns, droppedTurns);
    for (const [position, index] of indices.entries()) {
      const chain = chains[position]!;
      known[index] = reduce(reducer, chain.scores);
      const finished = chain.scores.length === candidates[index]!.steps.length;
      result.candidates[index] = { ...chain, score: finished ? known[index] : null };
    }
  };

  const contenders = contendersOf(pool);
  if (contenders.length === 0) return result;
  checkBudget(scorer, jobFor(contenders));
  if (strategy.scoring === 'full') {
    await score(contenders);
    return result;
  }

  const groups =
    pool.groups.length > 0
      ? [...membersByGroup(candidates).values()]
      : contenders.map((index) => [index]);
  const weigh = weigher(aggregator, strategy.b);
  const prefixesBound = aggregator === 'bon' && onlyFalls(reducer);
  for (let round = 1; round <= LAZY_ROUNDS; round++) {
    const indices = planRound(groups, known, weigh, round);
    if (indices.length === 0) break;
    const toBeat = Math.max(...known.map((value) => value ?? 0));
    if (!prefixesBound) await score(indices);
    // One whole chain first, to set the score that the others have to stay above.
    else if (round === 1) await score(indices.slice(0, 1));
    else await score(indices, (prefix) => reduce(reducer, prefix) < toBeat);
  }
  return result;
}

/** The complete candidates. Cut-off ones are worth a scorer's time only when there are no others. */
function contendersOf({ candidates }: Pool): number[] {
  const withSteps = range(candidates.length).filter((index) => candidates[index]!.steps.length > 0);
  const complete = withSteps.filter((index) => candidates[index]!.complete);
  return complete.length > 0 ? complete : withSteps;
}

function checkBudget(scorer: Scorer, job: Job): void {
  const planned = scorer.calls(job);
  if (planned <= scorer.maxCalls) return;
  throw new StepvoteError(
    'over_budget',
    `scoring these takes up to ${planned} calls, and scorer ${scorer.name} allows ${scorer.maxCalls}; ` +
      "send fewer candidates or steps, or lower the scorer's samples or raise its max_calls",
    'candidates',
  );
}
