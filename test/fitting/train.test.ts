import { expect, test } from 'vitest';
import { draftFrom, heldOutFor } from '../../src/evaluation/held-out';
import { calibrationOf } from '../../src/fitting/calibration';
import { scoredLazily } from '../../src/fitting/labels';
import { regress } from '../../src/fitting/regression';
import { train } from '../../src/fitting/train';
import { mean, range } from '../../src/lib/numbers';
import { seeded, shuffled } from '../../src/lib/random';
import { finish } from '../../src/lib/work';
import { weigher } from '../../src/ranking/aggregators';
import { FEATURES_VERSION } from '../../src/ranking/features';
import { chancesIn, weighByChance } from '../../src/ranking/fit';
import { vote } from '../../src/ranking/vote';
import { simulatedPool } from '../support/graded';

const random = seeded(1);
const pools = (count, size = 8) =>
  range(count).map(() =>
    simulatedPool(random, size).map(({ answer, ...rest }) => ({
      ...rest,
      group: answer,
      complete: true,
      outcome: Number(answer === 0),
    })),
  );
const labelled = (some) =>
  some.map((pool, index) => ({ kind: 'free', scoring: 'full', fold: index % 5, pool }));

const seen = labelled(pools(800));
const [full, lazy] = (['full', 'lazy'] as const).map(
  (scoring) => finish(train(seen, scoring)).predictor,
);
const unseen = pools(3000);

const errorOf = (some, predictor, weigh) =>
  calibrationOf(
    some.map((pool) => {
      const winner = vote(pool, weigh).order[0];
      return { confidence: chancesIn(pool, predictor)[winner], outcome: pool[winner].outcome };
    }),
  ).calibration_error;

test('the regression finds the weights that made its data', () => {
  const examples = [-2, -1, 0, 1, 2].map((x) => {
    const odds = [Math.exp(0.5 + 1.5 * x), Math.exp(0.5 - 1.5 * x)];
    const targets = odds.map((one) => one / (1 + odds[0] + odds[1]));
    return { rows: [x, -x].map((value) => [1, value]), targets, weight: 1e5 };
  });
  for (const start of [0, 30])
    expect(finish(regress(examples, [-start, start]))).toEqual([
      expect.closeTo(0.5, 2),
      expect.closeTo(1.5, 2),
    ]);
});

test.each([1, 2, 3, 6, 8])('confidence holds on unseen pools of %d, for any aggregator', (size) => {
  const some = unseen.map((pool) => shuffled(pool, random).slice(0, size));
  for (const aggregator of ['squared', 'wmv', 'bon', 'majority'] as const)
    expect(errorOf(some, full, weigher(aggregator)), aggregator).toBeLessThan(0.05);
});

test.each(['squared', 'wmv', 'bon'] as const)(
  'and on pools that %s scored lazily',
  (aggregator) => {
    const some = unseen.map((pool) => scoredLazily(pool, aggregator));
    expect(some.flat().filter(({ score }) => score === null).length).toBeGreaterThan(0);
    expect(errorOf(some, lazy, weigher(aggregator))).toBeLessThan(0.05);
  },
);

test('the fitted vote learns which model to trust, and takes an unknown one for average', () => {
  const accuracy = (weighFor) =>
    mean(unseen.map((pool) => pool[vote(pool, weighFor(pool)).order[0]].outcome));
  expect(accuracy((pool) => weighByChance(chancesIn(pool, full)))).toBeGreaterThan(
    accuracy(() => weigher('wmv')) + 0.1,
  );

  const [strong, unknown, inherited, unnamed, weak] = [
    'strong',
    'new',
    'constructor',
    null,
    'weak-0',
  ].map((model) => chancesIn([{ group: 0, complete: true, score: 0.5, model }], full)[0]);
  expect([inherited, unnamed]).toEqual([unknown, unknown]);
  expect(weak < unknown && unknown < strong).toBe(true);
});

test('lone candidates give no confidence for a vote, and huge pools are cut to bound the work', () => {
  const lone = finish(train(labelled(pools(100, 1)), 'full'));
  expect(chancesIn(pools(1, 2)[0], lone.predictor)).toEqual([null, null]);

  const huge = labelled(pools(600, 100));
  const { predictor, labels } = finish(train(huge, 'full'));
  expect([predictor.sizes, labels.length < 600, labels.at(-1)]).toEqual([
    [1, 32],
    true,
    huge.at(-1),
  ]);
});

test('stored weights keep their meaning, or FEATURES_VERSION has to rise', () => {
  const stored = {
    ...{ version: 1, kind: 'free', scoring: 'full', predicts: 'answers', sizes: [1, 8] },
    models: [
      { name: 'a', share: 0.75 },
      { name: 'b', share: 0.25 },
    ],
    weights: range(22).map((index) => Math.sin(index + 1)),
  };
  const pool = [
    { group: 0, complete: true, score: 0.9, model: 'a' },
    { group: 0, complete: true, score: null, model: 'b' },
    { group: 1, complete: true, score: 0.4, model: 'b' },
    { group: null, complete: false, score: null },
  ];
  expect([FEATURES_VERSION, chancesIn(pool, stored)]).toMatchInlineSnapshot(`
    [
      1,
      [
        0.293588,
        0.293588,
        0.45429,
        0,
      ],
    ]
  `);
});

test('rewards give a confidence only at the sizes that they were given for', () => {
  const rewarded = labelled(pools(1000, 4)).map((one) => {
    const served = vote(one.pool, weigher('wmv')).order[0];
    const pool = one.pool.map((each, index) => ({
      ...each,
      outcome: index === served ? each.outcome : null,
    }));
    return { ...one, pool, served };
  });
  const { predictor } = finish(train(rewarded, 'full'));
  expect(errorOf(pools(3000, 4), predictor, weigher('wmv'))).toBeLessThan(0.05);
  expect(chancesIn(pools(1, 2)[0], predictor)).toEqual([null, null]);
});

test("no pool is judged by weights that saw its own question's labels", () => {
  const questions = pools(120, 4).map((pool, index) => ({
    domain: null,
    kind: 'free' as const,
    question: `Q${index === 7 ? 0 : index}`,
    pool: pool.map((one) => ({ ...one, scores: [one.score], right: one.outcome === 1 })),
  }));
  const weights = () =>
    heldOutFor(questions, finish(draftFrom(questions, 'min'))).heldOut.map(
      (predictor) => predictor.weights,
    );
  const before = weights();
  const { pool } = questions[7];
  for (const candidate of pool)
    candidate.right = candidate.group === pool[0].group && !candidate.right;
  const moved = weights().map((after, index) =>
    Math.max(...after.map((weight, at) => Math.abs(weight - before[index][at]))),
  );
  expect(Math.max(moved[0], moved[7])).toBeLessThan(moved[1] / 10);
});
