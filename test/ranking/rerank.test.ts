import { describe, expect, test } from 'vitest';
import { markScorer, rank, says } from '../support/ranking';

const order = (reply) => reply.results.map(({ index }) => index);
const codes = (reply) => reply.warnings.map(({ code }) => code);

describe('voting', () => {
  // Each aggregator prefers another answer.
  const candidates = [
    ...[0.1, 0.1, 0.1, 0.1, 0.1].map((score) => says(1, score)),
    ...[0.5, 0.5, 0.5, 0.5].map((score) => says(2, score)),
    ...[0.95, 0.95].map((score) => says(3, score)),
    says(4, 0.96),
  ];

  test.each([
    ['majority', '1', 5],
    ['wmv', '2', 2],
    ['logit', '3', 2 * Math.log(19)],
    ['bon', '4', 0.96],
  ])('%s chooses %s', async (aggregator, answer, weight) => {
    const reply = await rank({ candidates, aggregator }, [markScorer({ b: 0.5 })]);
    expect(reply).toMatchObject({ answer, strategy: { aggregator } });
    expect(reply.groups[0].weight).toBeCloseTo(weight);
  });

  test.each([
    ['min', 0.2],
    ['last', 0.5],
    ['mean', 0.5],
    ['product', 0.08],
  ])('%s reduces 0.8, 0.2, 0.5 to %d', async (reducer, score) => {
    const reply = await rank({ reducer, candidates: [{ steps: ['{0.8}', '{0.2}', '{0.5}'] }] });
    expect(reply.results[0]).toMatchObject({ score, first_error: 1 });
  });

  test('results go by group, then by score, with the answerless and the incomplete last', async () => {
    const reply = await rank({
      answer_format: 'math',
      candidates: [
        '',
        says(5, 0.8),
        'Hmm {0.99}.',
        says('0.5', 0.4),
        says('1/2', 0.7),
        { text: says(5, 1), finish_reason: 'length' },
      ],
    });
    expect(order(reply)).toEqual([4, 3, 1, 2, 0, 5]);
    expect(reply).toMatchObject({ answer: '1/2', winner: 4, usage: { scored_candidates: 4 } });
    expect(reply.groups).toEqual([
      { answer: '1/2', members: [3, 4], weight: 0.65, share: 0.380623 },
      { answer: '5', members: [1], weight: 0.64, share: 0.276817 },
    ]);
    expect(codes(reply)).toEqual(['best_has_no_answer']);
  });

  test('by default, agreement settles close scores but does not lift poor replies', async () => {
    const against = (score) =>
      rank({ candidates: [says(1, 0.95), ...Array(3).fill(says(2, score))] });
    expect(await against(0.33)).toMatchObject({ answer: '1', strategy: { aggregator: 'squared' } });
    expect((await against(0.6)).answer).toBe('2');
  });

  test('a pool of code in which no two replies agree is open-ended, and scored by its mean', async () => {
    const program = (name, score) => `Try this {${score}}.\n\n\`\`\`py\n${name}() # {1}\n\`\`\``;
    const candidates = [program('f', 0.2), program('g', 0.6)];
    expect(await rank({ candidates })).toMatchObject({
      winner: 1,
      strategy: { answer_format: 'none', reducer: 'mean', aggregator: 'bon' },
    });
    const agreeing = await rank({ candidates: [...candidates, program('f', 0.6)] });
    expect(agreeing).toMatchObject({ winner: 2, strategy: { reducer: 'min' } });
  });

  test('ties go to the larger group, then to the earliest candidate', async () => {
    expect((await rank({ candidates: [says(1, 0.5), says(2, 0.3), says(2, 0.4)] })).answer).toBe(
      '2',
    );
    expect(
      (await rank({ candidates: [says(1, 0.7), says(1, 0.1), says(2, 0.4), says(2, 0.4)] })).winner,
    ).toBe(0);
  });

  test('shares go by count when every score is zero', async () => {
    const { groups } = await rank({ candidates: [says(1, 0), says(2, 0), says(2, 0), says(2, 0)] });
    expect(groups.map(({ share }) => share)).toEqual([0.75, 0.25]);
  });

  test('low_scores warns only when no candidate reaches 0.5', async () => {
    expect(codes(await rank({ candidates: [says(1, 0.49), says(1, 0.2)] }))).toEqual([
      'low_scores',
    ]);
    expect(codes(await rank({ candidates: [says(1, 0.5), says(1, 0.2)] }))).toEqual([]);
  });

  test('top_n shortens the results and leaves the vote alone', async () => {
    const reply = await rank({ candidates, top_n: 2 });
    expect([reply.results.length, reply.groups.length]).toEqual([2, 4]);
  });

  test("the logit vote needs a b, and supplied scores do not borrow the default scorer's", async () => {
    await expect(rank({ candidates, aggregator: 'logit' })).rejects.toMatchObject({
      path: 'aggregator',
    });
    const supplied = { aggregator: 'logit', candidates: [{ text: says(1), score: 1 }] };
    const scorers = [markScorer({ b: 0.3 })];
    await expect(rank(supplied, scorers)).rejects.toMatchObject({ path: 'aggregator' });
    expect((await rank({ ...supplied, scorer: 'marks' }, scorers)).strategy.b).toBe(0.3);
    expect((await rank({ ...supplied, b: 0.5 }, scorers)).groups[0].weight).toBeCloseTo(
      Math.log(99),
    );
  });
});

