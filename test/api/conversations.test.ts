/** What the log, the export and feedback make of providers' objects. */
import { afterAll, expect, test } from 'vitest';
import { jsonLines, workspace } from '../support/cli';
import { CLIENT_KEY, testWorker } from '../support/worker';

const home = workspace();
const worker = await testWorker();
afterAll(() => Promise.all([worker.stop(), home.remove()]));

const calling = (city, score, model?) => ({
  role: 'assistant',
  content: [{ type: 'tool_use', id: 'a', name: 'weather', input: { unit: 'c', city } }],
  score,
  model,
});
const request = {
  messages: [{ role: 'user', parts: [{ text: 'Weather in Paris?' }] }],
  candidates: [
    calling('Rome', 0.9, 'small'),
    calling('Paris', 0.6, 'large'),
    calling('Paris', 0.5),
  ],
};

test("each candidate's model is in the log and its view, though no text is", async () => {
  const { id } = (await worker.rerank(request)).body;
  const { candidates, text } = await worker.row(id);
  expect([candidates.map(({ model }) => model), text]).toEqual([
    ['small', 'large', undefined],
    null,
  ]);
  expect(
    await worker.sql('select model from candidates where request_id = ? and served', id),
  ).toEqual([{ model: 'large' }]);
});

test('a gold answer grades tool calls, with any key order and spacing', async () => {
  const { id, answer } = (await worker.rerank(request)).body;
  const correct = async (gold) =>
    (await worker.send('POST', '/feedback', { id, gold }, CLIENT_KEY)).body.correct;
  expect(await correct(answer)).toBe(true);
  expect(await correct('weather({"unit": "c", "city": "Paris"})')).toBe(true);
  expect(await correct('weather({"unit": "c", "city": "paris"})')).toBe(false);
});

test('a photo is not stored, so it cannot take a request past what the log keeps', async () => {
  const photo = (data) => ({ inlineData: { mimeType: 'image/png', data } });
  const withPhoto = (data) => [{ role: 'user', parts: [photo(data), { text: 'Where?' }] }];
  const { body } = await worker.rerank({
    ...request,
    messages: withPhoto('A'.repeat(3_000_000)),
    store: true,
  });
  const { text, candidates } = await worker.row(body.id);
  expect(text).toEqual({ ...request, messages: withPhoto('[left out]') });
  expect(candidates[1].steps).toEqual(['weather({"city":"Paris","unit":"c"})']);
});

test('stepvote eval reads a pool file of such requests', async () => {
  const row = { ...request, gold: 'weather({"city":"Paris","unit":"c"})' };
  const { stdout } = await home.run([
    'eval',
    home.write('pools.jsonl', jsonLines([row])),
    '--json',
  ]);
  const accuracy = JSON.parse(stdout).strategies.map((one) => [one.aggregator, one.accuracy]);
  expect(Object.fromEntries(accuracy)).toMatchObject({ wmv: 1, bon: 0 });
});

test('an arm that lacks a b for the logit vote costs no other arm its row', async () => {
  const arms = [
    { name: 'bare', weight: 1e-6, strategy: {} },
    { name: 'fitted', weight: 1e6, strategy: { b: 0.3 } },
  ];
  await worker.send('PUT', '/experiments/b', { status: 'running', domain: 'b', arms });
  const { body } = await worker.rerank({ ...request, domain: 'b', aggregator: 'logit' });
  expect(await worker.row(body.id)).toMatchObject({ arm: 'fitted', b: 0.3 });
});
