/** The scores of a pool's candidates, wherever they came from. */
import { range } from '../lib/numbers';
import type { ScoredChain } from '../scorers/scorer';
import type { Pool } from './pool';
import { reduce, type Reducer } from './reducers';

export interface Scores {
  /** One for each candidate. `score` is null unless it was scored to its end. */
  candidates: (ScoredChain & { score: number | null })[];
  /** How many of the oldest turns did not fit in the scorer's context. */
  droppedTurns: number;
  /** The candidates that were more than the scorer could take. */
  tooLong: number[];
}

export function noScores({ candidates }: Pool): Scores {
  return {
    candidates: candidates.map(() => ({ score: null, scores: [] })),
    droppedTurns: 0,
    tooLong: [],
  };
}

export function suppliedScores(pool: Pool, reducer: Reducer): Scores {
  const candidates = pool.candidates.map(({ ownScore, ownStepScores }) => ({
    score: ownStepScores ? reduce(reducer, ownStepScores) : ownScore,
    scores: ownStepScores ?? [],
  }));
  return { ...noScores(pool), candidates };
}

/** The complete candidates. Cut-off ones are worth a scorer's time only when there are no others. */
export function contendersOf({ candidates }: Pool, tooLong: readonly number[] = []): number[] {
  const withSteps = range(candidates.length).filter(
    (index) => candidates[index]!.steps.length > 0 && !tooLong.includes(index),
  );
  const complete = withSteps.filter((index) => candidates[index]!.complete);
  return complete.length > 0 ? complete : withSteps;
}
