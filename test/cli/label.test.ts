import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { range } from '../../src/lib/numbers';
import { choice, completion, LINE } from '../support/chat';
import { jsonLines, workspace } from '../support/cli';
import { fakeUpstream } from '../support/upstream';

/** Calls a step with "slip" bad, mumbles at "odd", and gets one analysis in two right. */
function judge({ body }) {
  const prompt = body.messages.at(-1).content;
  if (prompt.startsWith('Reason'))
    return completion(choice('A slip.\n\nThe answer is 5.'), choice('Cut', undefined, 'length'));
  if (prompt.includes(LINE))
    return completion(
      choice(`Fine.\n${LINE} Yes`),
      choice(`Wrong.\n${LINE} No`),
      choice('No verdict.'),
    );
  return completion(
    choice(
      prompt.includes('odd')
        ? 'Hmm.'
        : `First BAD step: ${/^\[(\d)\].*slip/m.exec(prompt)?.[1] ?? -1}`,
    ),
  );
}

const home = workspace();
const llm = await fakeUpstream(judge);
const env = { GENERATORS: JSON.stringify({ big: { url: llm.url, model: 'big-model' } }) };
beforeEach(() => llm.reset());
afterAll(() => Promise.all([home.remove(), llm.stop()]));

const rowsIn = (file) =>
  readFileSync(`${home.cwd}/${file}`, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const label = async (...args) =>
  JSON.parse((await home.run(['label', ...args, '--json'], env)).stdout);

const pools = home.write(
  'pools.jsonl',
  jsonLines([
    {
      id: 'a',
      domain: 'sums',
      question: 'Q?',
      gold: 4,
      candidates: ['Go.\n\nThe answer is 4.', 'Go.\n\nA slip.\n\nThe answer is 5.', 'An odd one.'],
    },
    { id: 'b', question: 'Unsampled?', gold: '4' },
    { id: 'c', question: 'Ungraded?', gold: null, candidates: ['A.'] },
  ]),
);

test('steps: labels each chain, samples missing ones, and reports what it dropped', async () => {
  expect(await label('steps', pools, '--out', 'steps.jsonl', '--chains', '2')).toMatchObject({
    rows: 3,
    tokens: 5010 * 5,
    dropped: {
      'chains whose verdict is unreadable or out of range': 1,
      'chains that are blank or cut off': 1,
      'questions without a gold answer': 1,
    },
  });
  expect(rowsIn('steps.jsonl')).toMatchObject([
    {
      id: 'a/0',
      category: 'sums',
      question: 'Q?',
      steps: ['Go.', 'The answer is 4.'],
      error_steps: [],
      correct: true,
      labels: 'model-labelled',
      judge: 'big-model',
    },
    { id: 'a/1', error_steps: [1], correct: false },
    { id: 'b/0', error_steps: [0], correct: false },
  ]);
  expect(
    llm.calls.find(({ body }) => body.messages[0].content.includes('[0] Go.')).body.messages[0]
      .content,
  ).toContain('The right answer:\n4');
});

test('analyses and pairs: keep what agrees with the label, up to the first faulty step', async () => {
  const verdicts = (rows, field) =>
    rows.map((row) => `${row.id} ${row[field][0].content.split(' ').at(-1)}`);
  await label('analyses', pools, '--out', 'sft.jsonl', '--samples', '3', '--limit', '1');
  expect(verdicts(rowsIn('sft.jsonl'), 'completion')).toEqual([
    'a/0/0/0 Yes',
    'a/0/1/0 Yes',
    'a/1/1/0 No',
  ]);

  const steps = home.write(
    'given.jsonl',
    jsonLines([{ id: 's', question: 'Q?', steps: ['Go.', 'A slip.', 'On.'], error_steps: [1] }]),
  );
  await label('pairs', steps, '--out', 'dpo.jsonl', '--samples', '3');
  expect([
    verdicts(rowsIn('dpo.jsonl'), 'chosen'),
    verdicts(rowsIn('dpo.jsonl'), 'rejected'),
  ]).toEqual([
    ['s/0/0 Yes', 's/1/0 No'],
    ['s/0/0 No', 's/1/0 Yes'],
  ]);
  expect(rowsIn('dpo.jsonl')[1].prompt[0].content).toContain(
    'Previous Steps: Step 1: Go.\nNow Step: Step 2: A slip.',
  );
});

test('after a kill it resumes with no row lost or repeated, and within its concurrency', async () => {
  const many = home.write(
    'many.jsonl',
    jsonLines(
      range(20).map((id) => ({ id, question: `Q${id}?`, gold: 1, candidates: ['A.', 'B.'] })),
    ),
  );
  const args = ['label', 'steps', many, '--out', 'many-steps.jsonl', '--concurrency', '3'];
  llm.handler = (call) => (llm.calls.length > 15 ? undefined : judge(call));
  const first = home.start(args, env);
  await expect.poll(() => llm.calls.length).toBe(18);
  await first.stop('SIGKILL');
  expect(llm.mostAtOnce).toBe(3);

  llm.reset();
  await home.run(args, env);
  expect(llm.calls).toHaveLength(25);
  expect(rowsIn('many-steps.jsonl').map(({ id }) => id)).toEqual(
    range(20).flatMap((id) => [`${id}/0`, `${id}/1`]),
  );
  expect(readdirSync(home.cwd).filter((name) => name.startsWith('many-steps'))).toHaveLength(1);
});

test('it overwrites nothing, and needs a judge', async () => {
  expect((await home.run(['label', 'steps', pools, '--out', pools], env)).stderr).toContain(
    'exists',
  );
  expect((await home.run(['label', 'steps', pools, '--out', 'x'])).stderr).toContain('GENERATORS');
});
