/** From chains to a served model: label through llama.cpp, train each stage, serve on Triton, rerank. */
import { existsSync } from 'node:fs';
import { afterAll, expect, inject, test } from 'vitest';
import example from '../../examples/pencils.json';
import { LINE } from '../support/chat';
import { jsonLines, workspace } from '../support/cli';
import { SMALL_MODEL } from '../support/python';
import { fakeUpstream } from '../support/upstream';
import { testWorker } from '../support/worker';

// A model this small cannot keep to a format, so llama.cpp is given a grammar. The verdicts are its own.
const url = inject('chatServers')['llama.cpp'];
const judge = await fakeUpstream(({ path, body }) => {
  const verdict = body.messages[0].content.includes(LINE)
    ? `"${LINE} " ("Yes" | "No")`
    : '"First BAD step: " ("-1" | "0" | "1" | "2")';
  return fetch(url + path, {
    method: 'POST',
    body: JSON.stringify({
      ...body,
      seed: judge.calls.length,
      temperature: body.temperature * 3,
      grammar: `root ::= ${verdict}`,
    }),
  });
});
const home = workspace();
afterAll(() => Promise.all([home.remove(), judge.stop()]));

async function stepvote(...args: string[]) {
  const { code, stdout, stderr } = await home.run([...args, '--json'], {
    GENERATORS: JSON.stringify({ judge: { url: judge.url, model: 'smol' } }),
  });
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}
const briefly = ['--max-steps', '1', '--batch-size', '1'];

test('a PRM trained on model-labelled steps is served and reranks', async () => {
  const pools = home.write('pools.jsonl', jsonLines([{ ...example, gold: 30 }]));
  expect((await stepvote('label', 'steps', pools, '--out', 'steps.jsonl')).rows).toBe(3);
  await stepvote('train', 'prm', 'steps.jsonl', '--out', 'prm', '--model', SMALL_MODEL, ...briefly);

  const backend = home.start(['backend', '--model', 'prm', '--port', '0'], {
    STEPVOTE_BACKEND_TOKEN: 'secret',
  });
  const [served] = await backend.prints(/http:\/\/[\d.]+:\d+/);
  const worker = await testWorker({
    SCORERS: { mine: { kind: 'triton', url: served, token: 'secret' } },
  });
  const { body } = await worker.rerank(example);
  await Promise.all([worker.stop(), backend.stop()]);
  expect(body).toMatchObject({
    degraded: null,
    strategy: { scorer: 'mine' },
    usage: { scored_candidates: 3 },
  });
}, 900_000);

test("R-PRM's two stages run on what label writes", async () => {
  const steps = home.write(
    'one.jsonl',
    jsonLines([{ question: 'What is 2 + 2?', steps: ['2 + 2 = 4.'], error_steps: [] }]),
  );
  expect(
    (await stepvote('label', 'analyses', steps, '--out', 'sft.jsonl', '--samples', '24')).rows,
  ).toBe(1);
  expect(
    (await stepvote('label', 'pairs', steps, '--out', 'dpo.jsonl', '--samples', '24')).rows,
  ).toBe(1);
  await stepvote('train', 'sft', 'sft.jsonl', '--out', 'sft', '--model', SMALL_MODEL, ...briefly);
  await stepvote('train', 'dpo', 'dpo.jsonl', '--out', 'dpo', '--model', 'sft', ...briefly);
  expect(existsSync(`${home.cwd}/dpo/model.safetensors`)).toBe(true);
}, 900_000);
