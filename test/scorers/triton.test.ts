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

test('a large request is six calls that keep shared prefixes together and scores in place', async () => {
  const candidates = Array.from({ length: 240 }, (_, index) => ({
    steps: [`Opening ${index % 6} ${'word '.repeat(1000)}{1}`, `{0.${100 + index}}`],
  }));
  const { results } = await rank({ candidates, reducer: 'min' }, scorers());
  expect(results.every(({ index, score }) => score === (100 + index) / 1000)).toBe(true);
  const openings = gpu.calls.map(
    (call) => new Set(tritonInput(call).candidates.map(([first]) => first)).size,
  );
  expect(openings).toEqual([1, 1, 1, 1, 1, 1]);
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

test("a request past the back end's token cap is refused, with what to lower", async () => {
  gpu.handler = () => failWith(400, 'token_cap: 70000 tokens');
  await expect(rank({ candidates: ['Long.'] }, scorers())).rejects.toMatchObject({
    code: 'over_budget',
    path: 'candidates',
  });
});
