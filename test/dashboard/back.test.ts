/** With the back/forward cache on, as in a real browser. Playwright turns it off, and loses track of a restored page. */
import { expect, test } from 'vitest';
import { ADMIN_KEY } from '../support/worker';
import { press, textOf } from './browser';
import { SPLIT, startStack } from './stack';

const { worker, open } = await startStack({ ignoreDefaultArgs: ['--disable-back-forward-cache'] });

test('after signing out, Back restores neither stored text nor a key that works', async () => {
  const { id } = (await worker.rerank({ question: 'Hush?', candidates: SPLIT, store: true })).body;
  const page = await open(`/#key=${ADMIN_KEY}`, { key: '' });
  await page.getByLabel('Question').waitFor();
  await page.goto(`/#/requests/${id}`);
  await textOf(page.getByRole('main')).toContain('Hush?');
  await page.evaluate('window.isTheSamePage = true');
  await page.getByRole('link', { name: 'API reference' }).click();
  await page.locator('.authorize.locked').waitFor();
  await page.getByRole('link', { name: 'Dashboard' }).click();
  await press(page, 'Sign out');

  const devtools = await page.context().newCDPSession(page);
  const read = (expression) =>
    devtools.send('Runtime.evaluate', { expression }).then(
      ({ result }) => result.value,
      () => undefined,
    );
  await read('history.back()');
  await expect.poll(() => read(`!!document.querySelector('.authorize.unlocked')`)).toBe(true);
  await read('history.back()');
  await expect
    .poll(() => read(`window.isTheSamePage && document.querySelector('h1').innerText`))
    .toBe('Sign in');
  expect(await read('document.body.innerHTML')).not.toContain('Hush?');
});
