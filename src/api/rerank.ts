import { configOf } from '../config';
import { RerankReply, toReply } from '../ranking/reply';
import { RerankRequest } from '../ranking/request';
import { rerank, type Decision } from '../ranking/rerank';
import { reportFault } from '../report';
import { rowOf, textToStore } from '../store/entry';
import { writeEntry } from '../store/log';
import { readBody } from './body';
import type { Context, Route } from './route';

export const postRerank: Route = {
  method: 'post',
  path: '/rerank',
  key: 'client',
  operationId: 'rerank',
  summary: 'Score each step of each candidate, group equal answers and choose one',
  body: RerankRequest,
  reply: RerankReply,

  async handle(c) {
    const decision = await decide(c, await readBody(c, RerankRequest));
    return c.json(toReply(c.var.visit.id, decision));
  },
};

async function decide(c: Context, request: RerankRequest): Promise<Decision> {
  const { scorers, db, hash } = configOf(c.env);
  const { visit } = c.var;
  const text = textToStore(request);
  const deciding = rerank(request, scorers, c.req.raw.signal);

  const log = async (decision: Decision) => {
    try {
      await writeEntry(db, { row: await rowOf(visit, decision, hash), text });
    } catch (error) {
      reportFault('log_write_failed', visit.id, error);
    }
  };
  // Registered before the wait, so that a request whose caller leaves is still logged.
  c.executionCtx.waitUntil(deciding.then(log, () => undefined));

  const decision = await deciding;
  c.header('Server-Timing', `scorer;dur=${decision.scorerMs}`);
  if (decision.error) throw decision.error;
  return decision;
}
