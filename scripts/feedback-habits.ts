/**
 * Gives pool files the feedback that products really send, and prints how often a fit is made and
 * how well it is then calibrated on all of the file. No pool is judged by weights that saw it.
 * Usage: npx tsx scripts/feedback-habits.ts FILE...
 */
import { basename } from 'node:path';
import { table } from '../src/cli/terminal';
import { gradedPoolOf } from '../src/evaluation/grading';
import { judgedOf } from '../src/evaluation/strategies';
import { calibrationOf } from '../src/fitting/calibration';
import { fairShare } from '../src/fitting/fair-share';
import {
  foldDealer,
  hasFeedback,
  outcomesOfReward,
  servedIn,
  servedOutcomeOf,
  type Observed,
} from '../src/fitting/labels';
import { learn } from '../src/fitting/learn';
import { quantile, range } from '../src/lib/numbers';
import { seeded, shuffled, type Random } from '../src/lib/random';
import { finish } from '../src/lib/work';
import { kindOf } from '../src/ranking/features';
import { chancesIn } from '../src/ranking/fit';
import { DEFAULTS } from '../src/ranking/plan';
import { readPools } from './support';

const SEEDS = 50;
const TARGET = 0.06;

interface Habit {
  /** The chances of a gold answer, and of a thumb: when the served answer was right, and when wrong. */
  gold?: [number, number];
  thumb?: [number, number];
  /** False gold answers from one more user. */
  lies?: number;
  /** Whether later requests hold copies of one candidate. */
  copies?: boolean;
}

const HABITS: Record<string, Habit> = {
  'Gold for a random 60%': { gold: [0.6, 0.6] },
  'Both thumbs for a random 60%': { thumb: [0.6, 0.6] },
  'Thumbs-up only': { thumb: [0.9, 0] },
  'Corrections only': { gold: [0, 1] },
  'Reward 1 when right, 0 and gold when wrong': { gold: [0, 1], thumb: [1, 1] },
  'The same, and gold for 40% when right': { gold: [0.4, 1], thumb: [1, 1] },
  'Random gold beside thumbs-up only': { gold: [0.6, 0.6], thumb: [0.9, 0] },
  'Thumbs up 90%, down 30%': { thumb: [0.9, 0.3] },
  'Thumbs up 40%, down 90%': { thumb: [0.4, 0.9] },
  'Thumbs up 60%, down 40%': { thumb: [0.6, 0.4] },
  'One user sends 600 false labels': { gold: [1, 1], lies: 600 },
  'Later pools are copies of one reply': { gold: [1, 1], copies: true },
};

function withFeedback(
  truth: Observed,
  { gold = [0, 0], thumb = [0, 0] }: Habit,
  random: Random,
): Observed {
  const [served, outcome] = [servedIn(truth), servedOutcomeOf(truth)];
  const hasGold = random() < gold[1 - outcome]!;
  const reward = random() < thumb[1 - outcome]! ? outcome : null;
  const outcomes = outcomesOfReward(truth.pool, truth.kind, served, reward);
  const pool = hasGold
    ? truth.pool
    : truth.pool.map((one, at) => ({ ...one, outcome: outcomes[at]! }));
  return { ...truth, pool, served, hasGold, reward };
}

/** It calls the worst scored answer right. */
function lieAbout(truth: Observed): Observed & { user: string } {
  const { group } = truth.pool.toSorted((a, b) => (a.score ?? 0) - (b.score ?? 0))[0]!;
  const pool = truth.pool.map((one) => ({ ...one, outcome: Number(one.group === group) }));
  return { ...truth, pool, user: 'liar' };
}

/** Null when the fit is refused. */
function errorUnder(habit: Habit, file: Observed[], seed: number): number | null {
  const random = seeded(seed);
  const foldOf = foldDealer();
  const truths = shuffled(file, random).map((one) => ({ ...one, fold: foldOf(one.question) }));
  const traffic = [
    ...truths.map((truth) => withFeedback(truth, habit, random)),
    ...range(habit.lies ?? 0).map((at) => lieAbout(truths[at % truths.length]!)),
  ];
  const labels = fairShare(traffic.filter(hasFeedback)).kept;
  const [accepted] = finish(learn(labels, fairShare(traffic).kept, false)).accepted;
  if (!accepted) return null;
  const forecasts = truths.flatMap((truth) => {
    const pool = habit.copies
      ? truth.pool.map(() => ({ ...truth.pool[0]!, copyOf: 0 }))
      : truth.pool;
    const served = servedIn({ ...truth, pool });
    const confidence = chancesIn(pool, accepted.heldOut[truth.fold]!)[served];
    return confidence == null ? [] : [{ confidence, outcome: pool[served]!.outcome! }];
  });
  return calibrationOf(forecasts).calibration_error;
}

for (const path of process.argv.slice(2)) {
  const all = (await readPools(path)).map(({ name, pool, right, recorded }): Observed => ({
    ...{ question: name, fold: 0, scoring: 'full', hasGold: true },
    kind: kindOf(pool.rules?.format ?? 'none'),
    pool: judgedOf(gradedPoolOf(pool, right, recorded), DEFAULTS.reducer),
  }));
  const file = all.filter(({ kind }) => kind !== 'open');
  const rows = Object.entries(HABITS).map(([name, habit]) => {
    const errors = range(SEEDS).flatMap((seed) => errorUnder(habit, file, seed) ?? []);
    const figures =
      errors.length > 0 ? [0.5, 1].map((share) => quantile(errors, share).toFixed(3)) : ['', ''];
    return [
      name,
      String(errors.length),
      ...figures,
      String(errors.filter((error) => error > TARGET).length),
    ];
  });
  console.log(
    table([
      [basename(path), `Fits, of ${SEEDS}`, 'Median error', 'Worst', `Over ${TARGET}`],
      ...rows,
    ]),
    '\n',
  );
}
