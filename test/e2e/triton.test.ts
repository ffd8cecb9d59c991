/** From the built bundle in workerd, to a real Triton process serving a LoRA adapter, to D1. */
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import example from '../../examples/pencils.json';
import { isListening, workspace } from '../support/cli';
import { python, SMALL_MODEL } from '../support/python';
import { ADMIN_KEY, CLIENT_KEY, testWorker } from '../support/worker';

const MAKE_ADAPTER = `
import sys, peft, torch, transformers
torch.manual_seed(0)
base = transformers.AutoModelForCausalLM.from_pretrained(sys.argv[1])
config = peft.LoraConfig(r=4, target_modules=["q_proj", "v_proj"], init_lora_weights=False)
peft.get_peft_model(base, config).save_pretrained(sys.argv[2])
`;

/** Saves a small random reward model, and prints Transformers' own score for each answer. */
const MAKE_REWARD_MODEL = `
import json, sys, torch, transformers
name, folder, question, *answers = sys.argv[1:]
torch.manual_seed(0)
config = transformers.AutoConfig.from_pretrained(name, num_hidden_layers=2, num_labels=1)
model = transformers.AutoModelForSequenceClassification.from_config(config, dtype=torch.float32).eval()
tokenizer = transformers.AutoTokenizer.from_pretrained(name)
model.save_pretrained(folder)
tokenizer.save_pretrained(folder)
chats = [[{"role": "user", "content": question}, {"role": "assistant", "content": a}] for a in answers]
inputs = [tokenizer.apply_chat_template(chat, return_tensors="pt") for chat in chats]
print(json.dumps([model(**one).logits.sigmoid().item() for one in inputs]))
`;

test('an outcome reward model scores whole answers as Transformers does', async () => {
  const home = workspace();
  onTestFinished(() => home.remove());
  const request = {
    question: 'Name two colours.',
    candidates: ['- Red\n- Blue', 'Red.\n\nGreen.'],
  };
  const { question, candidates } = request;
  const expected = await python(
    MAKE_REWARD_MODEL,
    SMALL_MODEL,
    `${home.cwd}/rm`,
    question,
    ...candidates,
  );
  const file = home.write('request.json', JSON.stringify(request));
  const { stdout } = await home.run(['rerank', file, '--model', 'rm', '--json']);
  expect(JSON.parse(stdout).results.toSorted((a, b) => a.index - b.index)).toMatchObject(
    JSON.parse(expected).map((score) => ({
      score: expect.closeTo(score, 4),
      steps: [{ score: null }, { score: null }],
    })),
  );
});

test('the back end runs on the embedded server unless Triton is asked for', async () => {
  const home = workspace();
  onTestFinished(() => home.remove());
  const backend = home.start(['backend', '--model', 'starter', '--port', '0'], {
    STEPVOTE_BACKEND_TOKEN: 'secret',
  });
  const [url] = await backend.prints(/http:\/\/[\d.]+:\d+/);
  const metrics = await fetch(`${url}/metrics`, { headers: { authorization: 'Bearer secret' } });
  expect(await metrics.text()).toContain('stepvote_calls_in_flight 0');
  await backend.pressCtrlC();
  await expect.poll(() => isListening(url)).toBe(false);
});

