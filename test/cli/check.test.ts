import { afterAll, expect, test } from 'vitest';
import { CASES } from '../../src/cli/check/cases';
import { choice, completion, LINE } from '../support/chat';
import { workspace } from '../support/cli';
import { failWith, fakeUpstream, tritonInput, tritonReply } from '../support/upstream';
import { CLIENT_KEY, testWorker } from '../support/worker';

const isFaulty = (text: string) => CASES.some(({ faulty }) => text.includes(faulty[0]));
const SCORES = {
  good: (step) => (isFaulty(step) ? 0.1 : 0.9),
  swapped: (step) => (isFaulty(step) ? 0.9 : 0.1),
  flat: () => 0.5,
  // Right in every second case.
  coin: (step) => Number(CASES.some((one, at) => step === (at % 2 ? one.sound : one.faulty)[0])),
};

const gpu = await fakeUpstream((call) => {
  const name = call.path.split('/')[1];
  if (name === 'locked') return failWith(403, 'restricted');
  const scores = tritonInput(call).candidates.map((steps) => steps.map(SCORES[name]));
  return tritonReply({ scores, tokens: 70 });
});
const judge = await fakeUpstream(({ body: { messages } }) =>
  completion(choice(`${LINE} ${isFaulty(messages.at(-1).content) ? 'No' : 'Yes'}`)),
);
const worker = await testWorker({
  SCORERS: {
    ...Object.fromEntries(
      [...Object.keys(SCORES), 'locked'].map((name) => [
        name,
        { kind: 'triton', url: `${gpu.url}/${name}`, fallback: 'whole' },
      ]),
    ),
    whole: { kind: 'generative', judges: 'answers', url: judge.url, model: 'm' },
  },
});
const home = workspace();
afterAll(() => Promise.all([worker.stop(), gpu.stop(), judge.stop(), home.remove()]));

const check = (...args) => home.run(['check', '--url', worker.url, '--key', CLIENT_KEY, ...args]);

test('each scorer gets its own verdict, whatever its fallback would have said', async () => {
  const { code, stdout, stderr } = await check();
  expect(stdout).toMatch(/good +ok +12 of 12 +0\.90 +0\.10 +\d+ +70\n/);
  expect(stdout).toMatch(/whole +ok +12 of 12/);
  expect(stdout).toMatch(/swapped: It prefers the faulty.*labels/);
  expect(stdout).toMatch(/flat: It scores sound and faulty solutions alike.*format/);
  expect(stdout).toMatch(/locked: Scorer locked refused its token.*Check its token/);
  expect(stderr).toContain('swapped is inverted; flat is constant; locked is unreachable.');
  expect(code).toBe(1);
});

test('a weak scorer passes with a warning', async () => {
  const { code, stdout } = await check('--scorer', 'coin', '--json');
  expect([code, JSON.parse(stdout).scorers]).toMatchObject([0, [{ name: 'coin', status: 'weak' }]]);
});

test('a wrong key or name is no verdict on a scorer', async () => {
  expect((await check('--key', 'wrong')).stderr).toContain('valid key');
  expect((await check('--scorer', 'nope')).stderr).toContain('There are: good, swapped');
});

test('--model starts that model, whatever server the environment names, and the starter passes', async () => {
  const exported = { STEPVOTE_URL: worker.url, STEPVOTE_KEY: CLIENT_KEY };
  const { code, stdout } = await home.run(['check', '--model', 'starter'], exported);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/starter +ok/)]);
});

test("a scorer's template may be a file, which the local server reads", async () => {
  const template = '<|im_start|>system\nMine.<|im_end|>\n<|im_start|>user\n{} {} {}<|im_end|>';
  const template_file = home.write('prompt.txt', template);
  const config = { kind: 'generative', url: judge.url, model: 'm', samples: 1, template_file };
  judge.reset();
  const { code } = await home.run(['check'], { SCORERS: JSON.stringify({ mine: config }) });
  expect([code, judge.calls[0].body.messages[0]]).toEqual([
    0,
    { role: 'system', content: 'Mine.' },
  ]);
});
