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
  { arms, metric }: Pick<Experiment, 'arms' | 'metric'>,
  evidence: readonly ArmEvidence[],
): Verdict {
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
    summary,
  });
  if (mismatch) {
    return verdict(
      null,
      'The arms did not get units in proportion to their weights, so no difference can be trusted until that is explained.',
    );
  }

  const first = arms[0]!.name;
  const others = arms.slice(1).map(({ name }, index) => {
    const { all, diverged } = differences[index + 1]!;
    const decisive = [all, diverged].find(
      (found) => found && (found.interval[0] > 0 || found.interval[1] < 0),
    );
    const bounds = [
      all
        ? `${name}'s ${metric} is ${spanOf(all)} points from ${first}'s`
        : `${name} and ${first} do not both have feedback for ${metric} yet`,
      ...(diverged ? [`${spanOf(diverged)} where the arms choose differently`] : []),
    ];
    return {
      name,
      sign: Math.sign(decisive?.estimate ?? 0),
      estimate: all?.estimate ?? 0,
      words: `${bounds.join(', and ')}.`,
    };
  });
  const ruledOut = differences.some(({ all }) => all)
    ? ' Differences outside these ranges are ruled out.'
    : '';
  const detail = others.map(({ words }) => words).join(' ') + ruledOut;

  const [best] = others.filter(({ sign }) => sign > 0).sort((a, b) => b.estimate - a.estimate);
  if (best) return verdict(best.name, `${best.name} beats ${first}. ${detail}`);
  if (others.every(({ sign }) => sign < 0))
    return verdict(first, `${first} beats every other arm. ${detail}`);
  return verdict(null, `No winner yet. ${detail}`);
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
