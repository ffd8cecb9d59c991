import { afterAll, describe, expect, test } from 'vitest';
import { range } from '../../src/lib/numbers';
import { says } from '../support/ranking';
import { failWith, fakeUpstream, healthyTriton } from '../support/upstream';
import { CLIENT_KEY, testWorker } from '../support/worker';

const gpu = await fakeUpstream(healthyTriton);
const worker = await testWorker({ SCORERS: { gpu: { kind: 'triton', url: gpu.url } } });
afterAll(() => Promise.all([worker.stop(), gpu.stop()]));

const arms = [
  { name: 'count', weight: 1, strategy: { aggregator: 'majority' } },
  { name: 'weigh', weight: 1, strategy: { aggregator: 'wmv', reducer: null } },
];
// The majority says 1, and the weighted vote 2.
const split = [says(1, 0.1), says(1, 0.1), says(2, 0.9)];

const put = (name, body) => worker.send('PUT', `/experiments/${name}`, body);
/** Each test has a domain of its own, named as its experiment. */
const start = (name, more = {}) => put(name, { status: 'running', domain: name, arms, ...more });
const ask = async (domain, more = {}) =>
  (await worker.rerank({ question: 'Q?', candidates: split, domain, ...more })).body;
const feedback = (body) => worker.send('POST', '/feedback', body, CLIENT_KEY);
const results = async (name) => (await worker.get(`/experiments/${name}/results`)).body;

describe('assignment', () => {
  test("a user stays in one arm, gets that arm's strategy, and other domains are left alone", async () => {
    await start('sticky');
    const seen = new Set();
    // The split is salted with the time. All 40 fall in one arm once in 500 billion runs.
    for (const user of range(40).map(String)) {
      const [first, second] = [await ask('sticky', { user }), await ask('sticky', { user })];
      expect(second.experiment).toEqual(first.experiment);
      seen.add(`${first.experiment.arm} ${first.strategy.aggregator} ${first.answer}`);
    }
    expect(seen).toEqual(new Set(['count majority 1', 'weigh wmv 2']));
    expect((await ask('other')).experiment).toBeNull();
  });

  test('users are split by the weights of the arms', async () => {
    await start('weighted', { arms: [arms[0], { ...arms[1], weight: 9 }] });
    const replies = await Promise.all(
      range(300).map((user) => ask('weighted', { user: `${user}` })),
    );
    const light = replies.filter(({ experiment }) => experiment.arm === 'count').length;
    // 30 are expected, and chance leaves these bounds less than once in a billion runs.
    expect(light).toBeGreaterThan(2);
    expect(light).toBeLessThan(75);
  });

  test('a request that sets a varied field stays out, is told, and is counted', async () => {
    await start('own');
    const reply = await ask('own', { aggregator: 'bon' });
    expect(reply).toMatchObject({
      experiment: null,
      strategy: { aggregator: 'bon' },
      warnings: [{ code: 'experiment_skipped' }],
    });
    expect((await ask('own', { reducer: 'last' })).experiment.name).toBe('own');
    await expect
      .poll(async () => (await results('own')).left_out)
      .toEqual({ overridden: 1, unavailable: 0 });
  });

  test('pausing stops it, and ending with a winner makes that arm the default', async () => {
    await start('life');
    await put('life', { status: 'paused' });
    expect(await ask('life')).toMatchObject({ experiment: null, answer: '2' });
    await put('life', { status: 'ended', winner: 'count' });
    expect(await ask('life')).toMatchObject({ experiment: null, answer: '1' });
    expect((await ask('life', { aggregator: 'wmv' })).answer).toBe('2');
    await put('life', { status: 'ended', winner: null });
    expect((await ask('life')).answer).toBe('2');
  });

  test("an arm's fitted b is used", async () => {
    await start('fitted', {
      arms: ['min', 'last'].map((reducer) => ({
        name: reducer,
        strategy: { aggregator: 'logit', b: 0.2, reducer },
      })),
    });
    expect((await ask('fitted')).strategy).toMatchObject({ aggregator: 'logit', b: 0.2 });
  });
});

