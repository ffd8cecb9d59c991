/** `/docs`, and the pages of an app that is mounted under a prefix. */
import { build } from 'esbuild';
import { Miniflare } from 'miniflare';
import { expect, onTestFinished, test } from 'vitest';
import { ADMIN_KEY } from '../support/worker';
import { press, rowsOf, textOf } from './browser';
import { ARMS, sendGraded, SPLIT, startStack } from './stack';

const { worker, gpu, open } = await startStack();

/** Runs an operation's example as it is prefilled, and gives the status. */
async function execute(operation) {
  await operation.locator('.opblock-summary-control').click();
  await press(operation, 'Try it out');
  await press(operation, 'Execute');
  const status = await operation
    .locator('.live-responses-table tbody .response-col_status')
    .innerText();
  await operation.locator('.opblock-summary-control').click();
  return parseInt(status);
}

test("with the dashboard's key, every prefilled example works and touches nothing real", async () => {
  await sendGraded(worker, 100, { domain: 'real' }, 20);
  await worker.send('PUT', '/experiments/live', { status: 'running', arms: ARMS });
  const real = await worker.row(
    (await worker.rerank({ question: 'Q?', candidates: SPLIT, user: 'ada' })).body.id,
  );

  const page = await open('/docs');
  await page.locator('.authorize.locked').waitFor();
  const others = {};
  for (const operation of await page.locator('.opblock').all()) {
    const name = (await operation.getAttribute('id')).split('-').at(-1);
    // It has no example, since any id that works would remove a real fit.
    if (name === 'deleteFit') continue;
    const status = await execute(operation);
    if (status !== 200) others[name] = status;
  }
  expect(others).toEqual({});

  expect(await worker.row(real.id)).toEqual(real);
  expect((await worker.get('/fits')).body.fits).toEqual([]);
  expect(
    await worker.sql('select distinct domain, experiment from requests where id > ?', real.id),
  ).toEqual([{ domain: 'docs-example', experiment: null }]);
  expect((await worker.get('/experiments')).body.experiments).toMatchObject([
    { name: 'docs-example', status: 'paused' },
    { name: 'live', status: 'running' },
  ]);
});

test('mounted under a prefix, the dashboard and the reference call the API there', async () => {
  const contents = `import { Hono } from 'hono';
    import { app } from './dist/app.js';
    export default { fetch: new Hono().route('/tools/stepvote', app).fetch };`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: '.' },
    bundle: true,
    format: 'esm',
    write: false,
  });
  const host = new Miniflare({
    modules: [{ type: 'ESModule', path: 'host.js', contents: outputFiles[0].text }],
    cf: false,
    compatibilityDate: '2026-04-26',
    bindings: {
      ADMIN_KEY,
      LOG_SECRET: 'x'.repeat(16),
      SCORERS: JSON.stringify({ gpu: { kind: 'triton', url: gpu.url } }),
    },
    d1Databases: ['DB'],
    queueProducers: ['LOG_QUEUE'],
    handleStructuredLogs: () => undefined,
  });
  onTestFinished(() => host.dispose());

  const page = await open(new URL('/tools/stepvote', await host.ready).href);
  await press(page, 'Rerank');
  expect(await rowsOf(page, 'Groups')).toHaveLength(2);
  await page.getByRole('link', { name: 'API reference' }).click();
  const rerank = page.locator('.opblock').first();
  await textOf(rerank).toMatch(/^POST \/tools\W*\/stepvote\W*\/rerank/);
  await page.locator('.authorize.locked').waitFor();
  expect(await execute(rerank)).toBe(200);
});
