/** Fits, replay and experiments under the feedback that chat products really send, on the built Worker. */
import pLimit from 'p-limit';
import { afterAll, describe, expect, test } from 'vitest';
import { calibrationOf } from '../../src/fitting/calibration';
import { range } from '../../src/lib/numbers';
import { seeded } from '../../src/lib/random';
import { simulatedPool } from '../support/graded';
import { says } from '../support/ranking';
import { CLIENT_KEY, testWorker } from '../support/worker';

const OTHER_KEY = 'other-key-for-tests';
const worker = await testWorker({ API_KEYS: `app:${CLIENT_KEY},other:${OTHER_KEY}` });
afterAll(() => worker.stop());

/** The right answer is 0. The scores are supplied, and tell right from wrong about as a PRM does. */
function requests(count: number, seed: number, more = {}) {
  const random = seeded(seed);
  return range(count).map((index) => ({
    question: `Question ${index} of ${seed}?`,
    candidates: simulatedPool(random).map(({ answer, score }) => ({
      text: says(answer),
      score: answer === 0 ? Math.sqrt(score) : score ** 2,
    })),
    ...more,
  }));
}

const ask = async (request, key = CLIENT_KEY) =>
  (await worker.send('POST', '/rerank', request, key)).body;
const askAll = (all, key?) => pLimit(8).map(all, (request) => ask(request, key));

/** `habit` is told whether the served answer was right, and gives the feedback to send, if any. */
async function serve(all, habit, key?) {
  const replies = await askAll(all, key);
  await worker.row(replies.at(-1).id);
  const feedback = replies.map(({ id, answer }) => ({ id, given: habit(answer === '0') }));
  await pLimit(8).map(
    feedback,
    ({ id, given }) => given && worker.send('POST', '/feedback', { id, ...given }),
  );
}

const fit = (domain) => worker.send('POST', '/fits', { domain });
const replay = async (domain) => (await worker.get(`/analytics/replay?domain=${domain}`)).body;
const gold = () => ({ gold: 0 });
const thumbs = (isRight) => ({ reward: Number(isRight) });
const reasonOf = ({ confidence, warnings }) => [
  confidence,
  warnings.find(({ code }) => code === 'no_confidence')?.message,
];

async function errorIn(domain) {
  const replies = await askAll(requests(600, 99, { domain }));
  return calibrationOf(
    replies.map(({ confidence, answer }) => ({ confidence, outcome: Number(answer === '0') })),
  ).calibration_error;
}

describe('labels that cannot support a fit are refused, and replay gives the same reason', () => {
  const random = seeded(5);
  test.each([
    ['thumbs-up', (isRight) => isRight && { reward: 1 }, /was good.*0 for a thumbs-down/],
    ['corrections', (isRight) => !isRight && { gold: 0 }, /was bad.*on good replies too/],
    ['skewed', (isRight) => (isRight || random() < 0.2) && thumbs(isRight), /look better than/],
  ])('%s', async (domain, habit, reason) => {
    await serve(requests(400, 1, { domain }), habit);
    expect(await fit(domain)).toMatchObject({
      status: 409,
      body: { error: { message: expect.stringMatching(reason) } },
    });
    const { scorers, rewards } = await replay(domain);
    expect(scorers[0]?.no_confidence ?? rewards[0].summary).toMatch(reason);
  });

  test('one request, sent 100 times', async () => {
    const [request] = requests(1, 2, { domain: 'repeated' });
    await serve(Array(100).fill(request), gold);
    expect((await fit('repeated')).body.error.message).toMatch(
      /has 1, so 99 more.*99 repeated question/,
    );
    expect((await replay('repeated')).scorers[0].summary).toContain('99 of the requests repeat');
  });
});

test('reward 1 when right, and a correction when wrong, together judge every answer', async () => {
  const domain = 'both';
  await serve(requests(400, 3, { domain }), (isRight) =>
    isRight ? { reward: 1 } : { reward: 0, gold: 0 },
  );
  const { body } = await fit(domain);
  expect(body).toMatchObject({ labels: 400, kinds: [{ source: 'both', votes: true }] });
  expect(await errorIn(domain)).toBeLessThanOrEqual(0.06);
  expect((await replay(domain)).scorers[0].confidence[1].thresholds).toEqual(body.thresholds);
});

test('both thumbs on a random half give a confidence, and replay says what they allow', async () => {
  const [domain, random] = ['thumbs', seeded(6)];
  await serve(requests(600, 4, { domain }), (isRight) => random() < 0.5 && thumbs(isRight));
  const {
    scorers,
    reason,
    rewards: [rewards],
  } = await replay(domain);
  expect([scorers, reason]).toEqual([[], expect.stringContaining('takes gold answers')]);
  expect(rewards.score_auc).toBeGreaterThan(0.7);
  const [first, squared] = rewards.strategies;
  expect(squared).toMatchObject({ aggregator: 'squared', changed: 0 });
  expect(first.gain[1] - first.gain[0]).toBeCloseTo(first.changed / rewards.requests);

  const { body } = await fit(domain);
  expect([body.thresholds, body.kinds[0].bias.unlabelled]).toEqual([
    rewards.confidence.thresholds,
    600 - body.labels,
  ]);
  expect(await errorIn(domain)).toBeLessThanOrEqual(0.06);
});

