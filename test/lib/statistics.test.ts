import { expect, test } from 'vitest';
import { seeded } from '../../src/lib/random';
import { auc, bootstrapGain, mcNemar } from '../../src/lib/statistics';
import { finish } from '../../src/lib/work';

test("McNemar's test is the exact two-sided binomial one", () => {
  expect(mcNemar({ n: 100, wins: 9, losses: 1 })).toBeCloseTo(22 / 1024, 12);
  expect(mcNemar({ n: 100, wins: 0, losses: 0 })).toBe(1);
  expect(mcNemar({ n: 100, wins: 5, losses: 5 })).toBe(1);
  // Two standard deviations, where 0.5 ** 10000 would underflow.
  expect(mcNemar({ n: 1e5, wins: 5100, losses: 4900 })).toBeCloseTo(0.0466, 3);
});

test('the bootstrap interval matches the normal one on a large sample', () => {
  const halfWidth = 1.96 * Math.sqrt((0.15 - 0.05 ** 2) / 2000);
  expect(finish(bootstrapGain({ n: 2000, wins: 200, losses: 100 }, seeded(1)))).toEqual([
    expect.closeTo(0.05 - halfWidth, 2.5),
    expect.closeTo(0.05 + halfWidth, 2.5),
  ]);
  expect(finish(bootstrapGain({ n: 5, wins: 0, losses: 0 }, seeded(1)))).toEqual([0, 0]);
  expect(finish(bootstrapGain({ n: 5, wins: 5, losses: 0 }, seeded(1)))).toEqual([1, 1]);
});

test('AUC counts a tie as half', () => {
  expect(auc([0.9, 0.5], [0.5, 0.1])).toBe(0.875);
  expect(auc([0.9], [])).toBeNaN();
});
