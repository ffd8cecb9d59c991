/** Confidence sequences (Waudby-Smith et al.): intervals that hold however often someone looks. */

/** The intervals are at their tightest near this many units, and widen only slowly away from it. */
const TUNED_FOR_UNITS = 1000;

/** Sums over the units of one arm. Each unit's value lies in [0, 1]. */
export interface Moments {
  n: number;
  sum: number;
  squares: number;
}

export interface Difference {
  estimate: number;
  interval: [number, number];
}

/** For the mean of `n` units of the given variance. */
export function halfWidth(n: number, variance: number, alpha: number): number {
  const rSquared = (-2 * Math.log(alpha) + Math.log(1 - 2 * Math.log(alpha))) / TUNED_FOR_UNITS;
  const spread = n * variance * rSquared + 1;
  return Math.sqrt((spread / (n * n * rSquared)) * Math.log(spread / (alpha * alpha)));
}

/** The mean of `arm` less that of `control`. Null until both have a unit. */
export function difference(arm: Moments, control: Moments, alpha: number): Difference | null {
  if (arm.n === 0 || control.n === 0) return null;
  const n = arm.n + control.n;
  const { estimate, variance } = gapOf(arm, control);
  const width = halfWidth(n, n * variance, alpha);
  return { estimate, interval: [Math.max(-1, estimate - width), Math.min(1, estimate + width)] };
}

/** The same difference in standard errors, for one look. 0 until both have a unit. */
export function zScore(arm: Moments, control: Moments): number {
  const { estimate, variance } = gapOf(arm, control);
  return estimate / Math.sqrt(variance) || 0;
}

function gapOf(arm: Moments, control: Moments): { estimate: number; variance: number } {
  return {
    estimate: arm.sum / arm.n - control.sum / control.n,
    variance: varianceOf(arm) / arm.n + varianceOf(control) / control.n,
  };
}

/** With one unit's worth of doubt added, or a few units that happen to agree would look certain. */
function varianceOf({ n, sum, squares }: Moments): number {
  return (squares - (sum * sum) / n + 1) / n;
}
