import { expect, test } from 'vitest';
import { fairShare } from '../../src/fitting/fair-share';
import { doubtsAbout, learn } from '../../src/fitting/learn';
import { range } from '../../src/lib/numbers';
import { seeded } from '../../src/lib/random';
import { finish } from '../../src/lib/work';
import { simulatedPool } from '../support/graded';

const random = seeded(4);
const requests = (count, hasGold): any[] =>
  range(count).map((index) => ({
    ...{ kind: 'free', scoring: 'full', fold: index % 5, hasGold },
    pool: simulatedPool(random).map(({ answer, score }) => ({
      ...{ group: answer, complete: true, score },
      outcome: hasGold ? Number(answer === 0) : null,
    })),
  }));
const labels = requests(120, true);

test.each([
  ['every request is labelled', labels, []],
  ['few are, and the scorer is weak', requests(1000, false), [/cannot rule out a bias/]],
  ['none is recent', [], [/too few to check/]],
])('a fit says what it could not check when %s', (_, traffic, doubts) => {
  const [accepted] = finish(learn(labels, traffic, false)).accepted;
  expect(doubtsAbout(accepted).map(({ message }) => message)).toEqual(
    doubts.map((doubt) => expect.stringMatching(doubt)),
  );
});

test.each([
  [[30], [5]],
  [Array(10).fill(30), Array(10).fill(30)],
  [[600, ...Array(20).fill(8)], Array(21).fill(8)],
  [
    [600, 600, ...Array(50).fill(1)],
    [5, 5, ...Array(50).fill(1)],
  ],
])('no user counts for more than the tenth busiest, or five (%#)', (sent, counted) => {
  const { kept } = fairShare(
    sent.flatMap((count, user) =>
      range(count).map((at) => ({ user: `u${user}`, question: `${user} ${at}` })),
    ),
  );
  expect(sent.map((_, user) => kept.filter((one) => one.user === `u${user}`).length)).toEqual(
    counted,
  );
});