describe('a fit on one key’s gold answers', () => {
  const domain = 'honest';
  const withModel = (request, model) => ({
    ...request,
    candidates: request.candidates.map((one) => ({ ...one, model })),
  });
  const honest = requests(300, 7, { domain }).map((request) => withModel(request, 'usual'));
  const confidenceOf = async (candidates) =>
    (await ask({ question: 'Q?', domain, candidates })).confidence;

  test('counts copies of a long text once, and each short answer as a vote', async () => {
    await serve(honest, gold);
    await fit(domain);
    const short = { text: says(0), score: 0.6 };
    const long = (spaces) => ({
      ...short,
      text: `${'Let us think it over. '.repeat(5)}${' '.repeat(spaces)}${says(0)}`,
    });
    const alone = await confidenceOf([short]);
    expect(await confidenceOf(range(8).map(long))).toBe(alone);
    const votes = await confidenceOf(
      range(4).map((way) => ({ ...short, text: `Way ${way}. ${long(0).text}` })),
    );
    expect(await confidenceOf(Array(4).fill(short))).toBe(votes);
    expect(votes).not.toBe(alone);
  });

  test('says nothing of another key or other models, and does not fail their requests', async () => {
    const other = await ask({ ...honest[0], aggregator: 'fitted' }, OTHER_KEY);
    expect([other.strategy.aggregator, ...reasonOf(other)]).toEqual([
      'wmv',
      null,
      expect.stringContaining('this key'),
    ]);
    expect(reasonOf(await ask(withModel(honest[0], 'new')))).toEqual([
      null,
      expect.stringContaining('the models'),
    ]);
  });

  test('is not moved by another key’s labels, and hardly by one user’s, until they are erased', async () => {
    const probe = async () => (await ask(honest[0])).confidence;
    const before = await probe();
    await serve(honest.slice(0, 200), () => ({ gold: 1 }), OTHER_KEY);
    await fit(domain);
    expect(await probe()).toBe(before);

    await serve(
      honest.map((request) => ({ ...request, user: 'liar' })),
      () => ({ gold: 1 }),
    );
    expect((await fit(domain)).body.left_out).toEqual({
      over_user_share: 295,
      repeated_question: 5,
    });
    const swayed = Math.abs((await probe()) - before);
    expect([swayed > 0, swayed < 0.06]).toEqual([true, true]);

    await worker.send('POST', '/users/erase', { user: 'liar' });
    expect(await probe()).toBe(before);
  });
});

test('a fit that an erasure leaves without enough labels is withheld, and /ready says so', async () => {
  const all = requests(100, 8, { domain: 'few' });
  await serve(all.with(0, { ...all[0], user: 'leaver' } as never), gold);
  expect((await fit('few')).status).toBe(200);
  await worker.send('POST', '/users/erase', { user: 'leaver' });
  expect(reasonOf(await ask(all[1]))).toEqual([null, expect.stringContaining('erased')]);
  expect((await worker.get('/fits')).body.fits.filter(({ withheld }) => withheld)).toMatchObject([
    { domain: 'few' },
  ]);
});

test('an experiment with thumbs-up alone names the better arm, by reward per request', async () => {
  const arms = ['first', 'bon'].map((aggregator) => ({
    name: aggregator,
    strategy: { aggregator },
  }));
  const put = (change) => worker.send('PUT', '/experiments/up', change);
  expect((await put({ arms })).body.error.path).toBe('status');
  await put({ status: 'running', domain: 'up', traffic: 0.5, arms });
  expect((await put({ traffic: 1 })).body).toMatchObject({ status: 'running', traffic: 1 });

  const [right, wrong] = [
    { text: says(0), score: 0.9 },
    { text: says(1), score: 0.1 },
  ];
  const all = range(400).map((index) => ({
    question: 'Q?',
    domain: 'up',
    user: `user-${index >> 1}`,
    candidates: index % 2 ? [right, wrong] : [wrong, right],
  }));
  await serve(all, (isRight) => isRight && { reward: 1 });
  const { body } = await worker.get('/experiments/up/results');
  expect(body).toMatchObject({
    winner: 'bon',
    measure: 'reward_per_request',
    warnings: [{ code: 'feedback_one_sided' }],
    arms: [0.5, 1].map((mean) => ({ mean, reward_per_request: mean, mean_reward: 1 })),
  });
  expect(body.summary).toMatch(/^bon beats first\. bon's reward per request is \+/);
});
