/** `stepvote precision`, and the back end's own flags, on a small random model with real vocabulary. */
import { afterAll, beforeAll, expect, test } from 'vitest';
import { jsonLines, workspace } from '../support/cli';
import { python, SMALL_MODEL } from '../support/python';

const MAKE_MODEL = `
import sys, torch, transformers
torch.manual_seed(0)
config = transformers.AutoConfig.from_pretrained(sys.argv[1], num_hidden_layers=2, intermediate_size=64)
transformers.AutoModelForCausalLM.from_config(config, dtype=torch.float32).save_pretrained(sys.argv[2])
transformers.AutoTokenizer.from_pretrained(sys.argv[1]).save_pretrained(sys.argv[2])
`;

const home = workspace();
beforeAll(() => python(MAKE_MODEL, SMALL_MODEL, `${home.cwd}/prm`));
afterAll(() => home.remove());

test('it compares the precisions on pools without gold answers, and names one that was not scored', async () => {
  const candidates = ['2 + 2 = 4.\n\nThe answer is 4.', '2 + 2 = 5.\n\nThe answer is 5.'];
  const file = home.write(
    'pools.jsonl',
    jsonLines([
      { id: 'sum', question: 'What is 2 + 2?', candidates },
      { id: 'too long', question: '1 '.repeat(20_000), candidates },
    ]),
  );
  const { code, stdout, stderr } = await home.run(['precision', file, '--model', 'prm', '--json']);
  expect(stderr).toContain('The first is too long');
  expect(code).toBe(0);
  const report = JSON.parse(stdout);
  expect(report).toMatchObject({ pools: 1, scores: 4 });
  expect(report.mean_gap).toBeGreaterThan(0);
  expect(report.largest_gap).toBeLessThan(0.1);
  expect(report.tokens_per_second === null).toBe(report.device === 'cpu');
});

test('a file that is no pool file is refused before any model loads', async () => {
  const file = home.write(
    'steps.jsonl',
    jsonLines([{ question: 'Why?', steps: ['Because.'], error_steps: [] }]),
  );
  const { code, stderr } = await home.run(['precision', file, '--model', 'missing']);
  expect(code).toBe(1);
  expect(stderr).toContain('this needs a pool file');
});

test('the back end starts with its precision, cache and path chosen', async () => {
  const flags = ['--precision', 'fp8', '--cache-gb', '1', '--plain'];
  const backend = home.start(['backend', '--model', 'prm', '--port', '0', ...flags]);
  await backend.prints(/http:\/\/[\d.]+:\d+/);
  expect(backend.output.stderr).not.toContain('Compiling');
  expect((await backend.stop()).stderr).toMatch(/FP8/);
});
