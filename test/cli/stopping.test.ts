/** The built command as a real process, stopped in each way that a user can stop it. */
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import example from '../../examples/pencils.json';
import { Stepvote } from '../../src/client';
import { childrenOf, isListening, STEPVOTE, workspace } from '../support/cli';
import { fakeUpstream, healthyTriton } from '../support/upstream';
import { ADMIN_KEY, testWorker } from '../support/worker';

const gpu = await fakeUpstream(healthyTriton);
afterAll(() => gpu.stop());

const SCORERS = JSON.stringify({ gpu: { kind: 'triton', url: gpu.url } });

async function serve({ starter = false, npm = false, port = '0' } = {}) {
  const home = workspace();
  onTestFinished(() => home.remove());
  const args = ['serve', '--port', port, ...(starter ? ['--model', 'starter'] : [])];
  const env = { ADMIN_KEY, ...(starter ? {} : { SCORERS }) };
  const start = [...STEPVOTE, ...args].map((word) => `"${word}"`).join(' ');
  home.write('package.json', JSON.stringify({ scripts: { start } }));
  const server = npm ? home.start(['start'], env, ['npm']) : home.start(args, env);
  const [, url] = await server.prints(/ready at (\S+)\./);
  return {
    ...server,
    url,
    pid: server.child.pid,
    client: new Stepvote({ url, key: ADMIN_KEY }),
    async loggedIds() {
      const worker = await testWorker({}, { stateDir: `${home.cwd}/.wrangler/state/v3` });
      const rows = await worker.sql('select id from requests order by id');
      await worker.stop();
      return rows.map(({ id }) => id);
    },
  };
}

/** A request that the server has taken, and that stays in flight until its body is sent. */
async function begin(url: string) {
  const headers = { authorization: `Bearer ${ADMIN_KEY}`, expect: '100-continue' };
  const sent = request(`${url}/rerank`, { method: 'POST', headers }).on('error', () => undefined);
  await once(sent, 'continue');
  return async () => json((await once(sent.end(JSON.stringify(example)), 'response'))[0]) as any;
}

const isRunning = (pid: number) =>
  /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', String(pid)], { encoding: 'utf8' }).stdout);

test.each([
  { signal: 'SIGINT', to: 'group', npm: false },
  { signal: 'SIGTERM', to: 'group', npm: false },
  { signal: 'SIGHUP', to: 'group', npm: false },
  { signal: 'SIGINT', to: 'group', npm: true },
  { signal: 'SIGTERM', to: 'process', npm: true },
])('$signal to the $to (npm: $npm) finishes and logs what was taken', async (how) => {
  const server = await serve(how);
  const finish = await begin(server.url);
  const answered = await server.client.rerank(example);
  process.kill(how.to === 'group' ? -server.pid : server.pid, how.signal);
  await server.prints(/Stopping.*Ctrl-C again/, 'stderr');
  expect(await isListening(server.url)).toBe(false);

  const late = await finish();
  expect(late).toMatchObject({ degraded: null, strategy: { scorer: 'gpu' } });
  await server.ended;
  expect(await server.loggedIds()).toEqual([answered.id, late.id].sort());
});

test('a second Ctrl-C does not wait for a request in flight', async () => {
  const server = await serve();
  await begin(server.url);
  const pressing = setInterval(() => server.child.kill('SIGINT'), 200);
  onTestFinished(() => clearInterval(pressing));
  // Well short of the 30 seconds that the request would be given.
  await expect.poll(() => server.child.exitCode).toBe(130);
});

test('workerd and the port go with a server that is killed', async () => {
  const server = await serve();
  const [workerd] = childrenOf(server.pid, 'workerd');
  expect(isRunning(workerd)).toBe(true);
  onTestFinished(() => void (isRunning(workerd) && process.kill(workerd, 'SIGKILL')));
  server.child.kill('SIGKILL');
  await expect.poll(() => isRunning(workerd)).toBe(false);
  expect(await isListening(server.url)).toBe(false);
});

test('a server whose workerd is killed says so, and ends', async () => {
  const server = await serve();
  process.kill(childrenOf(server.pid, 'workerd')[0], 'SIGKILL');
  expect(await server.ended).toMatchObject({ code: 1, stderr: expect.stringMatching(/workerd/) });
});

test('a scorer that dies is started again, and outlives the requests in flight at Ctrl-C', async () => {
  const server = await serve({ starter: true });
  process.kill(childrenOf(server.pid, 'stepvote_backend')[0], 'SIGKILL');
  await server.prints(/Starting it again in 1 s/, 'stderr');
  expect((await server.client.rerank(example)).degraded).not.toBeNull();

  // It dies again while loading, and the pause doubles.
  await expect.poll(() => childrenOf(server.pid, 'stepvote_backend')).toHaveLength(1);
  process.kill(childrenOf(server.pid, 'stepvote_backend')[0], 'SIGKILL');
  await server.prints(/again in 2 s[^]*is back/, 'stderr');
  await expect.poll(async () => (await server.client.rerank(example)).degraded).toBeNull();

  const [scorer] = childrenOf(server.pid, 'stepvote_backend');
  const finish = await begin(server.url);
  const ended = server.pressCtrlC();
  await server.prints(/Stopping/, 'stderr');
  expect(await finish()).toMatchObject({ answer: '30', degraded: null });
  await ended;
  expect(isRunning(scorer)).toBe(false);
});
