import { createRoute } from '@hono/zod-openapi';
import { RerankReply } from '../../ranking/reply';
import { RerankRequest } from '../../ranking/request';
import { CLIENT_KEY, jsonBody, replies, route } from '../middleware/route';
import { servicesOf } from '../services';
import { rerankAndLog } from '../services/reranking';

export const postRerank = route(
  createRoute({
    method: 'post',
    path: '/rerank',
    operationId: 'rerank',
    summary: 'Score each step of each candidate, group equal answers and choose one',
    security: CLIENT_KEY,
    request: { body: jsonBody(RerankRequest) },
    responses: replies(RerankReply),
  }),
  async (c) =>
    c.json(await rerankAndLog(servicesOf(c.env), c.var.requestContext, c.req.valid('json')), 200),
);
