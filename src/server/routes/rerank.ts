import { RerankReply } from '../../ranking/reply';
import { RerankRequest } from '../../ranking/request';
import { readBody } from '../middleware/body';
import { decide } from '../services/reranking';
import type { Route } from './route';

export const postRerank: Route = {
  method: 'post',
  path: '/rerank',
  key: 'client',
  operationId: 'rerank',
  summary: 'Score each step of each candidate, group equal answers and choose one',
  body: RerankRequest,
  reply: RerankReply,
  handle: async (c) => c.json(await decide(c, await readBody(c, RerankRequest))),
};
