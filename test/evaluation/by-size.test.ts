import { expect, test } from 'vitest';
import { draftFrom } from '../../src/evaluation/held-out';
import { reportOnPools } from '../../src/evaluation/pools';
import { judgeOf } from '../../src/evaluation/strategies';
import { mean, range } from '../../src/lib/numbers';
import { seeded } from '../../src/lib/random';
import { finish, finishInTurns, mapping } from '../../src/lib/work';
import { simulatedPool } from '../support/graded';

const random = seeded(1);
const questions = range(150).map((index) => ({
  ...{ domain: null, kind: 'free' as const, question: `Q${index}` },
  pool: simulatedPool(random, 6).map(({ answer, score }) => ({
    group: answer,
    complete: true,
    scores: [score],
    right: answer === 0,
  })),
}));
const inUse = { aggregator: 'wmv', reducer: 'min' } as const;
const reportWith = (seed) =>
  finish(reportOnPools(questions, inUse, seed, finish(draftFrom(questions, 'min'))));
const report = reportWith(0);

/** The mean over the questions, and over every subset of `n` of each one's candidates. */
const overSubsets = (n, figure) =>
  mean(
    questions.flatMap(({ pool }) =>
      range(2 ** pool.length)
        .map((mask) => pool.filter((_, index) => mask & (1 << index)))
        .filter(({ length }) => length === n)
        .map((subset) => Number(figure(subset))),
    ),
  );

test.each([1, 2, 4, 6])('accuracy with %d candidates is that over every subset', (n) => {
  const { accuracy } = report.by_n.find((row) => row.n === n);
  expect(accuracy['any right']).toBeCloseTo(
    overSubsets(n, (subset) => subset.some(({ right }) => right)),
    9,
  );
  const exact = overSubsets(n, (subset) => judgeOf(subset, 0)(inUse));
  expect(Math.abs(accuracy.wmv - exact)).toBeLessThan(n === 1 || n === 6 ? 1e-9 : 0.015);
});

test("the loss from stopping under another seed is well within this one's interval", () => {
  const [ours, theirs] = [report, reportWith(1)].map(
    ({ confidence }) => confidence[1].stopping[2].loss,
  );
  expect(Math.abs(ours.mean - theirs.mean)).toBeLessThan(ours.interval[1] - ours.mean);
});

test('long work lets timers in, and gives the same result', async () => {
  let done = 0;
  const seen = new Promise((resolve) => setTimeout(() => resolve(done), 0));
  const work = () =>
    mapping(
      range(20),
      () => 1000,
      (item) => (done = item),
    );
  expect(await finishInTurns(work())).toEqual(finish(work()));
  expect(await seen).toBeLessThan(19);
});
