import fc from 'fast-check';
import { expect, test } from 'vitest';
import { judgeOf, tryStrategies } from '../../src/evaluation/strategies';
import { finish } from '../../src/lib/work';
import { REDUCER_NAMES } from '../../src/ranking/reducers';
import { rank } from '../support/ranking';

test('a strategy is judged by the candidate that the Worker would serve', async () => {
  const candidate = fc.record({
    group: fc.constantFrom(0, 1, 2, null),
    scores: fc.array(fc.constantFrom(0, 0.1, 0.2, 0.3, 0.9, 1), { minLength: 1, maxLength: 3 }),
    right: fc.boolean(),
    complete: fc.constant(true),
  });
  const strategy = fc.record({
    aggregator: fc.constantFrom('squared', 'wmv', 'bon', 'logit'),
    reducer: fc.constantFrom(...REDUCER_NAMES),
    b: fc.constant(0.3),
  });
  await fc.assert(
    fc.asyncProperty(
      fc.array(candidate, { minLength: 1, maxLength: 8 }),
      strategy,
      async (pool, chosen) => {
        const candidates = pool.map(({ group, scores }) => ({
          steps: scores.map(() => 'Some working, and'),
          step_scores: scores,
          answer: group,
        }));
        const { winner } = await rank({ candidates, answer_format: 'math', ...chosen });
        expect(judgeOf(pool, 0)({ ...chosen, heldOutB: [chosen.b] })).toBe(pool[winner].right);
      },
    ),
    { seed: 4, numRuns: 1000 },
  );
});

const poolOf = (right: number[], wrong: number[]) =>
  [right, wrong].flatMap((scores, group) =>
    scores.map((score) => ({ group, complete: true, scores: [score], right: group === 0 })),
  );
const logitTrial = (pools) =>
  finish(tryStrategies(pools)).find(({ aggregator }) => aggregator === 'logit');

test('b is fitted where both kinds of pool need it', () => {
  // The first needs b above 0.64, the second below 0.73.
  const pools = Array.from({ length: 20 }, (_, index) =>
    index % 2 ? poolOf([0.9], [0.8, 0.8]) : poolOf([0.85, 0.85], [0.923]),
  );
  expect(logitTrial(pools)).toMatchObject({ b: 0.65, right: Array(20).fill(true) });
});

test('a pool is never judged with a b that was fitted on it', () => {
  expect(logitTrial([poolOf([0.9], [0.8, 0.8])])).toMatchObject({ b: 0.65, right: [false] });
});
