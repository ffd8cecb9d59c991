import { range, significant, sum } from '../lib/numbers';

/** All that a vote needs to know of a candidate. The log keeps this much. */
export interface Ballot {
  /** Candidates with equal answers share a number. Null without an answer. */
  group: number | null;
  /** True when its answer was not found, and it competes with the groups on its own score. */
  standsAlone?: boolean;
  complete: boolean;
  score: number | null;
}

type Side = Pick<Ballot, 'group' | 'standsAlone'>;

/** A group's weight, from its members' scores or their indices. */
export type WeighGroup = (scores: readonly number[], members: readonly number[]) => number;

export interface Standing {
  /** Candidate indices, ascending. */
  members: number[];
  weight: number;
}

export interface Vote {
  /** The groups and the candidates that stand alone, best first. */
  standings: (Standing & { share: number })[];
  /** Every candidate's index, best first. */
  order: number[];
}

/** Sorts the better group first: by weight, then size, then earliest candidate. */
export function byStanding(a: Standing, b: Standing): number {
  return (
    b.weight - a.weight || b.members.length - a.members.length || a.members[0]! - b.members[0]!
  );
}

/** Who competes: the members of each group, and each candidate that stands alone. */
export function entrantsOf(ballots: readonly Side[]): number[][] {
  const entrants = new Map<number, number[]>();
  for (const [index, { group, standsAlone }] of ballots.entries()) {
    if (group === null && !standsAlone) continue;
    const entrant = group ?? -1 - index;
    if (!entrants.has(entrant)) entrants.set(entrant, []);
    entrants.get(entrant)!.push(index);
  }
  return [...entrants.values()];
}

/** The entrants with the most votes, earliest first. Several when a plain count is a tie. */
export function leadersOf(ballots: readonly Side[]): number[][] {
  const entrants = entrantsOf(ballots);
  const most = Math.max(...entrants.map(({ length }) => length));
  return entrants.filter(({ length }) => length === most);
}

/** Ranks entrants by weight and candidates by entrant, then score. An unknown score weighs as 0. */
export function vote(ballots: readonly Ballot[], weigh: WeighGroup): Vote {
  const complete = ballots.filter((ballot) => ballot.complete);
  const total = complete.some(({ score }) => score === null)
    ? 0
    : sum(complete.map(({ score }) => score!));

  const standings = entrantsOf(ballots)
    .map((members) => {
      const scores = members.map((index) => ballots[index]!.score ?? 0);
      const share = total > 0 ? sum(scores) / total : members.length / complete.length;
      return { members, weight: weigh(scores, members), share: significant(share, 6) };
    })
    .sort(byStanding);

  const places = ballots.map((ballot) => standings.length + (ballot.complete ? 0 : 1));
  for (const [place, { members }] of standings.entries()) {
    for (const index of members) places[index] = place;
  }
  const order = range(ballots.length).sort(
    (i, j) => places[i]! - places[j]! || (ballots[j]!.score ?? -1) - (ballots[i]!.score ?? -1),
  );
  return { standings, order };
}

/** No vote: the first complete candidate leads, with or without an answer, and its group weighs 1. */
export function firstComplete(ballots: readonly Ballot[]): Vote {
  const first = Math.max(
    0,
    ballots.findIndex(({ complete }) => complete),
  );
  const { standings, order } = vote(ballots, (_, members) => Number(members.includes(first)));
  return { standings, order: [first, ...order.filter((index) => index !== first)] };
}
