import { readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import { expect, onTestFinished, test } from 'vitest';
import { ADMIN_KEY, CLIENT_KEY, testWorker } from '../support/worker';

async function start(variables = {}, setup = {}) {
  const worker = await testWorker(variables, setup);
  onTestFinished(() => worker.stop());
  return worker;
}

/** The status that each documented route gives `key`, by the key that it is documented to need. */
async function statuses(worker, key) {
  const seen = { none: new Set(), client: new Set(), admin: new Set() };
  for (const [path, methods] of Object.entries(
    (await worker.get('/openapi.json', '')).body.paths,
  )) {
    for (const [method, { security }] of Object.entries<any>(methods)) {
      const { status } = await worker.send(
        method.toUpperCase(),
        path.replace(/\{\w+\}/, 'x'),
        undefined,
        key,
      );
      seen[Object.keys(security[0] ?? { none: [] })[0]].add(
        [401, 403].includes(status) ? status : 'open',
      );
    }
  }
  return Object.fromEntries(Object.entries(seen).map(([level, found]) => [level, [...found]]));
}

test('each route opens to the keys that it is documented to', async () => {
  const worker = await start();
  for (const wrong of ['', 'wrong', CLIENT_KEY.slice(0, -1), `app:${CLIENT_KEY}`]) {
    expect(await statuses(worker, wrong)).toEqual({ none: ['open'], client: [401], admin: [401] });
  }
  expect(await statuses(worker, CLIENT_KEY)).toEqual({
    none: ['open'],
    client: ['open'],
    admin: [403],
  });
  expect(await statuses(worker, ADMIN_KEY)).toEqual({
    none: ['open'],
    client: ['open'],
    admin: ['open'],
  });
});

test('with no key set, every keyed route refuses', async () => {
  const worker = await start({ ADMIN_KEY: '', API_KEYS: ' ' });
  for (const key of ['', 'undefined']) {
    expect(await statuses(worker, key)).toEqual({ none: ['open'], client: [401], admin: [401] });
  }
});

test('keys may be typed with spaces, and hold colons', async () => {
  const worker = await start({
    API_KEYS: ' web : first:second-part , batch:key-for-batches,\n',
    ADMIN_KEY: `${ADMIN_KEY}\n`,
  });
  for (const key of ['first:second-part', 'key-for-batches', ADMIN_KEY])
    expect((await worker.get('/scorers', key)).status).toBe(200);
});

test('one key past its rate limit does not slow another', async () => {
  const overrides = { ratelimits: { RATE_LIMITER: { simple: { limit: 2, period: 60 } } } };
  const worker = await start({ RATE_LIMIT: 'on', RATE_PERIOD: 60 }, { overrides });
  const replies = await Promise.all(
    Array.from({ length: 6 }, () => worker.get('/scorers', CLIENT_KEY)),
  );
  expect(replies.find(({ status }) => status === 429).headers.get('retry-after')).toBe('60');
  expect((await worker.get('/scorers')).status).toBe(200);
});

test("wrangler.toml tells the Worker its rate limiter's true period", () => {
  const { vars, ratelimits } = parse(readFileSync('wrangler.toml', 'utf8')) as any;
  expect(vars.RATE_PERIOD).toBe(ratelimits[0].simple.period);
});

test('a wrong configuration is named to those with a key, and holds no secret', async () => {
  const worker = await start({
    SCORERS: { gpu: { kind: 'triton', url: 'gpu.internal', token: 'hush' } },
  });
  const { status, body } = await worker.get('/ready');
  expect([status, body.error.code, body.error.path]).toEqual([
    500,
    'misconfigured',
    'SCORERS.gpu.url',
  ]);
  expect(JSON.stringify(body)).not.toMatch(/hush|gpu\.internal/);
  expect((await worker.get('/ready', 'wrong')).status).toBe(401);
});

test('a key that is too short opens nothing, and the other keys go on working', async () => {
  const worker = await start({ ADMIN_KEY: 'k7', API_KEYS: `old:password,app:${CLIENT_KEY}` });
  for (const [key, path] of [
    ['k7', 'ADMIN_KEY'],
    ['password', 'API_KEYS'],
  ])
    expect((await worker.get('/scorers', key)).body.error).toMatchObject({
      code: 'misconfigured',
      path,
    });
  expect((await worker.get('/scorers', CLIENT_KEY)).status).toBe(200);
});
