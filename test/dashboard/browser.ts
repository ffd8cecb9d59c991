/** Chromium, pointed at a Worker. A page that throws or breaks its policy fails its test. */
import axe from 'axe-core';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type BrowserContextOptions, type Locator, type Page } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { ADMIN_KEY } from '../support/worker';

export const PHONE = { viewport: { width: 375, height: 700 } };

const NOTE_DRAWN_TEXT = `{
  const { fillText } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
    (this.canvas.drawn ??= []).push(text);
    fillText.call(this, text, ...place);
  };
}`;

function findChromium() {
  const found = process.env
    .PATH!.split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find((path) => existsSync(path));
  const path = process.env.CHROMIUM ?? found;
  if (!path) throw new Error('Put chromium on PATH, or its path in CHROMIUM.');
  return path;
}

export async function browserFor(worker: { url: string }, launch = {}) {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ['--disable-gpu', '--disable-quic'],
    ...launch,
  });
  afterAll(() => browser.close());

  return async function open(
    path: string,
    { key = ADMIN_KEY, ...options }: BrowserContextOptions & { key?: string } = {},
  ) {
    const page = await browser.newPage({ baseURL: worker.url, ...options });
    page.setDefaultTimeout(15_000);
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => {
      // Chromium logs every 4xx and 5xx, which tests ask for.
      if (message.type() === 'error' && !message.text().startsWith('Failed to load resource'))
        faults.push(message.text());
    });
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.addInitScript(NOTE_DRAWN_TEXT);
    if (key)
      await page.addInitScript((given) => sessionStorage.setItem('stepvote-key', given), key);
    await page.goto(path);
    return page;
  };
}

/** Waits for the text, with runs of white space read as one space. */
export const textOf = (locator: Locator) =>
  expect.poll(async () => (await locator.innerText()).replace(/\s+/g, ' ').trim());

export const press = (within: Page | Locator, name: string) =>
  within.getByRole('button', { name, exact: true }).click();

export async function rowsOf(page: Page, name: string) {
  const table = page.getByRole('table', { name, exact: true });
  await table.waitFor();
  return table.evaluate((element: any) =>
    Array.from(element.tBodies[0].rows, (row: any) =>
      Array.from(row.cells, (cell: any) => cell.innerText.trim()),
    ),
  );
}

export async function axeViolations(page: Page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    `axe.run({ resultTypes: ['violations'] })`,
  );
  return violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`));
}

export const sidewaysOverflow = (page: Page) =>
  page.evaluate<number>('document.documentElement.scrollWidth - innerWidth');

/** Waits for the words and figures that a chart has drawn. */
export const textOfChart = (page: Page, chart: string) =>
  expect.poll(() =>
    page
      .getByRole('img', { name: chart })
      .first()
      .evaluate((canvas: any) => canvas.drawn ?? []),
  );