describe('a candidate whose answer was not found', () => {
  const candidates = [says(1, 0.3), says(1, 0.3), 'I cannot tell {0.9}.', 'I cannot tell {0.9}.'];

  test('stands alone on its own score, can win, and counts in every share', async () => {
    expect(await rank({ candidates })).toMatchObject({
      answer: null,
      winner: 2,
      groups: [{ answer: '1', members: [0, 1], share: 0.25 }],
      warnings: [],
    });
    const stronger = [says(1, 0.7), says(1, 0.7), ...candidates.slice(2)];
    expect((await rank({ candidates: stronger })).answer).toBe('1');
  });

  test.each([{ answer_format: 'math' }, { options: ['1', '2'] }])(
    'ranks after the groups, with a warning, for a caller who needs an answer: %j',
    async (needs) => {
      const reply = await rank({ candidates, ...needs });
      expect([reply.winner, codes(reply)]).toEqual([0, ['best_has_no_answer']]);
    },
  );
});

test.each([
  ['vote', { candidates: [says(1, 0.5), says(2, 0.3), says(2, 0.3)] }],
  ['score', { candidates: [says(1, 0.5), says(2, 0.3)], aggregator: 'bon' }],
  ['score', { candidates: [says(1, 0.5), says(2, 0.3)], answer_format: 'none' }],
  ['tie', { candidates: [says(1, 0.5), says(2, 0.3), says(2, 0.4)] }],
  ['tie', { candidates: [says(1, 0.5), says(2, 0.3)], aggregator: 'majority' }],
  ['tie', { candidates: [says(1, 0.5), says(2, 0.5)], answer_format: 'none' }],
  ['agreement', { candidates: [says(1), says(1)], scoring: 'lazy' }],
  ['order', { candidates: [says(1), ''] }],
])('the reply says that it was decided by %s (%#)', async (decider, request) => {
  expect((await rank(request)).decided_by).toBe(decider);
});

describe('open-ended pools', () => {
  const essays = [
    'Good {0.95}.\n\nWeak spot {0.6}.\n\nGood {0.95}.',
    'Short and bland {0.7}.',
    'Poor {0.3}.',
  ];

  test('one stray answer does not beat better essays, and the mean decides', async () => {
    expect(await rank({ candidates: [says(4, 0.2), ...essays] })).toMatchObject({
      answer: null,
      winner: 1,
      groups: [],
      strategy: { reducer: 'mean', aggregator: 'bon', answer_format: 'none' },
    });
  });

  test('half of the complete candidates are enough for a vote', async () => {
    expect((await rank({ candidates: [says(4, 0.9), essays[0], '', ''] })).answer).toBe('4');
  });

  test('an aggregator that could not run is reported', async () => {
    const reply = await rank({
      candidates: [says(1), says(1)],
      answer_format: 'none',
      aggregator: 'majority',
    });
    expect([reply.strategy.aggregator, codes(reply)]).toEqual(['bon', ['open_ended']]);
  });

  test('with options that nobody chose, the best candidate wins without an answer', async () => {
    const reply = await rank({ options: ['Red', 'Blue'], candidates: essays.slice(1).reverse() });
    expect([reply.answer, reply.winner, codes(reply)]).toEqual([null, 1, ['no_answers']]);
  });
});

