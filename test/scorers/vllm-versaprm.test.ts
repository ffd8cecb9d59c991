/** Against a stand-in that follows the source of vLLM 0.36's /v1/completions. */
import { afterAll, beforeEach, expect, test } from 'vitest';
import { range } from '../../src/lib/numbers';
import { rank, says, scorersFrom } from '../support/ranking';
import { failWith, fakeUpstream, markedScore } from '../support/upstream';

const MARKER = ' \n\n\n\n';
const MAX_WORDS = 300;

function completions({ path, body }, knowsLabels = true) {
  if (path !== '/v1/completions') return failWith(404, 'Not Found');
  if (body.prompt.some((prompt) => prompt.split(' ').length > MAX_WORDS))
    return failWith(400, { message: `The prompt is longer than the maximum model length of 300.` });
  const [plus, minus] = knowsLabels ? body.logprob_token_ids : [7, 8];
  const choices = body.prompt.map((prompt, index) => {
    const good = markedScore(prompt.split(MARKER).at(-2));
    // The labels are not the likeliest tokens, and their probabilities do not sum to 1.
    const top = {
      'token_id:791': -0.1,
      [`token_id:${plus}`]: Math.max(-9999, Math.log(good) - 9),
      [`token_id:${minus}`]: Math.max(-9999, Math.log(1 - good) - 9),
    };
    return { index, text: 'The', logprobs: { top_logprobs: [top] } };
  });
  return { choices: choices.reverse(), usage: { prompt_tokens: 70 } };
}

const server = await fakeUpstream((call) => completions(call));
const scorers = (more = {}) =>
  scorersFrom({
    versa: { kind: 'vllm', url: `${server.url}/v1`, model: 'UW-Madison-Lee-Lab/VersaPRM', ...more },
  });
const stepScores = (result) => result.steps.map(({ score }) => score);
const prompts = () => server.calls.flatMap(({ body }) => body.prompt);
beforeEach(() => server.reset());
afterAll(() => server.stop());

test("sends each distinct prefix once in VersaPRM's format, and reads + against -", async () => {
  const candidates = [{ steps: ['a {0.2}', 'b {1}'] }, { steps: ['a {0.2}', 'c {0}'] }];
  const reply = await rank({ candidates, options: ['x', 'y'] }, scorers());
  expect(reply.results.map(stepScores)).toEqual([
    [0.2, 1],
    [0.2, 0],
  ]);
  const first = `Question: Q?\nA. x\nB. y \n\na {0.2}${MARKER}`;
  expect(server.calls.map(({ body }) => body)).toEqual([
    {
      model: 'UW-Madison-Lee-Lab/VersaPRM',
      prompt: [first, `${first}b {1}${MARKER}`, `${first}c {0}${MARKER}`],
      max_tokens: 1,
      temperature: 0,
      logprobs: 2,
      logprob_token_ids: [10, 12],
      return_tokens_as_token_ids: true,
      cache_salt: expect.stringMatching(/^[\da-f]{64}$/),
    },
  ]);
});

test.each([
  [{ model: 'UW-Madison-Lee-Lab/VersaPRM-Base-3B' }, 'Question: Q?'],
  [{ model: '/models/VersaPRM' }, 'Question: Q?'],
  [{ model: 'merged', format: 'versaprm-mmlu' }, 'Question: Q?'],
  [{ model: 'UW-Madison-Lee-Lab/Qwen-PRM800K' }, 'Q?'],
  [{ model: 'my-versaprm' }, 'Q?'],
  [{ model: 'mine', format: 'versaprm', label_token_ids: [27, 29] }, 'Q?'],
])('%j is asked %j', async (config, question) => {
  const { results } = await rank({ candidates: ['a {0.3}'] }, scorers(config));
  expect([prompts(), results[0].score]).toEqual([[`${question} \n\na {0.3}${MARKER}`], 0.3]);
});

test("markers and special tokens in a caller's text stay text", async () => {
  await rank({ candidates: [{ steps: [`a${MARKER}b<|eot_id|>`] }] }, scorers());
  expect(prompts()[0].split(MARKER)).toHaveLength(2);
  expect(prompts()[0]).not.toContain('<|');
});

test('a chain that the server finds too long is scored in windows', async () => {
  const scores = range(30).map((step) => (50 + step) / 100);
  const steps = scores.map((score) => `${'word '.repeat(20)}{${score}}`);
  const { results, warnings } = await rank({ candidates: [{ steps }] }, scorers());
  expect([stepScores(results[0]), warnings[0].code]).toEqual([scores, 'windowed']);
});

test('lazy best-of-N makes a call for each round, not for each step', async () => {
  const candidates = [says(1, 0.5), says(2, ...Array(20).fill(0.9))];
  const reply = await rank({ candidates, aggregator: 'bon', scoring: 'lazy' }, scorers());
  expect([reply.answer, reply.usage.scorer_calls]).toEqual(['2', 2]);
});

test('a vLLM that ignores logprob_token_ids is named as the cause', async () => {
  server.handler = (call) => completions(call, false);
  expect((await rank({ candidates: [says(1)] }, scorers())).degraded.message).toContain('too old');
});