describe('changes', () => {
  test.each([
    [400, 'arms', { arms: undefined }],
    [400, 'arms', { arms: [arms[0]] }],
    [400, 'arms[1].name', { arms: [arms[0], arms[0]] }],
    [
      400,
      'arms[1].strategy.scorer',
      { arms: [arms[0], { name: 'b', strategy: { scorer: 'none' } }] },
    ],
    [
      400,
      'arms[1].strategy.b',
      { arms: [arms[0], { name: 'b', strategy: { aggregator: 'logit' } }] },
    ],
    [400, 'winner', { winner: 'count' }],
    [409, 'domain', { domain: 'taken' }],
    [409, 'domain', { domain: null }],
  ])('a new experiment is refused with %d for its %s (%#)', async (status, path, change) => {
    await start('taken');
    expect(await start('new', change)).toMatchObject({ status, body: { error: { path } } });
  });

  test('arms can change until it starts, and it cannot start again once ended', async () => {
    const heavier = [arms[0], { ...arms[1], weight: 3 }];
    await start('frozen', { status: 'paused', arms: heavier });
    expect((await start('frozen')).body.arms[1].weight).toBe(1);
    await put('frozen', { status: 'paused' });
    expect((await start('frozen', { arms: heavier })).body.error).toMatchObject({
      code: 'conflict',
      path: 'arms',
    });
    await put('frozen', { status: 'ended' });
    expect((await start('frozen')).body.error).toMatchObject({ code: 'conflict', path: 'status' });
  });

  test('of several that start at once on one domain, one wins', async () => {
    const replies = await Promise.all(
      range(6).map((index) => start(`race-${index}`, { domain: 'race' })),
    );
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409, 409, 409]);
  });
});

describe('results', () => {
  test('count each user once, and a missing reward as nothing', async () => {
    await start('units', { metric: 'reward' });
    const heavy = await Promise.all(range(4).map(() => ask('units', { user: 'heavy' })));
    const { arm } = heavy[0].experiment;
    const sameArm = async () => {
      const reply = await ask('units');
      return reply.experiment.arm === arm ? reply : sameArm();
    };
    const [light, silent] = [await sameArm(), await sameArm()];
    for (const { id } of heavy) await feedback({ id, reward: 1 });
    await feedback({ id: light.id, reward: 1 });
    await feedback({ id: light.id, reward: 0 });
    await worker.row(silent.id);
    expect((await results('units')).arms.find(({ name }) => name === arm)).toMatchObject({
      requests: 6,
      units: 3,
      mean_reward: 0.5,
      accuracy: null,
      feedback_rate: 5 / 6,
      scorer_tokens: 600,
    });
  });

  test('name the better arm, and compare again where the arms differ', async () => {
    await start('gain');
    expect(await results('gain')).toMatchObject({
      winner: null,
      summary: expect.stringMatching(/^No winner yet/),
    });
    await Promise.all(
      range(300).map(async (index) =>
        feedback({
          id: (await ask('gain', index % 3 ? {} : { candidates: [says(2)] })).id,
          gold: 2,
        }),
      ),
    );
    await expect
      .poll(async () => (await results('gain')).arms.reduce((sum, { graded }) => sum + graded, 0))
      .toBe(300);
    const {
      winner,
      summary,
      arms: [count, weigh],
      sample_ratio_mismatch,
    } = await results('gain');
    expect([winner, sample_ratio_mismatch]).toEqual(['weigh', false]);
    expect(summary).toMatch(/^weigh beats count\. .* to .* ruled out\.$/);
    expect(count.diverged.requests + weigh.diverged.requests).toBe(200);
    expect(weigh).toMatchObject({ accuracy: 1, diverged: { difference: { estimate: 1 } } });
  });

  test('hold degraded and failed requests in their arm', async () => {
    await start('faults');
    gpu.handler = () => failWith(500, 'down');
    const degraded = await ask('faults', { user: 'u' });
    const failed = await ask('faults', { user: 'u', on_scorer_error: 'fail' });
    gpu.reset();
    await feedback({ id: degraded.id, gold: 1 });
    await feedback({ id: failed.error.request_id, gold: 1 });
    expect(
      (await results('faults')).arms.find(({ name }) => name === degraded.experiment.arm),
    ).toMatchObject({
      requests: 2,
      degraded_share: 0.5,
      failed_share: 0.5,
      accuracy: 0.5,
    });
  });
});
