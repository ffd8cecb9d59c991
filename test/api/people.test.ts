/** The same name under two keys is two people, and a chat request may name its user in two fields. */
import { afterAll, expect, test } from 'vitest';
import { choice, completion } from '../support/chat';
import { says } from '../support/ranking';
import { fakeUpstream, healthyTriton } from '../support/upstream';
import { CLIENT_KEY, testWorker } from '../support/worker';

const OTHER_KEY = 'other-key-for-tests';
const gpu = await fakeUpstream(healthyTriton);
const llm = await fakeUpstream(() => completion(choice(says(1, 0.9))));
const worker = await testWorker({
  API_KEYS: `app:${CLIENT_KEY},other:${OTHER_KEY}`,
  SCORERS: { gpu: { kind: 'triton', url: gpu.url } },
  GENERATORS: { llm: { url: llm.url, model: 'm' } },
});
afterAll(() => Promise.all([worker.stop(), gpu.stop(), llm.stop()]));

const post = async (path, body, key?) => (await worker.send('POST', path, body, key)).body;
async function ask(user, key, more = {}) {
  const request = {
    question: `From ${key}?`,
    candidates: [says(1, 0.9)],
    user,
    store: true,
    ...more,
  };
  return (await worker.row((await post('/rerank', request, key)).id)).id;
}
const idsIn = ({ requests }) => requests.map(({ id }) => id);

test('export and erasure need a key where a name is under several, and touch only that one', async () => {
  const [ours, theirs] = [await ask('42', CLIENT_KEY), await ask('42', OTHER_KEY)];
  for (const path of ['/users/export', '/users/erase']) {
    expect(await worker.send('POST', path, { user: '42' })).toMatchObject({
      status: 409,
      body: { error: { path: 'key', message: expect.stringContaining('app, other') } },
    });
  }
  expect(idsIn(await post('/users/export', { user: '42', key: 'other' }))).toEqual([theirs]);
  expect(idsIn(await post('/users/export', { user: '42', key: '*' }))).toEqual([ours, theirs]);
  expect(idsIn(await post('/requests/search', { user: '42', key: 'app', stored: true }))).toEqual([
    ours,
  ]);

  expect(await post('/users/erase', { user: '42', key: 'app' })).toEqual({
    deleted: 1,
    done: true,
  });
  expect(idsIn(await post('/users/export', { user: '42' }))).toEqual([theirs]);
});

test("an erasure keeps out its own key's requests that are still on their way, and no other's", async () => {
  await post('/users/erase', { user: 'late', key: 'app' });
  const [model] = await worker.sql(
    'select * from requests where id = ?',
    await ask('late', OTHER_KEY),
  );
  const entries = ['app', 'other'].map((key) => ({
    row: { ...model, id: `queued-${key}`, key, created_at: 1 },
  }));
  const queue = (await worker.miniflare.getQueueProducer('LOG_QUEUE')) as any;
  await queue.send({ kind: 'entries', id: 'a', part: 0, of: 1, text: JSON.stringify(entries) });
  await expect
    .poll(() => worker.sql("select id from requests where id like 'queued%'"))
    .toEqual([{ id: 'queued-other' }]);
});

test("in an experiment, the other key's user stays, with only their own feedback", async () => {
  const arms = ['wmv', 'bon'].map((aggregator) => ({ name: aggregator, strategy: { aggregator } }));
  await worker.send('PUT', '/experiments/e', { status: 'running', domain: 'e', arms });
  const [ours, theirs] = [
    await ask('7', CLIENT_KEY, { domain: 'e' }),
    await ask('7', OTHER_KEY, { domain: 'e' }),
  ];
  await post('/feedback', { id: ours, reward: 1 });
  await post('/users/erase', { user: '7', key: 'app' });
  await post('/feedback', { id: theirs, reward: 0.25 });
  const { arms: results } = (await worker.get('/experiments/e/results')).body;
  expect(results.filter(({ units }) => units)).toMatchObject([
    { units: 1, mean_reward: 0.25, reward_per_request: 0.25 },
  ]);
  await post('/users/erase', { user: '7' });
  expect(await worker.sql('select * from units')).toEqual([]);
});

test('a chat request is found and erased by its safety_identifier, which still reaches the generator', async () => {
  const chat = async (names) => {
    const request = {
      model: 'llm',
      messages: [{ role: 'user', content: 'Q?' }],
      stepvote: { n: 1 },
      ...names,
    };
    return (await worker.row((await post('/v1/chat/completions', request, CLIENT_KEY)).id)).id;
  };
  const theirs = [
    await chat({ safety_identifier: 'sam' }),
    await chat({ safety_identifier: 'sam', user: 'team' }),
  ];
  expect(llm.calls.at(-1).body.safety_identifier).toBe('sam');
  const colleague = await chat({ safety_identifier: 'kim', user: 'team' });

  expect(idsIn(await post('/users/export', { user: 'sam' }))).toEqual(theirs);
  expect(await post('/users/erase', { user: 'sam' })).toEqual({ deleted: 2, done: true });
  expect(idsIn(await post('/users/export', { user: 'team' }))).toEqual([colleague]);
});
