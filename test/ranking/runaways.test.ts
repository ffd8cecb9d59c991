import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { FORMULA_NAMES } from '../../src/ranking/aggregators';
import { choice, completion, LINE } from '../support/chat';
import { rank, says, scorersFrom } from '../support/ranking';
import { failWith, fakeUpstream, healthyTriton, tritonInput } from '../support/upstream';

const CAP = 20_000;
const gpu = await fakeUpstream((call, response) =>
  tritonInput(call).candidates.flat().join('').length > CAP
    ? failWith(400, 'token_cap: too many')
    : healthyTriton(call, response),
);
const llm = await fakeUpstream(() => completion(choice(`Fine.\n${LINE} Yes`)));
beforeEach(() => [gpu, llm].forEach((server) => server.reset()));
afterAll(() => Promise.all([gpu.stop(), llm.stop()]));

const codes = (reply) => reply.warnings.map(({ code }) => code);
const looping = (steps, answer = 1) =>
  `${Array.from({ length: steps }, (_, step) => `Try ${step}.`).join('\n\n')}\n\nThe answer is ${answer}.`;

describe('past 512 steps, steps are joined', () => {
  test('the candidate keeps all of its text, and its vote', async () => {
    const text = looping(5000);
    const reply = await rank({ candidates: [says(2, 0.1), text] });
    expect([reply.answer, codes(reply)]).toEqual(['1', ['steps_joined']]);
    const { steps } = reply.results[0];
    expect([steps.length, steps.map((step) => step.text).join('\n\n')]).toEqual([512, text]);
  });

  test("a caller's own steps are too, and each keeps its worst score", async () => {
    const steps = looping(1023).split('\n\n');
    const step_scores = steps.map((_, step) => (step === 3 ? 0.2 : 0.9));
    const [result] = (await rank({ candidates: [{ steps, step_scores }] })).results;
    expect(result).toMatchObject({ answer: '1', score: 0.2, first_error: 1 });
    expect(result.steps[1].text).toBe('Try 2.\n\nTry 3.');
  });
});

describe('past what the scorer takes, a runaway is incomplete', () => {
  const generative = (max_calls) =>
    scorersFrom({ llm: { kind: 'generative', url: llm.url, model: 'm', samples: 1, max_calls } });
  const triton = () => scorersFrom({ gpu: { kind: 'triton', url: gpu.url } });

  test.each([
    ['alone', 30],
    ['together with the others', 19],
  ])('when it takes too many calls %s', async (_, steps) => {
    const candidates = [looping(steps), says(2, 1), says(3, 1)];
    const reply = await rank({ candidates }, generative(20));
    expect(reply).toMatchObject({ answer: '2', degraded: null });
    expect(reply.results[2]).toMatchObject({ index: 0, answer: null, score: null });
    expect(reply.warnings).toEqual([
      { code: 'too_long', message: expect.stringContaining('candidates 0.') },
    ]);
    expect(llm.calls).toHaveLength(3);
  });

  test('but a long candidate that fits is scored', async () => {
    const reply = await rank({ candidates: [looping(30), says(2, 1)] }, generative(40));
    expect([reply.usage.scored_candidates, codes(reply)]).toEqual([2, []]);
  });

  test('only the worst are set aside', async () => {
    const candidates = [looping(20_000), looping(50, 2), says(3, 0.1), says(4, 0.1)];
    const reply = await rank({ candidates }, triton());
    expect([reply.answer, reply.usage.scored_candidates]).toEqual(['2', 3]);
  });

  test('when the others were cut off, the best of those is served', async () => {
    const cut = { text: says(2, 0.9), finish_reason: 'length' };
    const reply = await rank({ candidates: [looping(5000), cut] }, triton());
    expect([reply.winner, codes(reply)]).toEqual([
      1,
      ['no_complete_candidate', 'steps_joined', 'too_long'],
    ]);
  });

  test.each(FORMULA_NAMES)('under lazy scoring as under full: %s', async (aggregator) => {
    const candidates = [looping(5000), looping(5001), says(1, 0.6), says(2, 0.7), says(2, 0.7)];
    for (const scoring of ['full', 'lazy']) {
      const reply = await rank({ candidates, aggregator, scoring, b: 0.5 }, triton());
      expect([reply.answer, codes(reply)]).toEqual(['2', ['steps_joined', 'too_long']]);
    }
  });

  test('a pool that is too much with no runaway in it is still refused', async () => {
    const candidates = [looping(12), looping(13, 2), looping(14, 3)].map((text, at) => at + text);
    await expect(rank({ candidates }, generative(20))).rejects.toMatchObject({
      code: 'over_budget',
    });
    expect(llm.calls).toEqual([]);
  });
});
