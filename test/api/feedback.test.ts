import { v7 as uuid } from 'uuid';
import { afterAll, expect, test } from 'vitest';
import { scored } from '../support/ranking';
import { ADMIN_KEY, CLIENT_KEY, testWorker } from '../support/worker';

const worker = await testWorker({
  API_KEYS: `app:${CLIENT_KEY},app:rotated-app-key,other:other-app-key`,
});
afterAll(() => worker.stop());

const ask = async (body = {}) =>
  (
    await worker.rerank({
      question: 'Q?',
      candidates: [scored('1/2', 0.9), scored('5 cm', 0.1)],
      ...body,
    })
  ).body.id;
const feedback = (body) => worker.send('POST', '/feedback', body, CLIENT_KEY);
const total = async (domain) =>
  (await worker.get(`/analytics/summary?domain=${domain}`)).body.total;

test.each([
  [0.5, [0]],
  ['\\frac{1}{2}', [0]],
  ['5', [1]],
  ['5 m', []],
])('gold %j matches the groups %j, though the log has only hashes', async (gold, groups) => {
  const id = await ask();
  expect((await feedback({ id, gold })).body).toEqual({
    id,
    status: 'recorded',
    correct: groups[0] === 0,
  });
  expect(await worker.row(id)).toMatchObject({ gold_groups: groups, gold: null });
});

test("gold may be an option's letter or its text, and nothing else", async () => {
  const id = await ask({ options: ['B', 'Deep blue', '7'], candidates: [scored('(B)', 0.9)] });
  const verdicts = [];
  for (const gold of ['B', 'b', '(B)', ' deep  blue.', 'A', 7])
    verdicts.push((await feedback({ id, gold })).body.correct);
  expect(verdicts).toEqual([true, true, true, true, false, false]);
  for (const gold of ['Green', 'D'])
    expect(await feedback({ id, gold })).toMatchObject({
      status: 400,
      body: { error: { path: 'gold' } },
    });
});

test('repeating it changes nothing, and the latest wins field by field', async () => {
  const id = await ask({ domain: 'latest' });
  for (const body of [{ gold: 3, reward: 0.25 }, { gold: 3, reward: 0.25 }, { gold: 0.5 }])
    await feedback({ id, ...body });
  expect(await total('latest')).toMatchObject({
    requests: 1,
    graded: 1,
    accuracy: 1,
    rewarded: 1,
    mean_reward: 0.25,
  });
  await feedback({ id, reward: 0 });
  expect(await total('latest')).toMatchObject({ accuracy: 1, rewarded: 1, mean_reward: 0 });
});

test('feedback that comes before its row waits for it, and does not undo later feedback', async () => {
  const id = await ask({ store: true });
  await worker.row(id);
  await worker.sql("update requests set id = 'late' where id = ?", id);
  expect((await feedback({ id, gold: '0.5', reward: 0.1 })).body.status).toBe('queued');
  await worker.sql("update requests set id = ? where id = 'late'", id);
  await feedback({ id, reward: 0.9 });
  await expect
    .poll(() => worker.row(id))
    .toMatchObject({ correct: true, gold: '0.5', reward: 0.9 });
});

test('a key rates only requests made under its name, and the admin any', async () => {
  const id = await ask();
  const rate = (reward, key) => worker.send('POST', '/feedback', { id, reward }, key);
  expect((await rate(0.1, 'rotated-app-key')).status).toBe(200);
  expect(await rate(0.2, 'other-app-key')).toMatchObject({
    status: 403,
    body: { error: { path: 'id' } },
  });
  expect((await worker.row(id)).reward).toBe(0.1);
  expect((await rate(0.3, ADMIN_KEY)).status).toBe(200);

  // Nor by way of the queue, where feedback waits for a row that is not there yet.
  await worker.sql("update requests set id = 'later' where id = ?", id);
  expect((await rate(0.4, 'other-app-key')).body.status).toBe('queued');
  await worker.sql("update requests set id = ? where id = 'later'", id);
  await expect.poll(() => worker.output.join()).toContain('feedback_forbidden');
  expect((await worker.row(id)).reward).toBe(0.3);
});

test.each([
  [404, 'id', { id: 'nonsense', reward: 1 }],
  [404, 'id', { id: uuid({ msecs: Date.now() - 3 * 86_400_000 }), reward: 1 }],
  [400, 'gold', { id: uuid() }],
  [400, 'gold', { id: uuid(), gold: ' ' }],
  [400, 'reward', { id: uuid(), reward: 5 }],
])('bad feedback is a %d that names %s (%#)', async (status, path, body) => {
  expect(await feedback(body)).toMatchObject({ status, body: { error: { path } } });
});
