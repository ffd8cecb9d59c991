/** Fits a predictor for each kind of pool that has enough labels, and again without each fold. */
import { groupBy, howManyFit, mean, range, significant, sum } from '../lib/numbers';
import { seeded, shuffled } from '../lib/random';
import { FEATURES_VERSION, featuresOf, POOL_KINDS, type FeatureSpace } from '../ranking/features';
import type { Predictor } from '../ranking/fit';
import { entrantsOf } from '../ranking/vote';
import { FOLDS, isWhollyJudged, scoredLazily, type Judged, type Labelled } from './labels';
import { regress, type Example } from './regression';

/** With fewer, a few dozen weights would follow chance, and cross-validation could not tell. */
export const MIN_LABELS = 100;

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
  labels: Labelled[];
}

/** `labels` are oldest first. */
export function train(
  labels: readonly Labelled[],
  scorings: readonly Labelled['scoring'][],
): Trained[] {
  return POOL_KINDS.flatMap((kind) =>
    scorings.flatMap((scoring) => {
      const usable = usableFor(labels, kind, scoring);
      return usable.length >= MIN_LABELS ? [trainOne(newestOf(usable), scoring)] : [];
    }),
  );
}

/** How near the commonest kind of request is to `MIN_LABELS`. */
export function mostUsable(labels: readonly Labelled[]): number {
  const counts = (kind: Labelled['kind']) => [
    usableFor(labels, kind, 'full').length,
    usableFor(labels, kind, 'lazy').length,
  ];
  return Math.max(...POOL_KINDS.flatMap(counts));
}

/** Gold answers where there are enough of them, and else rewards. */
function usableFor(
  labels: readonly Labelled[],
  kind: Labelled['kind'],
  scoring: Labelled['scoring'],
): Labelled[] {
  const ofKind = labels.filter((one) => one.kind === kind);
  // With every candidate judged and scored, what lazy scoring would have seen can be worked out.
  const canBeLazy = (one: Labelled) => scoring === 'lazy' && kind !== 'open' && isWhollyJudged(one);
  const usable = ofKind.filter((one) => one.scoring === scoring || canBeLazy(one));
  const [judged, rewarded] = [
    usable.filter(isWhollyJudged),
    usable.filter((one) => !isWhollyJudged(one)),
  ];
  return judged.length >= Math.min(MIN_LABELS, rewarded.length) ? judged : rewarded;
}

function newestOf(labels: Labelled[]): Labelled[] {
  let answers = 0;
  const tooOld = labels.findLastIndex(
    ({ pool }) => (answers += Math.min(MOST.poolSize, entrantsOf(pool).length)) > MOST.answers,
  );
  return labels.slice(tooOld + 1);
}

function trainOne(labels: Labelled[], scoring: Labelled['scoring']): Trained {
  const { kind } = labels[0]!;
  const predicts = kind !== 'open' && isWhollyJudged(labels[0]!) ? 'answers' : 'served';
  const pools = poolsFrom(labels, scoring);
  const sizes = [...new Set(pools.map(({ pool }) => pool.length))];
  const space: FeatureSpace = {
    kind,
    sizes: [Math.min(...sizes), Math.max(...sizes)],
    models: commonModels(labels),
  };
  const examples = pools.flatMap(({ pool, ...rest }) =>
    examplesOf(pool, space, predicts).map((example) => ({ ...example, ...rest })),
  );

  const width = featuresOf([{ group: 0, complete: true, score: null }], space).rows[0]!.length;
  const weights = regress(
    examples,
    range(width).map(() => 0),
  );
  const predictorOf = (found: number[]): Predictor => ({
    ...space,
    version: FEATURES_VERSION,
    scoring,
    predicts,
    weights: found.map((weight) => significant(weight, 6)),
  });
  const without = (fold: number) => examples.filter((example) => example.fold !== fold);
  return {
    predictor: predictorOf(weights),
    heldOut: range(FOLDS).map((fold) => predictorOf(regress(without(fold), weights))),
    labels,
  };
}

/** Each labelled pool, and where all of it is known, random parts of it: 1, 2, 4 … candidates. */
function poolsFrom(labels: Labelled[], scoring: Labelled['scoring']) {
  const random = seeded(0);
  const candidates = sum(labels.map(({ pool }) => pool.length));
  const shuffles = howManyFit(candidates, SHUFFLES.candidates, SHUFFLES.most);

  return labels.flatMap((labelled) => {
    const { fold, inOrder } = labelled;
    if (labelled.scoring === 'lazy' || !isWhollyJudged(labelled))
      return [{ pool: labelled.pool, fold, weight: 1 }];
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

function commonModels(labels: Labelled[]): FeatureSpace['models'] {
  const named = labels.flatMap(({ pool }) => pool.flatMap(({ model }) => model ?? []));
  const common = [...groupBy(named, (name) => name)]
    .map(([name, { length }]) => ({ name, length }))
    .filter(({ length }) => length >= MODELS.least)
    .sort((a, b) => b.length - a.length)
    .slice(0, MODELS.most);
  const total = sum(common.map(({ length }) => length));
  return common.map(({ name, length }) => ({ name, share: significant(length / total, 6) }));
}
