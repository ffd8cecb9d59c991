import fc from 'fast-check';
import { expect, test } from 'vitest';
import { significant } from '../../src/lib/numbers';

test('rounding by arithmetic gives just what rounding through text does', () => {
  const nearHalves = fc.integer({ min: 0, max: 2e7 }).map((tenths) => tenths / 1e7);
  const nearPowers = fc
    .tuple(fc.integer({ min: -25, max: 15 }), fc.integer({ min: -9, max: 9 }))
    .map(([power, steps]) => 10 ** power * (1 + steps * Number.EPSILON));
  const values = fc.oneof(fc.double(), fc.double({ min: -9, max: 9 }), nearHalves, nearPowers);
  fc.assert(
    fc.property(values, fc.constantFrom(6, 12), (value, digits) => {
      expect(significant(value, digits)).toBe(Number(value.toPrecision(digits)));
    }),
    { seed: 1, numRuns: 20_000 },
  );
});
