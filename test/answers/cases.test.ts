/** Whole replies and pools, written for this project and model-labelled. */
import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readPool } from '../../src/ranking/pool';
import { groupsOf } from '../support/answers';
import { rank } from '../support/ranking';

const rowsOf = (file: string) =>
  readFileSync(new URL(file, import.meta.url), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

const cases = [...rowsOf('cases.jsonl'), ...rowsOf('chat-cases.jsonl')];

test.each(cases.filter((row) => 'same' in row))(
  '$a and $b vote together: $same',
  ({ question = 'Q?', options, a, b, same }) => {
    expect(groupsOf([a, b], { question, options })[0]?.length === 2).toBe(same);
  },
);

test.each(cases.filter((row) => 'text' in row))(
  '$text gives $answer',
  ({ question, options, text, answer }) => {
    const groups = groupsOf([text, { text: 'As given.', answer: answer ?? '1' }], {
      question,
      options,
    });
    expect(groups).toEqual(answer === null ? [[1]] : [[0, 1]]);
  },
);

test.each(rowsOf('chat-pools.jsonl'))(
  'the right candidate wins: $kind',
  async ({ body, winners }) => {
    expect(winners).toContain((await rank(body)).winner);
  },
);

test.each(rowsOf('votes.jsonl'))('the vote comes out right: $kind (%#)', async (row) => {
  const { winners, open_ended, together = [], apart = [] } = row.expect;
  const { winner, groups, strategy } = await rank(row.body);
  const voteTogether = (pair) =>
    groups.some(({ members }) => pair.every((index) => members.includes(index)));
  expect({
    isAllowed: winners?.includes(winner) ?? true,
    isOpenEnded: open_ended && strategy.answer_format === 'none',
    split: together.filter((pair) => !voteTogether(pair)),
    merged: apart.filter(voteTogether),
  }).toEqual({ isAllowed: true, isOpenEnded: open_ended, split: [], merged: [] });
});

// `groups` has a character for each candidate: its group's number, or a dash for no answer.
const groupings = rowsOf('groupings.jsonl');

test.each(groupings)('$question $candidates', ({ groups, ...request }) => {
  const { candidates } = readPool(request);
  expect(candidates.map(({ group }) => group ?? '-').join('')).toBe(groups);
});

test("the candidates' order changes no group, even where the budget of work runs out", () => {
  const costly = fc
    .nat(9)
    .chain((n) =>
      fc.constantFrom(`(a+b+c+${n})^{7}`, `(${n}+c+b+a)^{7}`).map((power) => `\\boxed{${power}}`),
    );
  const related = fc
    .constantFrom(
      '12',
      '12 cm',
      '12 m',
      'x = 12',
      'x = 12 cm',
      '$12',
      '12 eggs',
      '12 eggs daily',
      '12%',
      '0.12',
      '1, 2',
      '2, 1',
      '(1, 2)',
      'a = 1, b = 2',
    )
    .map((answer) => `Answer: ${answer}`);
  const real = fc.constantFrom(...groupings.flatMap(({ candidates }) => candidates));
  const pools = fc
    .array(fc.oneof(costly, related, real), { minLength: 2, maxLength: 14, size: 'max' })
    .chain((texts) =>
      fc.tuple(fc.constant(texts), fc.shuffledSubarray(texts, { minLength: texts.length })),
    );
  const textsByGroup = (texts, question) =>
    groupsOf(texts, { question })
      .map((members) =>
        members
          .map((index) => texts[index])
          .sort()
          .join('|'),
      )
      .sort();
  fc.assert(
    fc.property(
      pools,
      fc.constantFrom('Q?', 'How many eggs?', 'Sort them.'),
      ([texts, shuffled], question) => {
        expect(textsByGroup(shuffled, question)).toEqual(textsByGroup(texts, question));
      },
    ),
    { seed: 14, numRuns: 300 },
  );
});
