import { expect, test } from 'vitest';
import { corrupt } from '../../src/evaluation/probe';
import { reportOnSteps } from '../../src/evaluation/steps';
import { seeded } from '../../src/lib/random';

const solution = (category, scores, errorSteps) => ({
  category,
  scores,
  errorSteps,
  lengths: scores.map(() => 1),
});

test("both benchmarks' figures, on rows small enough to count by hand", () => {
  const { categories, overall } = reportOnSteps(
    [
      solution('a', [0.9, 0.2, 0.1], [1]),
      solution('a', [0.4, 0.45], [1]),
      solution('a', [0.5, 0.9], []),
      solution('b', [0.9, 0.1], []),
    ],
    0.5,
    0,
  );
  expect(categories[0]).toMatchObject({
    faulty_accuracy: 0.5,
    sound_accuracy: 1,
    processbench_f1: 2 / 3,
    auc: 7 / 8,
    length_auc: 0.5,
  });
  expect(categories[0].prmbench_score).toBeCloseTo((6 / 8 + 4 / 6) / 2);
  expect(categories[1]).toMatchObject({ processbench_f1: NaN, prmbench_score: 2 / 3 });
  expect(overall.processbench_f1).toBe(2 / 3);
});

test.each([
  ['Step 2: 3 * 12 = 36 pencils in 3 boxes.', /^Step 2: 3 \* 12 = 3[0-57-9] pencils in 3 boxes\.$/],
  ['2. She has 7 left.', /^2\. She has [0-689] left\.$/],
  ['Step 2: The contract is void.', /^Step 2: The contract is not void\.$/],
])('the probe spoils only the middle step %j', (middle, spoilt) => {
  for (let seed = 0; seed < 20; seed++) {
    expect(corrupt(['1 + 1 = 2', middle, '2 + 2 = 4'], seeded(seed))).toEqual({
      step: 1,
      steps: ['1 + 1 = 2', expect.stringMatching(spoilt), '2 + 2 = 4'],
    });
  }
});
