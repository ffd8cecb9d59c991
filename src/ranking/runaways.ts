/** Finds the candidates that are out of all proportion to their pool, such as one stuck in a loop. */
import { sum } from '../lib/numbers';
import type { Candidate } from './candidate';

/** How many times the usual length makes a runaway. */
const FACTOR = 2;

/** A scorer's cost goes by steps for some kinds, and by characters for others. */
export const charactersIn = ({ steps }: Candidate): number =>
  sum(steps.map(({ length }) => length));
const MEASURES = [({ steps }: Candidate) => steps.length, charactersIn];

/**
 * The worst runaways among the candidates at `indices`: those at least half as far out as the
 * farthest. Empty when the candidates are all of a size.
 */
export function runawaysAmong(candidates: readonly Candidate[], indices: number[]): number[] {
  const medians = MEASURES.map((measure) => {
    const sizes = candidates.map(measure).filter((size) => size > 0);
    return sizes.sort((a, b) => a - b)[Math.max(0, Math.floor(sizes.length / 2) - 1)]!;
  });
  const ratios = indices.map((index) =>
    Math.max(...MEASURES.map((measure, at) => measure(candidates[index]!) / medians[at]!)),
  );
  const least = Math.max(FACTOR, Math.max(...ratios) / 2);
  return indices.filter((_, at) => ratios[at]! >= least);
}
