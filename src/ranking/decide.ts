/** The decide stage: from a scored pool to a winner. It is pure. */
import type { Usage } from '../upstream/calls';
import { weigher } from './aggregators';
import { strategyFor, type Plan } from './plan';
import { reduce } from './reducers';
import type { ScoredPool } from './score';
import { vote, type Ballot, type Vote } from './vote';

/** All that happened to one request. The reply and the log's row are both views of it. */
export interface Decision extends ScoredPool, Vote {
  /** What was meant to run. */
  plan: Plan;
  ballots: Ballot[];
  /** The scorer's. */
  usage: Usage;
}

export function decide(scored: ScoredPool, plan: Plan, usage: Usage): Decision {
  const { pool, strategy, scores } = scored;
  const ballots = pool.candidates.map(({ group, standsAlone, complete, steps }, index) => ({
    group,
    standsAlone,
    complete,
    // A blank candidate's own score must not lift it over one that at least says something.
    score: steps.length > 0 ? scores.candidates[index]!.score : null,
  }));
  // Without scores, a count of the answers is all that there is.
  const result = vote(ballots, weigher(strategy?.aggregator ?? 'majority', strategy?.b));
  return { ...scored, ...result, plan, ballots, usage };
}

export const DECIDERS = ['vote', 'score', 'tie', 'agreement', 'order'] as const;

/** What made the winner win. */
export function decidedBy({
  standings,
  ballots,
  order,
  strategy,
}: Decision): (typeof DECIDERS)[number] {
  const [first, second] = standings;
  if (first && !second) return first.members.length > 1 ? 'agreement' : 'order';
  if (first && second) {
    if (first.weight === second.weight && isKnown(second.members)) return 'tie';
    return strategy?.aggregator === 'bon' ? 'score' : 'vote';
  }
  const [best, next] = order.map((index) => ballots[index]!);
  if (best!.score === null || best!.complete !== next?.complete) return 'order';
  return best!.score === next.score ? 'tie' : 'score';

  /** Under lazy scoring, the weight of a group with an unscored member is only a lower bound. */
  function isKnown(members: number[]): boolean {
    const counts = (strategy?.aggregator ?? 'majority') === 'majority';
    return counts || members.every((index) => ballots[index]!.score !== null);
  }
}

/** The candidate that the same scores, all of them known, would have served under another plan. */
export function winnerUnder({ pool, scores, ballots }: Decision, plan: Plan): number {
  const { reducer, aggregator, b } = strategyFor(plan, pool);
  const rescored = ballots.map((ballot, index) => {
    const steps = scores.candidates[index]!.scores;
    return steps.length > 0 ? { ...ballot, score: reduce(reducer, steps) } : ballot;
  });
  return vote(rescored, weigher(aggregator, b)).order[0]!;
}
