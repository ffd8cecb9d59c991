import type { Services } from '.';
import { compareArms } from '../../experiments/verdict';
import { readArmTotals } from '../store/experiments';
import { GRAIN_MS } from '../store/rollups';
import { addUp, sumTraffic } from '../store/traffic';
import { findExperiment } from './experiments';
import { figuresOf, ratio } from './figures';

/** Compares an experiment's arms, from the rollups alone. */
export async function resultsOf(services: Services, experimentName: string) {
  const { db } = services;
  const experiment = await findExperiment(services, experimentName);
  const { name, arms, metric, created_at, ended_at } = experiment;
  const life = {
    since: created_at - GRAIN_MS.day,
    until: (ended_at ?? Date.now()) + GRAIN_MS.day,
  };
  const [totals, traffic] = await Promise.all([
    readArmTotals(db, name),
    sumTraffic(db, 'arm', { grain: 'day', ...life, experiment: name }, arms.length + 1),
  ]);
  const sumsOf = (value: string) =>
    addUp(traffic.filter((row) => row.value === value).map(({ sums }) => sums));
  const unitsOf = (arm: string, scope: 'all' | 'diverged', of = metric) => {
    const row = totals.find((total) => total.arm === arm && total.scope === scope);
    const moments = {
      n: row?.[`${of}_n`] ?? 0,
      sum: row?.[`${of}_sum`] ?? 0,
      squares: row?.[`${of}_squares`] ?? 0,
    };
    return { ...moments, units: row?.units ?? 0, mean: ratio(moments.sum, moments.n) };
  };

  const evidence = arms.map((arm) => {
    const all = unitsOf(arm.name, 'all');
    return { units: all.units, all, diverged: unitsOf(arm.name, 'diverged') };
  });
  const { winner, summary, mismatch, differences } = compareArms(experiment, evidence);
  const outside = sumsOf('');
  return {
    experiment,
    winner,
    summary,
    sample_ratio_mismatch: mismatch,
    left_out: { overridden: outside.left_overridden, unavailable: outside.left_unavailable },
    arms: arms.map((arm, index) => {
      const sums = sumsOf(`${name}/${arm.name}`);
      const { units, all, diverged } = evidence[index]!;
      return {
        name: arm.name,
        ...figuresOf(sums),
        units,
        accuracy: unitsOf(arm.name, 'all', 'accuracy').mean,
        mean_reward: unitsOf(arm.name, 'all', 'reward').mean,
        feedback_rate: ratio(
          { outcome: sums.outcomes, reward: sums.rewarded, accuracy: sums.graded }[metric],
          sums.requests,
        ),
        mean: all.mean,
        difference: differences[index]!.all,
        diverged: {
          requests: sums.diverged,
          units: diverged.units,
          mean: diverged.mean,
          difference: differences[index]!.diverged,
        },
      };
    }),
  };
}
