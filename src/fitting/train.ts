/** Fits one predictor, and again without each fold. */
import { groupBy, howManyFit, mean, range, significant, sum } from '../lib/numbers';
import { seeded, shuffled } from '../lib/random';
import { mapping, type Work } from '../lib/work';
import { piecesOf } from '../ranking/copies';
import { FEATURES_VERSION, featuresOf, type FeatureSpace } from '../ranking/features';
import type { Predictor } from '../ranking/fit';
import { entrantsOf } from '../ranking/vote';
import {
  FOLDS,
  isWhollyJudged,
  perCandidate,
  poolUnder,
  scoredLazily,
  servedIn,
  type Judged,
  type Observed,
} from './labels';
import { regress, type Example } from './regression';

/** A model needs this many candidates for a weight of its own, and only the commonest get one. */
const MODELS = { least: 10, most: 16 };

/** Each pool is shuffled up to this often for its smaller pools, while they hold this many candidates. */
const SHUFFLES = { most: 4, candidates: 16_000 };

/** A fit's time and memory go by the answers in its pools. Larger pools are cut, and older ones left out. */
const MOST = { poolSize: 32, answers: 8_000 };

/** They leave different scores unasked, so each pool is scored lazily by one of them, at random. */
const LAZY_FORMULAS = ['squared', 'wmv', 'bon'] as const;

export interface Trained {
  predictor: Predictor;
  /** For each fold, the predictor that was fitted without it. */
  heldOut: Predictor[];
  labels: Observed[];
}

/** `all` are of one origin and kind, oldest first. */
export function* train(all: readonly Observed[], scoring: Observed['scoring']): Work<Trained> {
  const labels = yield* newestOf(all);
  const { kind, origin } = labels[0]!;
  const isWhole = labels.every(isWhollyJudged);
  const predicts = kind !== 'open' && isWhole ? 'answers' : 'served';
  const pools = yield* isWhole ? withParts(labels, scoring) : servedOnly(labels, scoring);
  const sizes = new Set(
    yield* mapping(pools, perCandidate(0.5), ({ pool }) => piecesOf(pool).length),
  );
  const space: FeatureSpace = {
    kind,
    sizes: [Math.min(...sizes), Math.max(...sizes)],
    models: commonModels(labels),
  };
  const byPool = yield* mapping(pools, perCandidate(3), ({ pool, fold, weight }) =>
    examplesOf(pool, space, predicts).map(({ rows, targets }) => ({ rows, targets, fold, weight })),
  );
  const examples = byPool.flat();

  const width = featuresOf([{ group: 0, complete: true, score: null }], space).rows[0]!.length;
  const weights = yield* regress(
    examples,
    range(width).map(() => 0),
  );
  const predictorOf = (found: number[]): Predictor => ({
    ...space,
    origin,
    version: FEATURES_VERSION,
    scoring,
    predicts,
    weights: found.map((weight) => significant(weight, 6)),
  });
  const heldOut: Predictor[] = [];
  for (const fold of range(FOLDS)) {
    const others = examples.filter((example) => example.fold !== fold);
    heldOut.push(predictorOf(yield* regress(others, weights)));
  }
  return { predictor: predictorOf(weights), heldOut, labels };
}

function* newestOf(labels: readonly Observed[]): Work<Observed[]> {
  const counts = yield* mapping(labels, perCandidate(0.3), ({ pool }) => entrantsOf(pool).length);
  let answers = 0;
  const tooOld = counts.findLastIndex(
    (count) => (answers += Math.min(MOST.poolSize, count)) > MOST.answers,
  );
  return labels.slice(tooOld + 1);
}

interface Weighted {
  pool: Judged[];
  fold: number;
  weight: number;
}

/** Where some labels judge only the served candidate, the rest must say no more, or they would count for more. */
function servedOnly(labels: Observed[], scoring: Observed['scoring']): Work<Weighted[]> {
  return mapping(labels, perCandidate(2), (one) => {
    const served = servedIn(one);
    const pool = poolUnder(one, scoring).map((candidate, index) =>
      index === served ? candidate : { ...candidate, outcome: null },
    );
    return { pool, fold: one.fold, weight: 1 };
  });
}

/** Each pool, and where all of its scores are known, random parts of it: 1, 2, 4 … candidates. */
function* withParts(labels: Observed[], scoring: Observed['scoring']): Work<Weighted[]> {
  const random = seeded(0);
  const candidates = sum(labels.map(({ pool }) => pool.length));
  const shuffles = howManyFit(candidates, SHUFFLES.candidates, SHUFFLES.most);

  const cost = perCandidate(shuffles * (scoring === 'full' ? 1 : 6));
  const byLabel = yield* mapping(labels, cost, (labelled) => {
    const { fold, inOrder } = labelled;
    if (labelled.scoring === 'lazy') return [{ pool: labelled.pool, fold, weight: 1 }];
    const anyOrder = (pool: Judged[]) => (inOrder ? pool : shuffled(pool, random));
    const isLarge = labelled.pool.length > MOST.poolSize;
    const pool = isLarge ? anyOrder(labelled.pool).slice(0, MOST.poolSize) : labelled.pool;
    const parts = range(shuffles).flatMap(() => {
      const order = anyOrder(pool);
      return range(Math.ceil(Math.log2(pool.length))).map((power) => ({
        pool: order.slice(0, 2 ** power),
        fold,
        weight: 1 / shuffles,
      }));
    });
    const all = [{ pool, fold, weight: 1 }, ...parts];
    if (scoring === 'full') return all;
    const aggregator = LAZY_FORMULAS[Math.floor(random() * LAZY_FORMULAS.length)]!;
    return all.map((one) => ({ ...one, pool: scoredLazily(one.pool, aggregator) }));
  });
  return byLabel.flat();
}

function examplesOf(
  pool: Judged[],
  space: FeatureSpace,
  predicts: Predictor['predicts'],
): Omit<Example, 'weight'>[] {
  const { entrants, rows } = featuresOf(pool, space);
  if (entrants.length === 0) return [];
  const outcomes = entrants.map((members) => {
    const known = members.flatMap((index) => pool[index]!.outcome ?? []);
    return known.length > 0 ? mean(known) : null;
  });
  if (predicts === 'answers') {
    // A gold answer can match two groups, such as 12 and 12 cm.
    const right = Math.max(1, sum(outcomes as number[]));
    return [{ rows, targets: outcomes.map((outcome) => outcome! / right) }];
  }
  // A reward is the served answer's. Among essays that are all judged, that is the best scored.
  const scoreOf = (at: number) => pool[entrants[at]![0]!]!.score ?? -1;
  const [served] = range(entrants.length)
    .filter((at) => outcomes[at] !== null)
    .sort((a, b) => scoreOf(b) - scoreOf(a));
  return served === undefined ? [] : [{ rows: [rows[served]!], targets: [outcomes[served]!] }];
}

function commonModels(labels: Observed[]): FeatureSpace['models'] {
  const named = labels.flatMap(({ pool }) => pool.flatMap(({ model }) => model ?? []));
  const common = [...groupBy(named, (name) => name)]
    .map(([name, { length }]) => ({ name, length }))
    .filter(({ length }) => length >= MODELS.least)
    .sort((a, b) => b.length - a.length)
    .slice(0, MODELS.most);
  const total = sum(common.map(({ length }) => length));
  return common.map(({ name, length }) => ({ name, share: significant(length / total, 6) }));
}
