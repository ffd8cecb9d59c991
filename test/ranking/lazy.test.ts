import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FORMULA_NAMES } from '../../src/ranking/aggregators';
import { REDUCER_NAMES } from '../../src/ranking/reducers';
import { markScorer, rank, says } from '../support/ranking';

// Few distinct values, so that ties are common.
const score = fc.constantFrom(0, 0.1, 0.2, 0.3, 0.5, 0.9, 0.995, 1, 1);
const reasoned = fc.record({
  steps: fc.array(
    score.map((value) => `Then {${value}} follows, and`),
    { minLength: 1, maxLength: 3 },
  ),
  answer: fc.constantFrom('1', '1', '0.5', '1/2', '3', '3 cm', '4', null, null),
  finish_reason: fc.constantFrom('stop', 'stop', 'stop', 'stop', 'length'),
});
const calling = fc.tuple(fc.nat(1), score, fc.boolean()).map(([id, value, isParsed]) => {
  const call = { name: 'get', arguments: JSON.stringify({ id, why: `{${value}}` }) };
  return isParsed ? { role: 'assistant', tool_calls: [{ function: call }] } : JSON.stringify(call);
});

test.each(
  FORMULA_NAMES.flatMap((aggregator) => REDUCER_NAMES.map((reducer) => [aggregator, reducer])),
)(
  'lazy serves the group that full does, in at most three rounds: %s, %s',
  async (aggregator, reducer) => {
    const requests = fc.record({
      candidates: fc.oneof(
        ...[reasoned, fc.oneof(reasoned, calling)].map((one) =>
          fc.array(one, { minLength: 1, maxLength: 12 }),
        ),
      ),
      answer_format: fc.constantFrom('auto', 'math', 'none'),
      b: fc.constantFrom(0.1, 0.5, 0.9),
    });
    await fc.assert(
      fc.asyncProperty(requests, async (request) => {
        const scorer = markScorer();
        const full = await rank({ ...request, aggregator, reducer });
        const lazy = await rank({ ...request, aggregator, reducer, scoring: 'lazy' }, [scorer]);
        if (full.answer === null) expect(lazy.winner).toBe(full.winner);
        else expect(full.groups[0].members).toContain(lazy.winner);
        expect(scorer.jobs.length).toBeLessThanOrEqual(3);
        expect(scorer.jobs.flatMap(({ chains }) => chains)).toHaveLength(
          lazy.usage.scored_candidates,
        );
      }),
      { seed: 6, numRuns: 500 },
    );
  },
);

test('a unanimous pool, or a plain majority, needs no scorer call', async () => {
  const scorer = markScorer();
  const unanimous = await rank({ candidates: [says(1, 0.1), says(1, 0.2)], scoring: 'lazy' }, [
    scorer,
  ]);
  await rank({ candidates: [says(1), says(2), says(2)], scoring: 'lazy', aggregator: 'majority' }, [
    scorer,
  ]);
  expect(scorer.jobs).toEqual([]);
  expect(unanimous).toMatchObject({
    answer: '1',
    warnings: [],
    results: [{ score: null }, { score: null }],
  });
});

test('a clear lead is proved with a few scores', async () => {
  const candidates = [says(2, 0.9), ...Array(7).fill(says(1, 0.9))];
  expect((await rank({ candidates, scoring: 'lazy' })).usage.scored_candidates).toBe(2);
});

test('best-of-N gives up a chain that cannot win, and keeps what it learned', async () => {
  const reply = await rank({
    candidates: [says(1, 0.8), says(2, 0.9, 0.3, 0.9)],
    scoring: 'lazy',
    aggregator: 'bon',
  });
  expect(reply.results[1]).toMatchObject({ score: null, first_error: 1 });
  expect(reply.results[1].steps.map((step) => step.score)).toEqual([0.9, 0.3, null, null]);
});
