/** What changes when the same pools are scored in two precisions. */
import { mean } from '../lib/numbers';
import type { Decision } from '../ranking/decide';

/** What is kept of one decision. */
export interface Outcome {
  /** Every step's score, or each candidate's one score. */
  scores: number[];
  winner: number;
  /** The winner's group, or null when it has no answer. */
  group: number | null;
}

export interface Changes {
  pools: number;
  scores: number;
  mean_gap: number;
  largest_gap: number;
  /** The first precision's standard deviation, against which to judge the gaps. */
  score_deviation: number;
  /** The pools that serve another candidate. */
  other_winner: string[];
  /** Of those, the ones where it is not just another candidate with the same answer. */
  other_answer: string[];
}

export function outcomeOf({ scores, order, pool }: Decision): Outcome {
  const winner = order[0]!;
  return {
    scores: scores.candidates.flatMap(({ scores, score }) =>
      scores.length > 0 ? scores : (score ?? []),
    ),
    winner,
    group: pool.candidates[winner]!.group,
  };
}

export function changesIn(pairs: { name: string; before: Outcome; after: Outcome }[]): Changes {
  const scores = pairs.flatMap(({ before }) => before.scores);
  const gaps = pairs.flatMap(({ before, after }) =>
    before.scores.map((score, index) => Math.abs(score - after.scores[index]!)),
  );
  const average = mean(scores);
  const changed = pairs.filter(({ before, after }) => before.winner !== after.winner);
  return {
    pools: pairs.length,
    scores: scores.length,
    mean_gap: mean(gaps),
    largest_gap: gaps.reduce((a, b) => Math.max(a, b), 0),
    score_deviation: Math.sqrt(mean(scores.map((score) => (score - average) ** 2))),
    other_winner: changed.map(({ name }) => name),
    other_answer: changed
      .filter(({ before, after }) => before.group === null || before.group !== after.group)
      .map(({ name }) => name),
  };
}