describe('candidates', () => {
  test('only the text after the thinking is scored, in text and in steps', async () => {
    const { results } = await rank({
      candidates: [
        '<think>The answer is 7 {0.1}.</think>\n\nThe answer is 9.',
        { steps: ['<think>Hmm {0.1}.', '', 'More.</think> So {0.8}.', 'The answer is 9.'] },
        '<think>The answer is 9.',
      ],
    });
    expect(results.map(({ steps }) => steps.map(({ text }) => text))).toEqual([
      ['The answer is 9.'],
      ['So {0.8}.', 'The answer is 9.'],
      [],
    ]);
    expect(results.map(({ answer }) => answer)).toEqual(['9', '9', null]);
  });

  test('supplied step scores stay with their steps when thinking is dropped', async () => {
    const candidates = [
      { steps: ['<think>a', 'b</think>', 'The answer is 9.'], step_scores: [0.1, 0.2, 0.7] },
    ];
    expect((await rank({ candidates })).results[0].steps).toEqual([
      { text: 'The answer is 9.', score: 0.7 },
    ]);
  });

  test('Windows line ends change nothing', async () => {
    const text = 'One\n```\na\n\nb\n```\n\nThe answer is 3.\n';
    expect(await rank({ candidates: [text.replaceAll('\n', '\r\n')] })).toEqual(
      await rank({ candidates: [text] }),
    );
  });

  test("a blank step is not sent, and repeats its neighbour's score", async () => {
    const scorer = markScorer();
    const { results } = await rank({ candidates: [{ steps: ['', '{0.6}', ' ', '{0.8}', ''] }] }, [
      scorer,
    ]);
    expect(scorer.jobs[0].chains).toEqual([['{0.6}', '{0.8}']]);
    expect(results[0].steps.map(({ score }) => score)).toEqual([0.6, 0.6, 0.6, 0.8, 0.8]);
  });

  test('a candidate that looped until it was cut off does not fail the request', async () => {
    const looping = { text: 'Again.\n\n'.repeat(5000), finish_reason: 'length' };
    expect((await rank({ candidates: [looping, says(1)] })).winner).toBe(1);
  });

  test('when all are cut off, the best of them wins with no answer and a warning', async () => {
    const cut = (score) => ({ text: says(1, score), finish_reason: 'length' });
    const reply = await rank({ candidates: ['', cut(0.2), cut(0.7)] });
    expect([reply.answer, order(reply), codes(reply)]).toEqual([
      null,
      [2, 1, 0],
      ['no_complete_candidate'],
    ]);
    expect((await rank({ candidates: ['', ' '] })).usage.scored_candidates).toBe(0);
  });

  test("a candidate's own answer is compared like any other", async () => {
    const candidates = [{ text: says(7), answer: 0.5 }, { text: 'Prose.', answer: '1/2' }, says(7)];
    expect((await rank({ candidates })).groups[0].members).toEqual([0, 1]);
    expect((await rank({ candidates, answer_format: 'exact' })).groups).toHaveLength(3);
  });

  test('supplied scores need no scorer, and a blank candidate needs no score', async () => {
    const scorer = markScorer();
    const candidates = [
      { id: 'a', text: says(1), score: 0.2 },
      '',
      { id: 7, steps: ['x', 'The answer is 2.'], step_scores: [0.9, 0.6] },
    ];
    const reply = await rank({ candidates, scoring: 'lazy' }, [scorer]);
    expect(reply).toMatchObject({ answer: '2', strategy: { scorer: 'supplied', scoring: 'full' } });
    expect(reply.results.map(({ id, score }) => [id, score])).toEqual([
      [7, 0.6],
      ['a', 0.2],
      [undefined, null],
    ]);
    expect(scorer.jobs).toEqual([]);
  });
});

test('the scorer reads earlier turns, then the question with its options', async () => {
  const scorer = markScorer();
  const messages = [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: 'Hi.' },
    { role: 'assistant', content: 'Hello.' },
    { role: 'user', content: [{ type: 'text', text: 'Sky colour?' }] },
  ];
  const reply = await rank(
    { messages, options: ['Red', 'Blue'], candidates: ['The answer is Blue.'] },
    [scorer],
  );
  expect(reply).toMatchObject({ answer: 'B', strategy: { answer_format: 'choice' } });
  expect(scorer.jobs[0]).toMatchObject({
    history: ['System: Be brief.', 'User: Hi.', 'Assistant: Hello.'],
    question: 'Sky colour?\nA. Red\nB. Blue',
  });
});
