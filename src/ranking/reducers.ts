import { mean, significant } from '../lib/numbers';

/** Reducers turn a candidate's step scores into one score. */
const REDUCERS = {
  min: (scores) => Math.min(...scores),
  last: (scores) => scores.at(-1)!,
  mean,
  product: (scores) => scores.reduce((product, score) => product * score),
} satisfies Record<string, (scores: readonly number[]) => number>;

export type Reducer = keyof typeof REDUCERS;

export const REDUCER_NAMES = Object.keys(REDUCERS) as Reducer[];

export function reduce(reducer: Reducer, scores: readonly number[]): number {
  return significant(REDUCERS[reducer](scores), 12);
}

/** Whether a further step can only lower the score, so that a prefix bounds its chain. */
export function onlyFalls(reducer: Reducer): boolean {
  return reducer === 'min' || reducer === 'product';
}
