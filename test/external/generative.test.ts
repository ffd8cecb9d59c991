/** A model this small judges poorly, so these check the exchange and not the verdicts. */
import { afterAll, describe, expect, inject, test } from 'vitest';
import { fakeUpstream } from '../support/upstream';
import { testWorker } from '../support/worker';

const request = {
  question: 'What is 3 * 12 - 6?',
  candidates: ['3 * 12 = 36.\n\nThe answer is 30.', '3 * 12 = 36.\n\nThe answer is 42.'],
};

describe.each(Object.entries<string>(inject('chatServers')))('through %s', async (_, url) => {
  // The same server, but never asked for log-probabilities.
  const plain = await fakeUpstream(({ path, body }) =>
    fetch(url + path, {
      method: 'POST',
      body: JSON.stringify({ ...body, logprobs: undefined, top_logprobs: undefined }),
    }),
  );
  // Three samples are more than llama.cpp's two slots, so it refuses n. Ollama ignores it.
  const common = {
    kind: 'generative',
    model: 'smol',
    samples: 3,
    max_tokens: 24,
    timeout_ms: 280_000,
  };
  const worker = await testWorker({
    SCORERS: {
      logprobs: { ...common, url },
      plain: { ...common, url: plain.url },
      once: { ...common, url, samples: 1 },
    },
  });
  afterAll(() => Promise.all([worker.stop(), plain.stop()]));

  async function stepScores(scorer) {
    const { body } = await worker.rerank({ ...request, scorer });
    expect(body).toMatchObject({
      degraded: null,
      warnings: expect.not.arrayContaining([expect.objectContaining({ code: 'windowed' })]),
    });
    expect(body.usage.scorer_tokens).toBeGreaterThan(1000);
    const [first, second] = body.results.map(({ steps }) => steps);
    expect(first[0]).toEqual(second[0]);
    expect(first[1].analysis).toEqual(expect.any(String));
    return [first[0], first[1], second[1]].map(({ score }) => score);
  }
  const isShareOfThree = (score) => Math.abs(score * 6 - Math.round(score * 6)) < 1e-5;

  test('the scorer is ready', async () => {
    expect((await worker.get('/ready')).status).toBe(200);
  });

  test('steps are scored from log-probabilities', async () => {
    expect((await stepScores('logprobs')).every(isShareOfThree)).toBe(false);
  }, 300_000);

  test('steps are scored from verdicts where there are none', async () => {
    expect((await stepScores('plain')).every(isShareOfThree)).toBe(true);
  }, 300_000);

  test("a step past the server's context is scored in windows, not cut", async () => {
    const { body } = await worker.rerank({
      question: 'Q?',
      scorer: 'once',
      candidates: [{ steps: ['a cat sat on it, '.repeat(750)] }],
    });
    expect([body.degraded, body.warnings.map(({ code }) => code)]).toEqual([
      null,
      expect.arrayContaining(['windowed']),
    ]);
  }, 300_000);
});
