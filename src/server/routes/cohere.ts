/** Cohere's rerank API as a thin adapter: the query is the question, and each document a candidate. */
import { createRoute } from '@hono/zod-openapi';
import * as z from 'zod';
import type { ErrorShape } from '../../lib/errors';
import { APART_FROM_TRAFFIC, EXAMPLE_RERANK } from '../../lib/examples';
import { listOf } from '../../lib/validation';
import type { RerankReply } from '../../ranking/reply';
import { MAX_CANDIDATES, RerankRequest } from '../../ranking/request';
import { CLIENT_KEY, jsonBody, replies, route } from '../middleware/route';
import { servicesOf } from '../services';
import { rerankAndLog } from '../services/reranking';

/** Fields that only tune Cohere's own models are passed over, as clients send them unasked. */
const CohereRequest = z
  .object({
    model: z.string().nullish().describe('A scorer. Any other name means the default one.'),
    query: z.string(),
    documents: listOf(
      z.union(
        [z.string(), z.looseObject({ text: z.string() })],
        'expected a string, or an object with text',
      ),
      MAX_CANDIDATES,
    ),
    top_n: RerankRequest.shape.top_n,
    return_documents: z.boolean().nullish(),
    rank_fields: z.array(z.literal('text', 'only text can be ranked')).nullish(),
    domain: RerankRequest.shape.domain,
    experiments: RerankRequest.shape.experiments,
  })
  .meta({
    id: 'CohereRequest',
    example: {
      query: EXAMPLE_RERANK.question,
      documents: EXAMPLE_RERANK.candidates,
      ...APART_FROM_TRAFFIC,
    },
  });

const CohereReply = z
  .object({
    id: z.string(),
    results: z.array(
      z.object({
        index: z.int(),
        relevance_score: z.number().min(0).max(1).describe('Falls with rank.'),
        document: z.looseObject({ text: z.string() }).optional(),
      }),
    ),
    meta: z.object({
      api_version: z.object({ version: z.string() }),
      warnings: z.array(z.string()),
      confidence: z.number().nullable(),
    }),
  })
  .meta({ id: 'CohereReply' });

const COHERE_ERRORS: ErrorShape = {
  schema: z.object({ id: z.string(), message: z.string() }).meta({ id: 'CohereError' }),
  of: ({ message }, id) => ({
    id,
    message: message.replace(/^question:/, 'query:').replace(/^candidates/, 'documents'),
  }),
};

export const cohereRoutes = ['1', '2'].map((version) =>
  route(
    createRoute({
      method: 'post',
      path: `/v${version}/rerank`,
      operationId: `cohereRerankV${version}`,
      summary: `Rerank, in the shape of Cohere's API version ${version}`,
      security: CLIENT_KEY,
      request: { body: jsonBody(CohereRequest) },
      responses: replies(CohereReply, COHERE_ERRORS),
    }),
    async (c) => {
      const { model, query, documents, top_n, return_documents, domain, experiments } =
        c.req.valid('json');
      const services = servicesOf(c.env);
      const scorer = services.scorers.find(({ name }) => name === model)?.name;
      const objects = documents.map((document) =>
        typeof document === 'string' ? { text: document } : document,
      );
      const reply = await rerankAndLog(services, c.var.requestContext, {
        question: query,
        candidates: objects.map(({ text }) => text),
        scorer,
        top_n,
        domain,
        experiments,
      });
      const scores = relevanceOf(reply);
      const warnings = [
        ...(model && !scorer ? ['The model names no scorer, so the default one was used.'] : []),
        ...[reply.degraded ?? [], reply.warnings]
          .flat()
          .map(({ code, message }) => `${code}: ${message}`),
      ];
      return c.json(
        {
          id: reply.id,
          results: reply.results.map(({ index }, rank) => ({
            index,
            relevance_score: scores[rank]!,
            document: return_documents ? objects[index] : undefined,
          })),
          meta: { api_version: { version }, warnings, confidence: reply.confidence },
        },
        200,
      );
    },
  ),
);

/**
 * Clients sort by this, so it has to fall with rank, and a vote can put a low score above a high
 * one. Each result gets its own score, held just under the result's before it.
 */
function relevanceOf({ results }: RerankReply): number[] {
  const gap = 1e-6;
  let ceiling = 1;
  return results.map(({ score }, rank) => {
    const floor = (results.length - rank) * gap;
    const relevance = Math.max(floor, Math.min(ceiling, score ?? 0));
    ceiling = relevance - gap;
    return Number(relevance.toFixed(7));
  });
}
