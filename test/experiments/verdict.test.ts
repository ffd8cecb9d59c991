import { expect, test } from 'vitest';
import { compareArms } from '../../src/experiments/verdict';
import { range } from '../../src/lib/numbers';
import { simulate, simulateThumbs } from '../support/simulation';

test('of 1,000 A/A tests with constant peeking and heavy users, at most 5% name a winner', () => {
  const named = range(1000).filter((seed) => simulate(seed, 0, 24_000, 50).winner).length;
  expect(named).toBeLessThanOrEqual(50);
});

test('the same holds while traffic is raised twice and the rewards drift', () => {
  const named = range(1000).filter((seed) => simulate(seed, 0, 24_000, 50, true).winner).length;
  expect(named).toBeLessThanOrEqual(50);
});

test('a five-point gain is found in at least 80% of runs by 6,000 users', () => {
  const found = range(500).filter((seed) => simulate(seed, 0.05, 24_000, 50).winner === 'b').length;
  expect(found).toBeGreaterThanOrEqual(400);
});

const arm = (n, rate) => ({
  units: n,
  all: { n, sum: n * rate, squares: n * rate },
  diverged: { n: 0, sum: 0, squares: 0 },
});
const verdictOf = (weights, evidence) =>
  compareArms(
    { metric: 'reward', arms: weights.map((weight, index) => ({ name: 'abc'[index], weight })) },
    evidence,
  );

test('the first arm wins only by beating every other', () => {
  expect(verdictOf([1, 1, 1], [arm(5000, 0.6), arm(5000, 0.5), arm(5000, 0.6)]).winner).toBeNull();
  expect(verdictOf([1, 1, 1], [arm(5000, 0.6), arm(5000, 0.5), arm(5000, 0.5)]).winner).toBe('a');
  expect(verdictOf([1, 1, 1], [arm(5000, 0.6), arm(5000, 0.7), arm(5000, 0.8)]).winner).toBe('c');
});

test('a few units that happen to agree name no winner', () => {
  expect(verdictOf([999, 1], [arm(5000, 0.6), arm(4, 1)]).winner).toBeNull();
});

test('arms that fill out of proportion are flagged, and name no winner', () => {
  const evidence = [arm(5000, 0.5), arm(6000, 0.9)];
  expect(verdictOf([1, 1], evidence)).toMatchObject({ mismatch: true, winner: null });
  expect(verdictOf([5, 6], evidence)).toMatchObject({ mismatch: false, winner: 'b' });
});

test('a summary leads with the comparison that decided', () => {
  const diverging = (n, rate, divergedRate) => ({
    ...arm(n, rate),
    diverged: arm(200, divergedRate).all,
  });
  const { winner, summary } = verdictOf(
    [1, 1],
    [diverging(1000, 0.6, 0.3), diverging(1000, 0.62, 0.7)],
  );
  expect(winner).toBe('b');
  expect(summary).toMatch(
    /^b beats a\. Where the arms choose differently, b's reward is \+[\d.]+ to \+/,
  );
  expect(summary).toMatch(/only adds noise: over all requests the range is -/);
});

const UP_ONLY = { up: 0.3, down: 0 };
const DOWN_ONLY = { up: 0, down: 0.3 };

test.each([
  [UP_ONLY, 'reward_per_request'],
  [DOWN_ONLY, 'no_complaint'],
  [{ up: 0.3, down: 0.1 }, 'outcome'],
])('under the thumbs %j, the arm that is right twice as often wins on %s', (thumbs, measure) => {
  for (const seed of range(50)) {
    const arms = [0.48, 0.96].map((right) => ({ right, ...thumbs }));
    expect(simulateThumbs(seed, arms, 2000).last).toMatchObject({
      winner: 'b',
      measured: { measure },
    });
  }
});

test.each([UP_ONLY, DOWN_ONLY, { up: 0.3, down: 0.001 }, { up: 0.03, down: 0.03 }])(
  'under the thumbs %j, at most 5% of A/A tests with constant peeking name a winner',
  (thumbs) => {
    const arms = [0, 1].map(() => ({ right: 0.7, ...thumbs }));
    const named = range(400).filter((seed) => simulateThumbs(seed, arms, 4000).everNamed);
    expect(named.length).toBeLessThanOrEqual(20);
  },
);

test('an arm that only hides its thumbs-down does not win, and nothing is said to be ruled out', () => {
  const arms = [0.5, 0.1].map((down) => ({ right: 0.6, up: 0.5, down }));
  const { winner, summary, warnings, differences } = simulateThumbs(0, arms, 4000).last;
  expect(differences[1].all.interval[0]).toBeGreaterThan(0);
  expect([winner, warnings.map(({ code }) => code)]).toEqual([null, ['feedback_rates_differ']]);
  expect(summary).not.toContain('ruled out');
});

test('under constant peeking it is seldom named, even before the rates are known to differ', () => {
  const arms = [0.5, 0.1].map((down) => ({ right: 0.6, up: 0.5, down }));
  const named = range(400).filter((seed) => simulateThumbs(seed, arms, 4000).everNamed);
  expect(named.length).toBeLessThanOrEqual(40);
});
