import { afterAll, beforeEach, expect, test } from 'vitest';
import { rank, says, scorersFrom } from '../support/ranking';
import {
  failWith,
  fakeUpstream,
  healthyTriton,
  tritonInput,
  tritonReply,
} from '../support/upstream';

const gpu = await fakeUpstream(healthyTriton);
const scorers = () => scorersFrom({ gpu: { kind: 'triton', url: `${gpu.url}/`, token: 'secret' } });
beforeEach(() => gpu.reset());
afterAll(() => gpu.stop());

test('an ordinary request is one call, which carries the token and the deadline', async () => {
  const reply = await rank(
    { candidates: [says(1, 0.2), says(2, 0.8)], timeout_ms: 20_000 },
    scorers(),
  );
  expect(reply).toMatchObject({ answer: '2', usage: { scorer_calls: 1, scorer_tokens: 100 } });
  const [call] = gpu.calls;
  expect(call).toMatchObject({
    path: '/v2/models/prm/infer',
    headers: { authorization: 'Bearer secret' },
  });
  expect(tritonInput(call).timeout_ms).toBeLessThanOrEqual(20_000);
  expect(call.body.parameters.timeout).toBe(tritonInput(call).timeout_ms * 1000);
});

test('a large request is many calls, six at a time, that keep shared prefixes together and scores in place', async () => {
  const candidates = Array.from({ length: 240 }, (_, index) => ({
    steps: [`Opening ${index % 12} ${'word '.repeat(950)}{1}`, `{0.${100 + index}}`],
  }));
  const { results } = await rank({ candidates, reducer: 'min' }, scorers());
  expect(results.every(({ index, score }) => score === (100 + index) / 1000)).toBe(true);
  const openings = gpu.calls.map(
    (call) => new Set(tritonInput(call).candidates.map(([first]) => first)).size,
  );
  expect(openings).toEqual(Array(12).fill(1));
  expect(gpu.mostAtOnce).toBeLessThanOrEqual(6);
});

test('windows and dropped turns reach the caller as warnings', async () => {
  gpu.handler = () =>
    tritonReply({ scores: [[0.9], [0.9]], tokens: 1, windowed: [1], dropped_turns: 2 });
  const { warnings } = await rank({ candidates: ['', 'Short.', 'Long.'] }, scorers());
  expect(warnings).toEqual([
    { code: 'windowed', message: expect.stringContaining('candidates 2.') },
    { code: 'turns_dropped', message: expect.stringContaining('(2)') },
  ]);
});

test("a call past the back end's token cap is split until its parts fit", async () => {
  gpu.handler = (call, response) =>
    tritonInput(call).candidates.length > 2
      ? failWith(400, 'token_cap: 70000 tokens')
      : healthyTriton(call, response);
  const candidates = [1, 2, 3, 4, 5, 6, 7].map((answer) => says(answer, answer / 10));
  const { results, warnings } = await rank({ candidates }, scorers());
  expect(results.map(({ score }) => score)).toEqual([0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1]);
  expect(warnings).toEqual([]);
});

test('turns that no context could hold are not sent, and are counted as dropped', async () => {
  const turn = (index) => ({
    role: index % 2 ? 'assistant' : 'user',
    content: `${index} `.padEnd(7000, 'x'),
  });
  const messages = Array.from({ length: 101 }, (_, index) => turn(index));
  const { warnings } = await rank({ messages, candidates: ['A.'] }, scorers());
  const { history } = tritonInput(gpu.calls[0]);
  expect([history.length, history.at(-1).slice(0, 14)]).toEqual([35, 'Assistant: 99 ']);
  expect(warnings).toEqual([{ code: 'turns_dropped', message: expect.stringContaining('(65)') }]);

  const { degraded } = await rank({ question: 'x'.repeat(300_000), candidates: ['A.'] }, scorers());
  expect([degraded.message, gpu.calls.length]).toEqual([expect.stringContaining('context'), 1]);
});

test("a lone candidate past the back end's token cap is refused", async () => {
  gpu.handler = () => failWith(400, 'token_cap: 70000 tokens');
  await expect(rank({ candidates: ['Long.'] }, scorers())).rejects.toMatchObject({
    code: 'over_budget',
    path: 'candidates',
  });
});
