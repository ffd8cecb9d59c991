/** Chooses what a scorer is asked: every contender at once, or the lazy plan's few rounds. */
import type { Job, ScoredJob } from '../scorers/scorer';
import { isFormula } from './aggregators';
import { LAZY_ROUNDS, lazyPlan } from './lazy';
import type { Strategy } from './plan';
import type { Pool } from './pool';
import { onlyFalls, reduce } from './reducers';
import { charactersIn, runawaysAmong } from './runaways';
import { noScores, type Scores } from './scores';

/** No scorer's cap is so low that it refuses a shorter candidate. */
const ALWAYS_FITS_CHARACTERS = 16_000;

/** Scores the candidates at `indices`. */
export type Ask = (indices: number[], cannotWin?: Job['cannotWin']) => Promise<ScoredJob>;

export async function scoreInRounds(
  pool: Pool,
  contenders: number[],
  { reducer, aggregator, b, scoring }: Strategy,
  ask: Ask,
): Promise<Scores> {
  const { candidates } = pool;
  const result = noScores(pool);
  // A chain that was given up holds its prefix's score here: an upper bound, too low to win.
  const known: (number | null)[] = candidates.map(() => null);

  const score = async (indices: number[], cannotWin?: Job['cannotWin']): Promise<void> => {
    if (indices.length === 0) return;
    const { chains, droppedTurns } = await ask(indices, cannotWin);
    result.droppedTurns = Math.max(result.droppedTurns, droppedTurns);
    for (const [position, index] of indices.entries()) {
      const chain = chains[position]!;
      known[index] = chain.whole?.score ?? reduce(reducer, chain.scores);
      const finished = chain.whole ?? chain.scores.length === candidates[index]!.steps.length;
      result.candidates[index] = { ...chain, score: finished ? known[index] : null };
    }
  };

  if (scoring === 'full' || !isFormula(aggregator) || contenders.length === 0) {
    await score(contenders);
    return result;
  }

  // A runaway that the scorer refuses loses its vote, so the plan cannot count on it unseen.
  await score(
    runawaysAmong(candidates, contenders).filter(
      (index) => charactersIn(candidates[index]!) > ALWAYS_FITS_CHARACTERS,
    ),
  );
  const planRound = lazyPlan(candidates, contenders, aggregator, b);
  const prefixesBound = aggregator === 'bon' && onlyFalls(reducer);
  for (let round = 1; round <= LAZY_ROUNDS; round++) {
    const indices = planRound(known, round);
    if (indices.length === 0) break;
    const toBeat = Math.max(...known.map((value) => value ?? 0));
    if (!prefixesBound) await score(indices);
    // One whole chain first, to set the score that the others have to stay above.
    else if (round === 1) await score(indices.slice(0, 1));
    else await score(indices, (prefix) => reduce(reducer, prefix) < toBeat);
  }
  return result;
}
