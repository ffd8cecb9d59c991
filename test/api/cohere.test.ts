/** Cohere's own client and the Vercel AI SDK's provider, against the built Worker. */
import { createCohere } from '@ai-sdk/cohere';
import { rerank } from 'ai';
import { CohereClient, CohereClientV2 } from 'cohere-ai';
import { afterAll, expect, test } from 'vitest';
import { says } from '../support/ranking';
import { failWith, fakeUpstream, healthyTriton } from '../support/upstream';
import { CLIENT_KEY, testWorker } from '../support/worker';

const [gpu, dead] = await Promise.all([
  fakeUpstream(healthyTriton),
  fakeUpstream(() => failWith(500, 'down')),
]);
const worker = await testWorker({
  SCORERS: { gpu: { kind: 'triton', url: gpu.url }, dead: { kind: 'triton', url: dead.url } },
});
afterAll(() => Promise.all([worker.stop(), gpu.stop(), dead.stop()]));

const connection = { token: CLIENT_KEY, environment: worker.url, maxRetries: 0 };
// The best-scored document loses the vote, and two tie.
const documents = [says(1, 0.7), says(2, 0.5), '', says(2, 0.5), says(3, 0)];
const query = 'Q?';

function expectFalling(scores: number[]) {
  expect(
    scores.every(
      (score, rank) => score >= 0 && score <= 1 && (rank === 0 || score < scores[rank - 1]),
    ),
  ).toBe(true);
}

test('v2 ranks by the vote, with scores that fall with rank', async () => {
  const { results, meta } = await new CohereClientV2(connection).rerank({
    model: 'gpu',
    query,
    documents,
  });
  expect([results.map(({ index }) => index), results[0].relevanceScore, meta.warnings]).toEqual([
    [1, 3, 0, 4, 2],
    0.5,
    [],
  ]);
  expectFalling(results.map(({ relevanceScore }) => relevanceScore));
});

test('v1 returns documents when asked, and warns of a model that is no scorer', async () => {
  const reply = await new CohereClient(connection).rerank({
    model: 'rerank-v3.5',
    query,
    documents: documents.map((text) => ({ text })),
    topN: 1,
    returnDocuments: true,
  });
  expect(reply).toMatchObject({
    results: [{ index: 1, document: { text: documents[1] } }],
    meta: { warnings: [expect.stringContaining('default')] },
  });
});

test('a degraded ranking still falls, and says so', async () => {
  const { results, meta } = await new CohereClientV2(connection).rerank({
    model: 'dead',
    query,
    documents,
  });
  expectFalling(results.map(({ relevanceScore }) => relevanceScore));
  expect(meta.warnings).toEqual([expect.stringMatching(/^scorer_failed/)]);
});

test("errors have Cohere's shape and Cohere's names", async () => {
  await expect(
    new CohereClientV2(connection).rerank({ model: 'gpu', query: ' ', documents }),
  ).rejects.toMatchObject({
    statusCode: 400,
    body: { message: expect.stringMatching(/^query: /) },
  });
  await expect(
    new CohereClientV2({ ...connection, token: 'wrong' }).rerank({
      model: 'gpu',
      query,
      documents,
    }),
  ).rejects.toMatchObject({ statusCode: 401, body: { message: expect.any(String) } });
});

test("the AI SDK's provider reranks", async () => {
  const model = createCohere({ baseURL: `${worker.url}/v2`, apiKey: CLIENT_KEY }).reranking('gpu');
  expect((await rerank({ model, query, documents, topN: 3 })).rerankedDocuments).toEqual([
    documents[1],
    documents[3],
    documents[0],
  ]);
});
