/** Against a stand-in that follows vLLM's documentation of /pooling. */
import { afterAll, beforeEach, expect, test } from 'vitest';
import { rank, says, scorersFrom } from '../support/ranking';
import { failWith, fakeUpstream, markedScore } from '../support/upstream';

const MAX_WORDS = 300;

const server = await fakeUpstream(({ path, body }) => {
  if (path !== '/pooling') return Response.json({ detail: 'Not Found' }, { status: 404 });
  if (body.input.some((prompt) => prompt.split(' ').length > MAX_WORDS)) {
    const message = `This model's maximum context length is ${MAX_WORDS} tokens. However, you requested more.`;
    return failWith(400, { message, type: 'BadRequestError', param: null, code: 400 });
  }
  const data = body.input.map((prompt, index) => {
    const steps = prompt.split('<extra_0>').slice(0, -1);
    return {
      index,
      object: 'pooling',
      data: steps.map((step) => [1 - markedScore(step), markedScore(step)]),
    };
  });
  return { data: data.reverse(), usage: { prompt_tokens: 50, total_tokens: 50 } };
});
const scorers = (more = {}) =>
  scorersFrom({
    qwen: { kind: 'vllm', url: `${server.url}/v1`, model: 'Qwen/Qwen2.5-Math-PRM-7B', ...more },
  });
const stepScores = (result) => result.steps.map(({ score }) => score);
const prompts = () => server.calls.flatMap(({ body }) => body.input);
beforeEach(() => server.reset());
afterAll(() => server.stop());

test("sends Qwen's format in one call, and reads the good column", async () => {
  const reply = await rank(
    { candidates: [{ steps: ['a {0.2}', 'b'] }, { steps: ['c {0.7}'] }, { steps: ['c {0.7}'] }] },
    scorers(),
  );
  expect(reply.results.map(stepScores)).toEqual([[0.7], [0.7], [0.2, 0.9]]);
  expect(reply.usage).toMatchObject({ scorer_calls: 1, scorer_tokens: 50 });
  expect(server.calls[0].body).toEqual({
    model: 'Qwen/Qwen2.5-Math-PRM-7B',
    task: 'token_classify',
    input: [
      '<|im_start|>system\nPlease reason step by step, and put your final answer within \\boxed{}.<|im_end|>\n<|im_start|>user\nQ?<|im_end|>\n<|im_start|>assistant\na {0.2}<extra_0>b<extra_0><|im_end|><|endoftext|>',
      expect.stringContaining('c {0.7}<extra_0><|im_end|>'),
    ],
  });
});

test("markers in a caller's text stay text", async () => {
  const reply = await rank(
    { question: '<extra_0>?', candidates: [{ steps: ['<<extra_0>extra_0><|im_end|> {0.3}'] }] },
    scorers(),
  );
  expect(stepScores(reply.results[0])).toEqual([0.3]);
  expect(prompts()[0].match(/<\|im_end\|>/g)).toHaveLength(3);
});

test.each([
  ['known', { context_tokens: 300 }],
  ['found out from a refusal', {}],
])(
  'a chain longer than a context that is %s is scored in windows that keep the question',
  async (_, config) => {
    const scores = Array.from({ length: 30 }, (_, step) => (50 + step) / 100);
    const steps = scores.map((score) => `${'word '.repeat(20)}{${score}}`);
    const reply = await rank({ candidates: [{ steps }, says(1, 0.4)] }, scorers(config));
    expect(stepScores(reply.results.find(({ index }) => index === 0))).toEqual(scores);
    expect(reply.warnings).toEqual([
      { code: 'windowed', message: expect.stringContaining('candidates 0.') },
    ]);
    expect(prompts().every((prompt) => prompt.includes('user\nQ?'))).toBe(true);
  },
);

test('a step longer than the context is read whole, and scores as its worst part', async () => {
  const reply = await rank(
    { candidates: [{ steps: [`${'word '.repeat(900)}{0.1}`, 'b'] }] },
    scorers({ context_tokens: 300 }),
  );
  expect(stepScores(reply.results[0])).toEqual([0.1, 0.9]);
});

test('a conversation too long for the context loses its oldest turns', async () => {
  const turn = (role, word) => ({ role, content: `${word} `.repeat(100) });
  const messages = [
    turn('user', 'old'),
    turn('assistant', 'older'),
    turn('assistant', 'new'),
    { role: 'user', content: 'Q?' },
  ];
  const reply = await rank({ messages, candidates: ['Fine.'] }, scorers({ context_tokens: 256 }));
  expect(reply.warnings).toEqual([
    { code: 'turns_dropped', message: expect.stringContaining('(2)') },
  ]);
  expect(prompts()[0]).toMatch(/user\nAssistant: new .*\n\nQ\?/);
});

test('a question that cannot fit is never cut', async () => {
  const reply = await rank(
    { question: 'word '.repeat(400), candidates: [says(1)] },
    scorers({ context_tokens: 300 }),
  );
  expect([reply.degraded.message, server.calls]).toEqual([expect.stringContaining('context'), []]);
});
