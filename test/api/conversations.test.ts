/** What the log, the export and feedback make of providers' objects. */
import { afterAll, expect, test } from 'vitest';
import { jsonLines, workspace } from '../support/cli';
import { ADMIN_KEY, CLIENT_KEY, testWorker } from '../support/worker';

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
    calling('Rome', 0.7, 'small'),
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

test.each([
  ['How long?', ['12', '12 cm'], { '12 cm': true, 12: true, '12 m': false }],
  ['Streak?', ['5 wins'], { 5: true, '5 losses': false }],
  ['Find the roots.', ['3, 1, 2'], { '1, 2, 3': true }],
  ['Sort them.', ['3, 1, 2'], { '3,1,2': true, '1, 2, 3': false }],
  ['What does print(s) show?', ['hello'], { hello: true, Hello: false }],
  ['Wie viele Liter?', ['2,5'], { 2.5: true, '2,5': true, '5,2': false }],
])('a gold answer is read by the rules of its request: %s', async (question, answers, verdicts) => {
  const candidates = answers.map((answer) => ({ text: `Answer: ${answer}`, score: 1 }));
  const { id } = (await worker.rerank({ question, candidates })).body;
  for (const [gold, correct] of Object.entries(verdicts)) {
    expect((await worker.send('POST', '/feedback', { id, gold })).body.correct, gold).toBe(correct);
  }
});

test('options that differ only in case are graded apart', async () => {
  const candidates = [{ text: 'The answer is aa.', score: 1 }];
  const { id } = (await worker.rerank({ question: 'Q?', options: ['AA', 'Aa', 'aa'], candidates }))
    .body;
  const correct = async (gold) =>
    (await worker.send('POST', '/feedback', { id, gold })).body.correct;
  expect([await correct('aa'), await correct('Aa'), await correct('AA')]).toEqual([
    true,
    false,
    false,
  ]);
});

test('replay lets a candidate with no answer stand alone, as the request did', async () => {
  const candidates = [
    { text: 'The answer is 4.', score: 0.1 },
    { text: 'I cannot tell.', score: 0.9 },
  ];
  const { id } = (await worker.rerank({ question: 'Q?', candidates, domain: 'alone' })).body;
  await worker.send('POST', '/feedback', { id, gold: 4 });
  expect(await worker.row(id)).toMatchObject({
    winner: 1,
    correct: false,
  });
  const [{ strategies }] = (await worker.get('/analytics/replay?domain=alone')).body.scorers;
  expect(strategies.slice(0, 2)).toMatchObject([
    { accuracy: 1 },
    { aggregator: 'squared', accuracy: 0 },
  ]);
});

test('replay and the export vote on a pool of calls as the request did', async () => {
  const candidates = [
    { text: 'weather(city="Paris", unit="c")', score: 0.6 },
    calling('Paris', 0.3),
    calling('Rome', 0.5),
    { role: 'assistant', tool_calls: [{ name: 'forecast', args: {} }], score: 1 },
    ...[0.55, 0.55].map((score) => ({ text: 'It is 20 degrees.', score })),
  ];
  const asked = { question: 'How warm is it?', candidates, tools: ['weather'], domain: 'sides' };
  const { id, winner, answer } = (await worker.rerank({ ...asked, store: true })).body;
  await worker.send('POST', '/feedback', { id, gold: 'weather(unit="c", city="Paris")' });
  expect([winner, answer]).toEqual([1, 'weather({"city":"Paris","unit":"c"})']);
  expect(await worker.row(id)).toMatchObject({
    correct: true,
    majority_correct: true,
    overruled: false,
  });

  const [replayed] = (await worker.get('/analytics/replay?domain=sides')).body.scorers;
  const lines = await fetch(`${worker.url}/analytics/export`, {
    headers: { authorization: `Bearer ${ADMIN_KEY}` },
  });
  const file = home.write('sides.jsonl', await lines.text());
  const evaluated = JSON.parse(
    (await home.run(['eval', file, '--only', 'sides', '--json'])).stdout,
  );
  for (const { strategies } of [replayed, evaluated])
    expect(strategies.find(({ in_use }) => in_use)).toMatchObject({
      aggregator: 'squared',
      accuracy: 1,
    });
});
