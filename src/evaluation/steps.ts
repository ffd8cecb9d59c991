/** How well scores find labelled faulty steps. A figure is NaN where the rows cannot give it. */
import { mean } from '../lib/numbers';
import { seeded } from '../lib/random';
import { auc, bootstrap, shareTrue } from '../lib/statistics';

export interface Solution {
  category: string;
  errorSteps: number[];
  scores: number[];
  /** Each step's length in characters: the baseline that a scorer has to beat. */
  lengths: number[];
}

export type StepReport = ReturnType<typeof reportOnSteps>;

export function reportOnSteps(solutions: readonly Solution[], threshold: number, seed: number) {
  const categories = [...new Set(solutions.map(({ category }) => category))].map((category) => {
    const within = solutions.filter((solution) => solution.category === category);
    return { category, ...measure(within, threshold) };
  });
  const f1s = categories
    .map(({ processbench_f1 }) => processbench_f1)
    .filter((f1) => !Number.isNaN(f1));
  const random = seeded(seed);
  const resample = () => solutions.map(() => solutions[Math.floor(random() * solutions.length)]!);
  return {
    threshold,
    categories,
    // ProcessBench averages its subsets, while PRMBench pools all steps.
    overall: {
      ...measure(solutions, threshold),
      processbench_f1: mean(f1s),
      auc_interval: bootstrap(() => stepAuc(resample(), ({ scores }) => scores), 400),
    },
  };
}

function measure(solutions: readonly Solution[], threshold: number) {
  const foundFirstFault = (solution: Solution) =>
    solution.scores.findIndex((score) => score < threshold) === firstFault(solution);
  const onFaulty = shareTrue(
    solutions.filter((solution) => firstFault(solution) >= 0).map(foundFirstFault),
  );
  const onSound = shareTrue(
    solutions.filter((solution) => firstFault(solution) < 0).map(foundFirstFault),
  );
  return {
    solutions: solutions.length,
    faulty_accuracy: onFaulty,
    sound_accuracy: onSound,
    processbench_f1: onFaulty + onSound === 0 ? 0 : (2 * onFaulty * onSound) / (onFaulty + onSound),
    prmbench_score: prmBenchScore(solutions, threshold),
    auc: stepAuc(solutions, ({ scores }) => scores),
    length_auc: stepAuc(solutions, ({ lengths }) => lengths.map((length) => -length)),
  };
}

/** -1 for a sound solution. */
function firstFault({ errorSteps }: Solution): number {
  return errorSteps.length > 0 ? Math.min(...errorSteps) : -1;
}

/** The mean of the F1 for sound steps and for faulty ones, or the first alone where none is faulty. */
function prmBenchScore(solutions: readonly Solution[], threshold: number): number {
  const steps = solutions.flatMap(({ scores, errorSteps }) =>
    scores.map((score, step) => ({ said: score >= threshold, sound: !errorSteps.includes(step) })),
  );
  const mistakes = steps.filter(({ said, sound }) => said !== sound).length;
  const f1 = (label: boolean) => {
    const hits = steps.filter(({ said, sound }) => said === label && sound === label).length;
    return hits && (2 * hits) / (2 * hits + mistakes);
  };
  return steps.every(({ sound }) => sound) ? f1(true) : mean([f1(true), f1(false)]);
}

/** First faulty steps against sound steps. Steps after a fault are left out: many files do not label them. */
function stepAuc(
  solutions: readonly Solution[],
  valuesOf: (solution: Solution) => number[],
): number {
  const [sound, faulty]: [number[], number[]] = [[], []];
  for (const solution of solutions) {
    const values = valuesOf(solution);
    const fault = firstFault(solution);
    sound.push(...(fault < 0 ? values : values.slice(0, fault)));
    if (fault >= 0) faulty.push(...values.slice(fault, fault + 1));
  }
  return auc(sound, faulty);
}
