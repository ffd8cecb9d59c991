/** Compares each arm with the first, and says in words what that shows. */
import { sum } from '../lib/numbers';
import type { Experiment } from './definition';
import { difference, halfWidth, type Difference, type Moments } from './intervals';

/** The chance, over an experiment's whole life, of naming a winner among equal arms. */
const ALPHA = 0.05;
const MISMATCH_ALPHA = 0.001;

export interface ArmEvidence {
  units: number;
  /** The primary metric, one value for each unit that has feedback. */
  all: Moments;
  /** The same over only the requests where the arms would have served different candidates. */
  diverged: Moments;
}

export interface Verdict {
  /** For each arm, against the first. */
  differences: Record<'all' | 'diverged', Difference | null>[];
  mismatch: boolean;
  winner: string | null;
  summary: string;
}

export function compareArms(
  experiment: Pick<Experiment, 'arms' | 'metric'> & Partial<Pick<Experiment, 'status' | 'winner'>>,
  evidence: readonly ArmEvidence[],
): Verdict {
  const { arms, metric } = experiment;
  // Shared among the comparisons, any of which can name a winner.
  const alpha = ALPHA / (2 * (arms.length - 1));
  const control = evidence[0]!;
  const differences = evidence.map((arm) => ({
    all: arm === control ? null : difference(arm.all, control.all, alpha),
    diverged: arm === control ? null : difference(arm.diverged, control.diverged, alpha),
  }));
  const mismatch = isMismatched(
    arms.map(({ weight }) => weight),
    evidence.map(({ units }) => units),
  );
  const verdict = (winner: string | null, summary: string) => ({
    differences,
    mismatch,
    winner,
    summary: withAdminsChoice(summary, experiment.winner, winner),
  });
  if (mismatch) {
    return verdict(
      null,
      'The arms did not get units in proportion to their weights, so no difference can be trusted until that is explained.',
    );
  }

  const first = arms[0]!.name;
  const others = arms
    .slice(1)
    .map(({ name }, index) => findingOf(name, first, metric, differences[index + 1]!))
    .sort((a, b) => b.sign - a.sign || b.estimate - a.estimate);
  const ruledOut = differences.some(({ all }) => all)
    ? ' Differences outside these ranges are ruled out.'
    : '';
  const detail = others.map(({ words }) => words).join(' ') + ruledOut;

  const best = others[0]!;
  if (best.sign > 0) return verdict(best.name, `${best.name} beats ${first}. ${detail}`);
  if (best.sign < 0) {
    const beaten = others.length > 1 ? 'every other arm' : best.name;
    return verdict(first, `${first} beats ${beaten}. ${detail}`);
  }
  const undecided =
    experiment.status === 'ended' ? 'The evidence names no winner.' : 'No winner yet.';
  return verdict(null, `${undecided} ${detail}`);
}

/** One arm against the first. Its words lead with the comparison that decides, if one does. */
function findingOf(
  name: string,
  first: string,
  metric: string,
  { all, diverged }: Verdict['differences'][number],
): { name: string; sign: number; estimate: number; words: string } {
  const signOf = (found: Difference | null) =>
    found ? Number(found.interval[0] > 0) - Number(found.interval[1] < 0) : 0;
  // Two comparisons that point opposite ways decide nothing.
  const sign = Math.sign(signOf(all) + signOf(diverged));
  const finding = (words: string) => ({ name, sign, estimate: all?.estimate ?? 0, words });
  if (!all) return finding(`${name} and ${first} do not both have feedback for ${metric} yet.`);

  const gap = (found: Difference) =>
    `${name}'s ${metric} is ${spanOf(found)} points from ${first}'s`;
  if (diverged && sign !== 0 && signOf(all) === 0) {
    return finding(
      `Where the arms choose differently, ${gap(diverged)}. ` +
        `Elsewhere they serve the same, which only adds noise: over all requests the range is ${spanOf(all)}.`,
    );
  }
  return finding(
    `${gap(all)}${diverged ? `, and ${spanOf(diverged)} where the arms choose differently` : ''}.`,
  );
}

/** A choice that the evidence does not back comes first, since it is what is being served. */
function withAdminsChoice(
  summary: string,
  chosen: string | null | undefined,
  named: string | null,
): string {
  if (!chosen) return summary;
  if (chosen === named) return `${summary} An admin chose ${chosen} as the winner.`;
  return `An admin chose ${chosen} as the winner, ${named ? 'although the evidence favours another arm' : 'which the evidence does not settle'}. ${summary}`;
}

function spanOf({ interval }: Difference): string {
  return interval.map((bound) => `${bound < 0 ? '' : '+'}${(bound * 100).toFixed(1)}`).join(' to ');
}

/** Whether any arm's share of the units is further from its weight than chance allows. */
function isMismatched(weights: number[], units: number[]): boolean {
  const n = sum(units);
  return weights.some((weight, arm) => {
    const share = weight / sum(weights);
    return (
      Math.abs(units[arm]! / n - share) >
      halfWidth(n, share * (1 - share), MISMATCH_ALPHA / weights.length)
    );
  });
}
