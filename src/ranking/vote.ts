import { range, significant, sum } from '../lib/numbers';
import type { Weigh } from './aggregators';

/** All that a vote needs to know of a candidate. The log keeps this much. */
export interface Ballot {
  /** Candidates with equal answers share a number. Null without an answer. */
  group: number | null;
  complete: boolean;
  score: number | null;
}

export interface Standing {
  /** Candidate indices, ascending. */
  members: number[];
  weight: number;
}

export interface Vote {
  /** Best first. */
  groups: (Standing & { group: number; share: number })[];
  /** Every candidate's index, best first. */
  order: number[];
}

/** Sorts the better group first: by weight, then size, then earliest candidate. */
export function byStanding(a: Standing, b: Standing): number {
  return (
    b.weight - a.weight || b.members.length - a.members.length || a.members[0]! - b.members[0]!
  );
}

/** The members of each group, in order of first appearance. */
export function membersByGroup(ballots: readonly Pick<Ballot, 'group'>[]): Map<number, number[]> {
  const groups = new Map<number, number[]>();
  for (const [index, { group }] of ballots.entries()) {
    if (group === null) continue;
    if (!groups.has(group)) groups.set(group, []);
    groups.get(group)!.push(index);
  }
  return groups;
}

/** The group that a plain count of answers would choose. */
export function majorityGroup(ballots: readonly Pick<Ballot, 'group'>[]): number | null {
  const standings = Array.from(membersByGroup(ballots), ([group, members]) => ({
    group,
    members,
    weight: 0,
  }));
  return standings.sort(byStanding)[0]?.group ?? null;
}

/** Ranks groups by weight and candidates by group, then score. An unknown score weighs as 0. */
export function vote(ballots: readonly Ballot[], weigh: Weigh): Vote {
  const scoresOf = (members: number[]) => members.map((index) => ballots[index]!.score ?? 0);
  const voters = ballots.filter(({ group }) => group !== null);
  const total = voters.some(({ score }) => score === null)
    ? 0
    : sum(voters.map(({ score }) => score!));

  const groups = Array.from(membersByGroup(ballots), ([group, members]) => {
    const scores = scoresOf(members);
    const share = total > 0 ? sum(scores) / total : members.length / voters.length;
    return { group, members, weight: weigh(scores), share: significant(share, 6) };
  }).sort(byStanding);

  const places = new Map<number | null, number>(groups.map(({ group }, place) => [group, place]));
  const placeOf = ({ group, complete }: Ballot) =>
    places.get(group) ?? groups.length + (complete ? 0 : 1);
  const order = range(ballots.length).sort((i, j) => {
    const [a, b] = [ballots[i]!, ballots[j]!];
    return placeOf(a) - placeOf(b) || (b.score ?? -1) - (a.score ?? -1);
  });
  return { groups, order };
}
