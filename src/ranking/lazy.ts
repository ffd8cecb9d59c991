/**
 * The lazy plan. A score lies in [0, 1], so a group's weight lies between what it would be with
 * every unknown score at 0 and at 1. The vote is settled once one group's floor beats every other
 * group's ceiling. Guesses only choose what to score next: they never decide the vote.
 */
import { mean, range } from '../lib/numbers';
import { countsVotes, weigher, type Formula, type Weigh } from './aggregators';
import { byStanding, contestIn, entrantsOf, sidesOf, type Ballot, type Standing } from './vote';

export const LAZY_ROUNDS = 3;

/** What a member is expected to score at first. Later, like its group, else like the pool. */
const PRIOR = { favourite: 0.95, rival: 0.5 };

type Scores = readonly (number | null)[];

/** Gives the candidates to score in a round (counted from 1), and none once the vote is settled. */
export type PlanRound = (scores: Scores, round: number) => number[];

/** `contenders` compete one against another where there are no groups. */
export function lazyPlan(
  ballots: readonly Omit<Ballot, 'score'>[],
  contenders: number[],
  formula: Formula,
  b?: number,
): PlanRound {
  const weigh = weigher(formula, b);
  const sides = countsVotes(formula) ? sidesOf(ballots) : [];
  if (sides.length === 0) {
    const entrants = entrantsOf(ballots);
    const groups = entrants.length > 0 ? entrants : contenders.map((index) => [index]);
    return (scores, round) => toSettle(groups, scores, weigh, round);
  }
  // Whether to call comes first. If that is open until the last round, the round scores everyone.
  return (scores, round) => {
    const forSides = toSettle(sides, scores, weigh, round);
    if (forSides.length > 0) return forSides;
    const floors = sides.map((members) => ({
      members,
      weight: weigh(members.map((index) => scores[index] ?? 0)),
    }));
    const contest = contestIn(best(floors).members, ballots, weigh);
    return toSettle(contest.entrants, scores, contest.weigh, round);
  };
}

function toSettle(groups: number[][], scores: Scores, weigh: Weigh, round: number): number[] {
  const unscored = (members: number[]) => members.filter((index) => scores[index] === null);

  /** A group's standing if its next `count` unknown scores were `guess`, and the others `rest`. */
  const standing = (members: number[], rest: number, count = 0, guess = rest): Standing => {
    let guessed = 0;
    const filled = members.map((index) => scores[index] ?? (guessed++ < count ? guess : rest));
    return { members, weight: weigh(filled) };
  };

  const floor = best(groups.map((members) => standing(members, 0)));
  const open = groups.filter(
    (members) => members === floor.members || beats(standing(members, 1), floor),
  );
  if (open.length === 1) return [];
  if (round === LAZY_ROUNDS) return unscored(open.flat());

  // Back the likeliest winner, and find the fewest scores that would prove it right.
  const inPool = scores.filter((score) => score !== null);
  const guess = (members: number[], prior: number) => {
    const inGroup = members.flatMap((index) => scores[index] ?? []);
    return inGroup.length > 0 ? mean(inGroup) : inPool.length > 0 ? mean(inPool) : prior;
  };
  const favourite = best(
    open.map((members) => standing(members, guess(members, PRIOR.rival))),
  ).members;
  const outlooks = (members: number[], rest: number, prior: number) => {
    const expected = guess(members, prior);
    return range(unscored(members).length + 1).map((count) =>
      standing(members, rest, count, expected),
    );
  };
  const rivals = open
    .filter((members) => members !== favourite)
    .map((members) => ({ members, ceilings: outlooks(members, 1, PRIOR.rival) }));

  const plans = outlooks(favourite, 0, PRIOR.favourite).flatMap((raised, count) => {
    const needed = rivals.map(({ ceilings }) =>
      ceilings.findIndex((ceiling) => beats(raised, ceiling)),
    );
    if (needed.includes(-1)) return [];
    const lowered = rivals.flatMap(({ members }, rival) =>
      unscored(members).slice(0, needed[rival]),
    );
    return [[...unscored(favourite).slice(0, count), ...lowered]];
  });
  return plans.reduce((shortest, plan) => (plan.length < shortest.length ? plan : shortest));
}

function beats(a: Standing, b: Standing): boolean {
  return byStanding(a, b) < 0;
}

function best(standings: Standing[]): Standing {
  return standings.reduce((leader, standing) => (beats(standing, leader) ? standing : leader));
}