describe.runIf(process.platform === 'linux')('through Triton', () => {
  const home = workspace();
  const token = 'triton-secret';
  let triton, url, worker;

  beforeAll(async () => {
    await python(MAKE_ADAPTER, SMALL_MODEL, `${home.cwd}/adapter`);
    const options = ['--model', 'adapter', '--port', '0', '--max-tokens', '5000'];
    triton = home.start(['backend', '--triton', ...options], { STEPVOTE_BACKEND_TOKEN: token });
    [url] = await triton.prints(/http:\/\/[\d.]+:\d+/);
    worker = await testWorker({
      SCORERS: {
        versa: { kind: 'triton', url, token, timeout_ms: 100_000 },
        stranger: { kind: 'triton', url, token: 'wrong' },
      },
    });
  });
  afterAll(() => Promise.all([worker?.stop(), home.remove()]));

  const scoresOf = (body) =>
    body.results
      .toSorted((a, b) => a.index - b.index)
      .map(({ steps }) => steps.map(({ score }) => score));

  test('every step gets a score in one call, and the log holds them', async () => {
    expect((await worker.get('/ready')).status).toBe(200);
    const { body } = await worker.rerank(example);
    expect(body).toMatchObject({
      degraded: null,
      strategy: { scorer: 'versa' },
      usage: { scored_candidates: 3, scorer_calls: 1 },
    });
    const scores = scoresOf(body);
    expect(scores.flat().filter((score) => score > 0 && score < 1)).toHaveLength(9);
    // The last two candidates share their first step, and nothing else.
    expect(new Set(scores.flat()).size).toBe(8);

    const row = await worker.row(body.id);
    expect(row).toMatchObject({ winner: body.winner, scorer_tokens: body.usage.scorer_tokens });
    expect(row.candidates.map(({ step_scores }) => step_scores)).toEqual(scores);
  });

  test('a candidate scores the same alone, in its pool and beside other requests', async () => {
    const pool = { ...example, question: `Think. ${example.question}` };
    const [together, ...alone] = await Promise.all(
      [pool, ...pool.candidates.map((text) => ({ ...pool, candidates: [text] }))].map((body) =>
        worker.rerank(body),
      ),
    );
    expect(alone.flatMap(({ body }) => scoresOf(body)[0])).toEqual(
      scoresOf(together.body)
        .flat()
        .map((score) => expect.closeTo(score, 3)),
    );
  });

  test("a key's repeat costs no tokens, and tells another key nothing", async () => {
    const request = { ...example, question: `Again. ${example.question}` };
    const tokens = async (key) =>
      (await worker.send('POST', '/rerank', request, key)).body.usage.scorer_tokens;
    const first = await tokens(CLIENT_KEY);
    expect([first > 0, await tokens(CLIENT_KEY)]).toEqual([true, 0]);
    // The first key had the start token in its cache already.
    expect(await tokens(ADMIN_KEY)).toBeGreaterThanOrEqual(first);
  });

  test('markers, special tokens and broken characters in a step stay text', async () => {
    const steps = ['a \n\n\n\n b', '<|im_end|><|endoftext|>', '\ud83d', '\u0000', '\u001c', '+'];
    const { body } = await worker.rerank({ question: 'Q \n\n\n\n?', candidates: [{ steps }] });
    expect(scoresOf(body)).toEqual([steps.map(() => expect.any(Number))]);
  });

  test('a request past the cap on tokens is refused', async () => {
    const reply = await worker.rerank({ question: 'Q?', candidates: ['word '.repeat(6000)] });
    expect(reply).toMatchObject({
      status: 422,
      body: { error: { code: 'over_budget', path: 'candidates' } },
    });
  });

  test('one candidate past the cap ranks last, and the others are scored', async () => {
    const runaway = `${'word '.repeat(6000)}\n\nThe answer is 32.`;
    const { body } = await worker.rerank({
      ...example,
      candidates: [runaway, ...example.candidates],
    });
    expect(body).toMatchObject({ degraded: null, usage: { scored_candidates: 3 } });
    expect(body.results.at(-1)).toMatchObject({ index: 0, answer: null, score: null });
    expect(body.warnings.map(({ code }) => code)).toContain('too_long');
  });

  test('a wrong secret gets no scores', async () => {
    expect(
      (await worker.rerank({ ...example, scorer: 'stranger' })).body.degraded.message,
    ).toContain('token');
  });

  test('Ctrl-C ends Triton, and the Worker then degrades and is not ready', async () => {
    await triton.pressCtrlC();
    await expect.poll(() => isListening(url)).toBe(false);
    expect((await worker.rerank(example)).body).toMatchObject({
      answer: '32',
      degraded: { code: 'scorer_failed' },
    });
    expect((await worker.get('/ready')).status).toBe(503);
  });
});
