import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sum } from '../../src/lib/numbers';
import { layOut } from '../../src/scorers/windows';

test('windows fit, and judge every character once, in order', () => {
  const step = fc
    .tuple(fc.constantFrom('word ', '7', '😀', '字'), fc.integer({ min: 1, max: 300 }))
    .map(([unit, count]) => unit.repeat(count));
  fc.assert(
    fc.property(
      fc.array(step, { minLength: 1, maxLength: 12 }),
      fc.integer({ min: 80, max: 900 }),
      fc.constantFrom(1, 3, Infinity),
      (steps, capacity, most) => {
        const [{ windows, windowed }] = layOut(
          { question: 'Q?', history: [], chains: [steps] },
          capacity,
          most,
        ).chains;
        const rebuilt = steps.map(() => '');
        for (const { pieces, lead, start, end } of windows) {
          expect(sum(pieces.slice(lead, end).map(({ tokens }) => tokens))).toBeLessThanOrEqual(
            capacity - 2,
          );
          expect(end - start).toBeLessThanOrEqual(most);
          if (!windowed) expect(lead).toBe(0);
          for (const { step, text } of pieces.slice(start, end)) {
            expect(text.isWellFormed()).toBe(true);
            rebuilt[step] += text;
          }
        }
        expect(rebuilt).toEqual(steps);
      },
    ),
    { seed: 5, numRuns: 300 },
  );
});
