import { expect, test } from 'vitest';
import { says } from '../support/ranking';
import { failWith } from '../support/upstream';
import { press, rowsOf, textOf } from './browser';
import { ARMS, SPLIT, startStack } from './stack';

const { worker, gpu, open } = await startStack();
const main = (page) => page.getByRole('main');
const log = async (fields) =>
  worker.row((await worker.rerank({ question: 'Q?', candidates: SPLIT, ...fields })).body.id);

test('a request takes a right answer and a reward, and they can be withdrawn', async () => {
  const candidates = [says('A', 0.2), says('B', 0.9)];
  const { id } = await log({ options: ['red', 'blue'], candidates, store: true });
  const page = await open(`/#/requests/${id}`);
  await textOf(main(page)).toContain('Answer B: blue It won by vote');
  await press(page, 'Save feedback');
  await textOf(page.getByRole('alert')).toBe('Give a right answer, a reward or both.');
  await page.getByLabel('Right answer').fill('green');
  await press(page, 'Save feedback');
  await textOf(page.getByRole('alert')).toMatch(/^Right answer: /);

  await page.getByLabel('Right answer').fill(' red ');
  await page.getByLabel('Reward').fill('0');
  await page.reload();
  await press(page, 'Save feedback');
  await textOf(main(page)).toMatch(
    /Gold answer red Right No Reward 0.00 .*The served answer was wrong/,
  );
  await press(page, 'Withdraw the right answer');
  await textOf(main(page)).toContain('Withdrawn.');
  expect(await worker.row(id)).toMatchObject({ correct: null, reward: 0 });
});

test('an open-ended request is never shown as wrong, and takes only a reward', async () => {
  const { id } = await log({ answer_format: 'none' });
  await worker.send('POST', '/feedback', { id, gold: 'A poem.' });
  const page = await open(`/#/requests/${id}`);
  await textOf(main(page)).toMatch(/best score.*Right Not graded: open-ended/);
  expect(await page.getByRole('textbox', { name: 'Right answer' }).count()).toBe(0);
});

test('the list is filtered, shows what was asked and served, and keeps its filters', async () => {
  const wrong = await log({ question: 'Which?', domain: 'law', user: 'ada', store: true });
  await worker.send('POST', '/feedback', { id: wrong.id, gold: 1 });
  gpu.handler = () => failWith(400, 'broken');
  await log({ domain: 'law', candidates: [says(1, 0.5), says(2, 0.5)] });
  gpu.reset();

  const page = await open('/#/requests');
  const shown = () =>
    expect.poll(async () =>
      (await rowsOf(page, 'Requests')).map((row) => row.slice(1, 4).join(' ').replace(/\s+/g, ' ')),
    );
  const [degraded, stored] = ['degraded tie Not stored –', 'overruled wrong Which? 2'];
  await page.getByLabel('Domain').fill(' law ');
  await press(page, 'Filter');
  await shown().toEqual([degraded, stored]);
  for (const [label, row] of [
    ['Degraded', degraded],
    ['Wrong', stored],
    ['Text stored', stored],
  ]) {
    await page.getByLabel(label).check();
    await shown().toEqual([row]);
    await page.getByLabel(label).uncheck();
    await shown().toHaveLength(2);
  }
  const urls = [];
  page.on('request', (request) => urls.push(request.url()));
  await page.getByLabel('User').fill('ada');
  await press(page, 'Filter');
  await page.reload();
  await shown().toEqual([stored]);
  await page.getByLabel('Degraded').check();
  await textOf(main(page)).toContain('No request matches');
  expect(urls.join()).toContain('/requests/search');
  expect(urls.join()).not.toMatch(/\bada\b/);
});

test('traffic shows the scorer that failed and the refused requests, with totals that add up', async () => {
  await worker.rerank({});
  const page = await open('/#/traffic');
  expect(await rowsOf(page, 'Refused requests')).toContainEqual([
    'app',
    '/rerank',
    'invalid_request',
    '1',
  ]);
  await rowsOf(page, 'Traffic by domain');

  await log({});
  await page.getByLabel('By', { exact: true }).selectOption('scorer');
  expect(await rowsOf(page, 'Traffic by scorer')).toMatchObject([{ 0: 'gpu', 1: '5', 5: '20.0%' }]);
  await textOf(page.locator('.facts.large')).toMatch(/^Requests 5 /);
});

test('an experiment can be paused and ended while its results do not load', async () => {
  await worker.send('PUT', '/experiments/e', { status: 'running', arms: ARMS });
  await worker.sql('alter table arm_totals rename to arm_totals_away');
  const page = await open('/#/experiments/e');
  await textOf(page.getByRole('alert')).toMatch(
    /The log cannot be reached.* Request id: [\da-f-]{36}/,
  );
  await press(page, 'Pause');
  await textOf(main(page)).toContain('Status paused');
  await press(page, 'End…');
  await press(page, 'End experiment');
  await textOf(main(page)).toContain('Status ended');
  await worker.sql('alter table arm_totals_away rename to arm_totals');
});

test('every page says when the log cannot be read, and when rows are waiting for it', async () => {
  await worker.sql('alter table texts rename to texts_away');
  const { id } = (await worker.rerank({ question: 'Q?', candidates: SPLIT, store: true })).body;
  await expect.poll(async () => (await worker.get('/analytics/log')).body.queued).toBe(1);
  const page = await open('/#/experiments');
  await textOf(main(page)).toMatch(/^The log is behind The queue holds 1 message/);

  await worker.sql('alter table requests rename to requests_away');
  await page.goto(`/#/requests/${id}`);
  await textOf(main(page)).toMatch(
    new RegExp(`^The log cannot be read .*1 message.*${id} .*Request id: `),
  );
});
