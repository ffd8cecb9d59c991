import stringWidth from 'string-width';
import { afterAll, expect, test } from 'vitest';
import { oneLine, table } from '../../src/cli/terminal';
import { jsonLines, workspace } from '../support/cli';

const home = workspace();
afterAll(() => home.remove());

test('a table lines up whatever the script, and a cut line keeps whole characters', () => {
  const lines = table([
    ['Domain', 'N'],
    ['法律と数学', '1'],
    ['e\u0301👩‍🔬', '22'],
  ]).split('\n');
  expect(lines.map((line) => stringWidth(line))).toEqual([14, 14, 14]);
  expect([oneLine('法律と数学', 6), oneLine('a👩‍🔬👩‍🔬b', 4)]).toEqual(['法律…', 'a👩‍🔬…']);
});

const ESCAPE = '\x1b]0;owned\x07\x1b[2J\x9b';

test.each([
  ['a line that is not JSON', `${ESCAPE}\n`],
  [
    'a field of an unknown name',
    jsonLines([{ question: 'Q?', candidates: [{ text: 'A.', [ESCAPE]: 1 }] }]),
  ],
  ['the id of a bad row', jsonLines([{ id: ESCAPE, question: 'Q?', candidates: 1 }])],
])('no error prints the escape codes in %s', async (_, content) => {
  for (const command of ['eval', 'rerank', 'label']) {
    const { code, stdout, stderr } = await home.run([command, home.write('bad.jsonl', content)], {
      SCORERS: '{"gpu":{"kind":"triton","url":"http://127.0.0.1:1"}}',
    });
    expect([code, /(?!\n)\p{Cc}/u.test(stdout + stderr)], command).toEqual([1, false]);
  }
});
