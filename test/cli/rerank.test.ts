import { afterAll, expect, test } from 'vitest';
import { workspace } from '../support/cli';
import { fakeUpstream } from '../support/upstream';

const home = workspace();
afterAll(() => home.remove());

const request = {
  question: 'What is 6 / 4?',
  candidates: [
    { id: 'a', steps: ['6 / 4 = 2.\u001b[2J', 'The answer is 2.'], step_scores: [0.1, 0.8] },
    { steps: ['The answer is 1.5.'], step_scores: [0.9] },
    { text: 'The answer is 3/2.', score: 0.6 },
  ],
};
const file = home.write(
  'request.json',
  `\ufeff${JSON.stringify(request, null, 2).replaceAll('\n', '\r\n')}`,
);

test('prints the winner, the groups and each step, with no server running', async () => {
  expect((await home.run(['rerank', file])).stdout)
    .toBe(`Winner: candidate 1, answer 1.5 (supplied, min, squared)

Answer  Weight  Share  Candidates
1.5       1.17    94%        1, 2
2         0.01     6%           0

Candidate 1: score 0.90, answer 1.5
  0.90  The answer is 1.5.

Candidate 2: score 0.60, answer 3/2
     -  The answer is 3/2.

Candidate 0 (a): score 0.10, answer 2
✗ 0.10  6 / 4 = 2.
  0.80  The answer is 2.
`);
});

test('reads standard input, and prints the reply with --json', async () => {
  const command = home.start(['rerank', '-', '--json']);
  command.child.stdin.end(JSON.stringify(request));
  expect(JSON.parse((await command.ended).stdout)).toMatchObject({ answer: '1.5', winner: 1 });
});

test('failures are one line that names the cause', async () => {
  const other = await fakeUpstream(() => new Response('<html>'));
  const failure = async (...args) => (await home.run(['rerank', ...args])).stderr;
  expect(await failure('missing.json')).toMatch(/^stepvote: .*no such file.*missing\.json'\n$/);
  expect(await failure(home.write('broken.json', '{'))).toMatch(
    /^stepvote: broken\.json is not valid JSON/,
  );
  expect(await failure(home.write('empty.json', '{"question":"Q?","candidates":[]}'))).toBe(
    'stepvote: candidates: needs at least 1\n',
  );
  expect(await failure(file, '--url', other.url)).toContain('--key');
  expect(await failure(file, '--url', other.url, '--key', 'k')).toContain('not as stepvote does');
  await other.stop();
  expect(await failure(file, '--url', other.url, '--key', 'k')).toBe(
    `stepvote: Could not reach ${other.url}.\n`,
  );
});
