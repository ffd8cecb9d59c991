/** The packed package, installed outside the checkout. */
import { build } from 'esbuild';
import { Miniflare } from 'miniflare';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { packaged } from '../../src/cli/paths';
import { workspace } from '../support/cli';
import { fakeUpstream, healthyTriton } from '../support/upstream';

const home = workspace();
const gpu = await fakeUpstream(healthyTriton);
afterAll(() => Promise.all([home.remove(), gpu.stop()]));

const run = async (command: string, ...args: string[]) =>
  (await promisify(execFile)(command, args, { cwd: home.cwd })).stdout;
const variables = {
  SCORERS: JSON.stringify({ gpu: { kind: 'triton', url: gpu.url } }),
  ADMIN_KEY: 'key-for-tests',
  LOG_SECRET: 'x'.repeat(16),
};

beforeAll(async () => {
  home.write('package.json', '{ "type": "module" }');
  const tarball = (await run('npm', 'pack', packaged(), '--silent')).trim().split('\n').at(-1);
  await run('npm', 'install', '--no-audit', '--prefer-offline', `./${tarball}`);
}, 600_000);

test('it holds the back end, and no secret, environment or test', async () => {
  const files = await run(
    'find',
    'node_modules/stepvote',
    '-type',
    'f',
    '-not',
    '-path',
    '*/stepvote/node_modules/*',
  );
  expect(files).toMatch(/requirements\/serve\.txt/);
  expect(files).toMatch(/model_repository\/prm\/config\.pbtxt/);
  expect(files).not.toMatch(/\.vars|\.venv|__pycache__|\/tests?\//);
});

test('npx stepvote serve answers the typed client, which compiles under Node resolution', async () => {
  const server = spawn('npx', ['stepvote', 'serve', '--port', '0'], {
    cwd: home.cwd,
    env: { ...process.env, ...variables },
    detached: true,
  });
  let url;
  for await (const line of createInterface(server.stdout))
    if ((url = /ready at (\S+)\./.exec(line)?.[1])) break;
  home.write(
    'use.ts',
    `import { ApiError, Stepvote } from 'stepvote/client';
     const stepvote = new Stepvote({ url: '${url}', key: 'key-for-tests' });
     const { id, answer } = await stepvote.rerank({ question: 'Q?', candidates: ['The answer is 4.'] });
     const { correct } = await stepvote.feedback({ id, gold: 4 });
     // @ts-expect-error There is no such reducer.
     const error = await stepvote.rerank({ question: 'Q?', candidates: ['A.'], reducer: 'max' }).catch((thrown: unknown) => thrown);
     console.log(answer, correct, error instanceof ApiError && error.details.path, (await fetch('${url}/')).status);`,
  );
  try {
    await run(
      packaged('node_modules/.bin/tsc'),
      'use.ts',
      '--strict',
      '--skipLibCheck',
      '--module',
      'nodenext',
      '--target',
      'es2022',
    );
    expect(await run(process.execPath, 'use.js')).toBe('4 true reducer 200\n');
  } finally {
    process.kill(-server.pid, 'SIGINT');
    await once(server, 'exit');
  }
});

test("the three SDKs' own types fit the client's, and a typo in our fields does not", async () => {
  const sdk = (path) => JSON.stringify(packaged('node_modules', path));
  home.write(
    'sdks.ts',
    `import type Anthropic from ${sdk('@anthropic-ai/sdk/index.mjs')};
     import type { Candidate, Content, GenerateContentResponse } from ${sdk('@google/genai/dist/genai.js')};
     import type OpenAI from ${sdk('openai/index.mjs')};
     import type { RerankRequest } from 'stepvote/client';
     declare function held<T>(): T[];
     export const requests: RerankRequest[] = [
       { messages: held<OpenAI.ChatCompletionMessageParam>(), candidates: held<OpenAI.ChatCompletion.Choice>() },
       { messages: held<OpenAI.Responses.ResponseInputItem>(), candidates: held<OpenAI.Responses.Response>() },
       { messages: held<Anthropic.MessageParam>(), candidates: held<Anthropic.Message>() },
       { messages: held<Content>(), candidates: held<Candidate>() },
       { candidates: held<GenerateContentResponse>() },
       { candidates: held<OpenAI.ChatCompletion.Choice>().map((choice) => ({ ...choice, model: 'm', score: 1 })) },
       // @ts-expect-error There is no such field.
       { candidates: [{ text: 'A.', scor: 1 }] },
     ];`,
  );
  const flags = '--strict --skipLibCheck --noEmit --module nodenext --target es2022'.split(' ');
  const checking = run(packaged('node_modules/.bin/tsc'), 'sdks.ts', ...flags);
  expect(await checking.catch(({ stdout }) => stdout)).toBe('');
});

test('the client is also a package of its own, which installs nothing else and has whole types', async () => {
  const alone = workspace();
  onTestFinished(() => alone.remove());
  const runAlone = (command: string, ...args: string[]) =>
    promisify(execFile)(command, args, { cwd: alone.cwd });
  alone.write('package.json', '{ "type": "module" }');
  const tarball = (
    await runAlone('npm', 'pack', packaged('dist/client'), '--silent')
  ).stdout.trim();
  await runAlone('npm', 'install', '--no-audit', '--offline', `./${tarball}`);
  expect(readdirSync(`${alone.cwd}/node_modules`).filter((name) => name[0] !== '.')).toEqual([
    'stepvote-client',
  ]);

  alone.write(
    'use.ts',
    `import { Stepvote } from 'stepvote-client';
     const stepvote = new Stepvote({ url: 'http://own', key: 'key-for-tests', fetch: async () => Response.json({ winner: 3 }) });
     const { winner } = await stepvote.rerank({ question: 'Q?', candidates: ['A.', { text: 'B.', score: 1 }] });
     // @ts-expect-error There is no such reducer.
     await stepvote.rerank({ question: 'Q?', candidates: ['A.'], reducer: 'max' });
     console.log(winner.toFixed(1));`,
  );
  await runAlone(
    packaged('node_modules/.bin/tsc'),
    ...'use.ts --strict --module nodenext --target es2022'.split(' '),
  );
  expect((await runAlone(process.execPath, 'use.js')).stdout).toBe('3.0\n');
});

test("the app can be mounted in another Worker, pages and all, and leaves that Worker's routes alone", async () => {
  const contents = `import { Hono } from 'hono';
    import { app, queue, scheduled } from 'stepvote';
    const own = new Hono().route('/stepvote', app).get('/stepvote/own', (c) => c.text('own'));
    export default { fetch: own.fetch, queue, scheduled };`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: home.cwd },
    bundle: true,
    format: 'esm',
    write: false,
  });
  const modules = [{ type: 'ESModule', path: 'own.js', contents: outputFiles[0].text }];
  const worker = new Miniflare({
    modules,
    cf: false,
    compatibilityDate: '2026-04-26',
    bindings: variables,
    d1Databases: ['DB'],
    queueProducers: ['LOG_QUEUE'],
    handleStructuredLogs: () => undefined,
  });
  const post = async (body: object) =>
    (
      await worker.dispatchFetch('http://own/stepvote/rerank', {
        method: 'POST',
        headers: { authorization: 'Bearer key-for-tests' },
        body: JSON.stringify(body),
      })
    ).json();
  try {
    expect(await post({ question: 'Q?', candidates: ['The answer is 4.'] })).toMatchObject({
      answer: '4',
    });
    expect(await post({})).toMatchObject({ error: { path: 'candidates' } });
    expect(await (await worker.dispatchFetch('http://own/stepvote/own')).text()).toBe('own');
    const get = (path) =>
      worker.dispatchFetch(`http://own/stepvote${path}`, { redirect: 'manual' });
    const statuses = ['', '/', '/docs', '/assets/app.js', '/nothing'].map(
      async (path) => (await get(path)).status,
    );
    expect(await Promise.all(statuses)).toEqual([308, 200, 200, 200, 404]);
    expect(((await (await get('/openapi.json')).json()) as any).paths).toHaveProperty([
      '/stepvote/rerank',
    ]);
  } finally {
    await worker.dispose();
  }
});
