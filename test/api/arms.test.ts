/** Requests that some arm of an experiment could not serve as it says. */
import { afterAll, expect, test } from 'vitest';
import { range } from '../../src/lib/numbers';
import { says, scored } from '../support/ranking';
import { fakeUpstream, healthyTriton } from '../support/upstream';
import { testWorker } from '../support/worker';

const gpu = await fakeUpstream(healthyTriton);
const worker = await testWorker({ SCORERS: { gpu: { kind: 'triton', url: gpu.url } } });
afterAll(() => Promise.all([worker.stop(), gpu.stop()]));

const run = (domain, strategies, more = {}) =>
  worker.send('PUT', `/experiments/${domain}`, {
    status: 'running',
    domain,
    arms: strategies.map((strategy, index) => ({ name: `arm-${index}`, strategy })),
    ...more,
  });
const askMany = (request) =>
  Promise.all(
    range(24).map((user) => worker.rerank({ question: 'Q?', user: `u${user}`, ...request })),
  );
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
const own = [scored(1, 0.9), scored(2, 0.6)];

test('a request for logit fares the same in every arm', async () => {
  await run('some', [{}, { b: 0.3 }]);
  for (const { body } of await askMany({ domain: 'some', aggregator: 'logit', candidates: own }))
    expect(body.error).toMatchObject({ code: 'invalid_request', path: 'aggregator' });

  await run('all', [{ b: 0.6 }, { b: 0.3 }]);
  for (const { body } of await askMany({ domain: 'all', aggregator: 'logit', candidates: own }))
    expect(await worker.row(body.id)).toMatchObject({
      aggregator: 'logit',
      b: body.experiment.arm === 'arm-0' ? 0.6 : 0.3,
    });
});

test("supplied scores stay out of an experiment on a scorer's logit vote, and are told when its winner cannot apply", async () => {
  const strategies = [{ scorer: 'gpu' }, { scorer: 'gpu', aggregator: 'logit', b: 0.3 }];
  await run('named', strategies);
  for (const { body } of await askMany({ domain: 'named', candidates: own }))
    expect([body.experiment, codesOf(body)]).toEqual([null, ['experiment_skipped']]);
  for (const { body } of await askMany({ domain: 'named', candidates: [says(1, 0.9)] }))
    expect([body.experiment.name, codesOf(body)]).toEqual(['named', []]);

  await run('named', strategies, { status: 'ended', winner: 'arm-1' });
  const { body } = await worker.rerank({ question: 'Q?', domain: 'named', candidates: own });
  expect([body.strategy.aggregator, codesOf(body)]).toEqual(['wmv', ['aggregator_replaced']]);
});
