import { once } from 'node:events';
import { request } from 'node:http';
import { afterAll, expect, test } from 'vitest';
import { CLIENT_KEY, testWorker } from '../support/worker';

const worker = await testWorker();
afterAll(() => worker.stop());

const scored = { text: 'The answer is 4.', score: 0.9 };
const valid = { question: 'Q?', candidates: [scored] };

test.each([
  ['candidates', { candidates: undefined }],
  ['candidates', { candidates: [] }],
  ['candidates', { candidates: 'one' }],
  ['candidates', { candidates: Array(257).fill('a') }],
  ['candidates', { candidates: Array(4e5).fill(1) }],
  ['candidates[1]', { candidates: ['a', 4] }],
  ['candidates[0]', { candidates: [{}] }],
  ['candidates[0]', { candidates: [{ text: 'a', steps: ['a'] }] }],
  ['candidates[0].text', { candidates: [{ text: 4 }] }],
  ['candidates[0].txet', { candidates: [{ txet: 'a' }] }],
  ['candidates[0].steps[1]', { candidates: [{ steps: ['a', 2] }] }],
  ['candidates[0].steps[600]', { candidates: [{ steps: Array(4e5).fill(1).fill('a', 0, 600) }] }],
  ['candidates[0].finishReason', { candidates: [{ text: 'a', finishReason: 'length' }] }],
  ['candidates[0].modle', { candidates: [{ text: 'a', modle: 'm' }] }],
  ['candidates[0].delta', { candidates: [{ delta: {}, index: 0, finish_reason: null }] }],
  ['candidates[0].score', { candidates: [{ message: { content: 'a' }, score: 2 }] }],
  ['candidates[0].choices', { candidates: [{ choices: [{ message: {} }, { message: {} }] }] }],
  ['candidates[0]', { candidates: [{ message: JSON.parse('['.repeat(200) + ']'.repeat(200)) }] }],
  ['candidates[0].score', { candidates: [{ text: 'a', score: 1.01 }] }],
  ['candidates[0].score', { candidates: [{ text: 'a', score: 'NaN' }] }],
  ['candidates[0].score', { candidates: [{ text: 'a', score: 1, step_scores: [1] }] }],
  ['candidates[0].step_scores[1]', { candidates: [{ steps: ['a', 'b'], step_scores: [1, null] }] }],
  ['candidates[0].step_scores', { candidates: [{ steps: ['a', 'b'], step_scores: [1] }] }],
  ['candidates[0].step_scores', { candidates: [{ text: 'a\n\nb', step_scores: [] }] }],
  ['candidates[1]', { candidates: [scored, 'No score.'] }],
  ['question', { question: undefined }],
  ['question', { question: ' \n' }],
  ['messages', { messages: [{ role: 'user', content: 'Q?' }] }],
  ['messages[0]', { question: null, messages: [{ role: 'assistant', content: 'A.' }] }],
  ['messages[0].role', { question: null, messages: [{ role: 'usr', content: 'Q?' }] }],
  ['messages[0].role', { question: null, messages: [{ rol: 'user', content: 'Q?' }] }],
  ['messages[0].content', { question: null, messages: [{ role: 'user', contnet: 'Q?' }] }],
  ['messages[0].content', { question: null, messages: [{ role: 'user', content: 4 }] }],
  ['messages[0]', { question: null, messages: [{ role: 'system', content: 'Be brief.' }] }],
  ['options', { options: Array(27).fill('a') }],
  ['aggregator', { aggregator: 'best' }],
  ['aggregator', { aggregator: 'logit' }],
  ['scorer', { scorer: 'constructor' }],
  ['top_n', { top_n: 0 }],
  ['timeout_ms', { timeout_ms: 1e12 }],
  ['url', { url: 'http://127.0.0.1:1' }],
])('a fault in %s is a 400 that names it (%#)', async (path, change) => {
  const { status, body, headers } = await worker.rerank({ ...valid, ...change });
  expect({ status, body }).toEqual({
    status: 400,
    body: {
      error: {
        code: 'invalid_request',
        path,
        message: expect.stringContaining(`${path}: `),
        request_id: headers.get('x-request-id'),
      },
    },
  });
});

test.each([
  ['cut-off JSON', '{"question": "Q', 'invalid_json', /JSON/],
  ['an empty body', '', 'invalid_json', /JSON/],
  [
    'a NaN literal',
    '{"question":"Q?","candidates":[{"text":"a","score":NaN}]}',
    'invalid_json',
    /NaN/,
  ],
  [
    'Latin-1',
    Buffer.from(JSON.stringify({ ...valid, question: 'é' }), 'latin1'),
    'invalid_json',
    /UTF-8/,
  ],
  ['a list', '[]', 'invalid_request', /object/],
  ['null', 'null', 'invalid_request', /object/],
  [
    'an infinite score',
    '{"question":"Q?","candidates":[{"text":"a","score":1e999}]}',
    'invalid_request',
    /score/,
  ],
])('%s is a 400 that names the cause', async (_, text, code, message) => {
  expect(await worker.rerank(text)).toMatchObject({
    status: 400,
    body: { error: { code, message: expect.stringMatching(message) } },
  });
});

test('a body past 8 MB is refused, also when it is chunked', async () => {
  const text = JSON.stringify({ ...valid, question: 'a'.repeat(8 * 1024 * 1024) });
  for (const body of [text, new Blob([text]).stream()]) {
    expect(await worker.rerank(body)).toMatchObject({
      status: 413,
      body: { error: { code: 'too_large' } },
    });
  }
});

test('a body that never ends is refused without waiting for it', async () => {
  const caller = request(`${worker.url}/rerank`, {
    method: 'POST',
    headers: { authorization: `Bearer ${CLIENT_KEY}` },
  });
  caller.on('error', () => undefined).write(' '.repeat(9 * 1024 * 1024));
  const [response] = await once(caller, 'response');
  caller.destroy();
  expect(response.statusCode).toBe(413);
});

test('nulls count as absent, and a byte-order mark is skipped', async () => {
  const nulls = Object.fromEntries(
    [
      'messages',
      'options',
      'answer_format',
      'scorer',
      'reducer',
      'aggregator',
      'scoring',
      'top_n',
      'domain',
      'user',
      'store',
      'timeout_ms',
      'on_scorer_error',
    ].map((field) => [field, null]),
  );
  const candidates = [
    { ...scored, id: null, steps: null, answer: null, finish_reason: null, step_scores: null },
  ];
  const { body } = await worker.rerank(
    `\ufeff${JSON.stringify({ ...valid, ...nulls, candidates })}`,
  );
  expect({ ...body, id: '' }).toEqual({ ...(await worker.rerank(valid)).body, id: '' });
});

test('unknown routes and methods get the same error shape', async () => {
  expect(await worker.get('/nothing')).toMatchObject({
    status: 404,
    body: { error: { code: 'not_found' } },
  });
  const { status, headers } = await worker.get('/rerank');
  expect([status, headers.get('allow')]).toEqual([405, 'POST']);
});
