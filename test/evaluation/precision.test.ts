import { expect, test } from 'vitest';
import { changesIn } from '../../src/evaluation/precision';

const outcome = (scores, winner = 0, group = 0) => ({ scores, winner, group });

test('gaps are taken over every score, whichever way it moved', () => {
  const changes = changesIn([
    { name: 'a', before: outcome([0.2, 0.4, 0.6]), after: outcome([0.3, 0.1, 0.6]) },
    { name: 'b', before: outcome([0.8]), after: outcome([0.8]) },
  ]);
  expect(changes).toEqual({
    pools: 2,
    scores: 4,
    mean_gap: expect.closeTo(0.1),
    largest_gap: expect.closeTo(0.3),
    score_deviation: expect.closeTo(Math.sqrt(0.05)),
    other_winner: [],
    other_answer: [],
  });
});

test('another winner is another answer unless both are in one group', () => {
  const changes = changesIn([
    { name: 'same group', before: outcome([1], 0, 0), after: outcome([1], 1, 0) },
    { name: 'other group', before: outcome([1], 0, 0), after: outcome([1], 2, 1) },
    { name: 'two essays', before: outcome([1], 0, null), after: outcome([1], 1, null) },
    { name: 'one essay', before: outcome([1], 0, null), after: outcome([1], 0, null) },
  ]);
  expect(changes.other_winner).toEqual(['same group', 'other group', 'two essays']);
  expect(changes.other_answer).toEqual(['other group', 'two essays']);
});
