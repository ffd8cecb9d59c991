import { afterAll, expect, test } from 'vitest';
import * as z from 'zod';
import { readRows } from '../../src/cli/rows';
import { validate } from '../../src/lib/validation';
import { jsonLines, workspace } from '../support/cli';

const home = workspace();
afterAll(() => home.remove());

async function read(content) {
  const rows = [];
  const file = `${home.cwd}/${home.write('rows', content)}`;
  for await (const row of readRows(file, (json) => validate(z.object({ text: z.string() }), json)))
    rows.push(row);
  return rows;
}

// Long enough to cross the reader's chunks, with characters that a chunk can cut in two.
const rows = [{ text: '{\n[' }, { text: 'é😀'.repeat(30_000) }, { text: '' }];

test.each([
  ['JSON Lines', jsonLines(rows)],
  [
    'a byte-order mark, CRLF and blank lines',
    `\ufeff\r\n${jsonLines(rows).replaceAll('\n', '\r\n \r\n')}`,
  ],
  ['no final line break', jsonLines(rows).trimEnd()],
  ['an array on one line', JSON.stringify(rows)],
  ['an indented array', `\ufeff\n${JSON.stringify(rows, null, 2)}\n`],
  ['indented objects in a row', rows.map((row) => JSON.stringify(row, null, 2)).join('\n')],
])('reads %s', async (_, content) => {
  expect(await read(content)).toEqual(rows);
});

test.each([
  ['{"text":"a"}\n\n{"text":4}\n', /line 3: text: /],
  [JSON.stringify([{ text: 'a' }, {}], null, 2), /line 5 \(row 2\): text: /],
  ['{"text":"a"}\n{"text":NaN}\n', /line 2: not valid JSON/],
  ['{"text":"a"}\n{"text":"b"\n{"text":"c"}\n', /not valid JSON.*starts on line 2/],
  ['{"text":"a"}\n{"text":"b', /line 2: not valid JSON \(cut off\)/],
  ['[{"text":"a"},\n', /not valid JSON \(cut off\)/],
  [Buffer.from('{"text":"é"}', 'latin1'), /not UTF-8/],
  [Buffer.from('\ufeff{"text":"a"}', 'utf16le'), /not UTF-8/],
])('says where a bad row is (%#)', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});
