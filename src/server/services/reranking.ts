/** What every route that ranks has in common: the experiment before, and the log after. */
import { servicesOf } from '.';
import { assign, type Assignment } from '../../experiments/assignment';
import { toReply, type RerankReply } from '../../ranking/reply';
import type { RerankRequest } from '../../ranking/request';
import { rerank, type Decision } from '../../ranking/rerank';
import { reportFault } from '../../lib/report';
import { forCaller, type Scorer } from '../../scorers/scorer';
import { entryOf, textToStore, type Entry } from './log-entry';
import type { Context } from '../routes/route';

export async function decide(c: Context, request: RerankRequest): Promise<RerankReply> {
  const text = textToStore(request);
  // Its own scores leave an arm no say in the scorer, or in how much is scored.
  const supplied = request.candidates.some(
    (given) => typeof given !== 'string' && (given.score ?? given.step_scores) != null,
  );
  const assignment = await enrol(
    c,
    supplied ? { ...request, scorer: 'supplied', scoring: 'full' } : request,
  );
  const scorers = scorersFor(c);
  const deciding = rerank(request, { scorers, defaults: assignment.defaults }, c.req.raw.signal);
  logWhenDone(
    c,
    assignment,
    deciding.then((decision) => ({ decision, text })),
  );
  return replyTo(c, await deciding, assignment);
}

export function scorersFor(c: Context): Scorer[] {
  return servicesOf(c.env).scorers.map((scorer) => forCaller(scorer, c.var.visit.key));
}

export async function enrol(c: Context, asked: Parameters<typeof assign>[1]): Promise<Assignment> {
  const experimentCache = await servicesOf(c.env).experimentCache.get((work) => {
    c.executionCtx.waitUntil(work);
  });
  return assign(experimentCache, asked, asked.user ?? c.var.visit.id);
}

/** Call it before waiting for the decision, so that a request whose caller leaves is still logged. */
export function logWhenDone(
  c: Context,
  assignment: Assignment,
  deciding: Promise<{ decision: Decision; text?: string; more?: Partial<Entry['row']> }>,
): void {
  const { writer, hash } = servicesOf(c.env);
  const { visit } = c.var;
  const logging = deciding.then(
    async ({ decision, text, more }) => {
      const { row, stepScores } = await entryOf(visit, decision, assignment, hash);
      await writer.add({ row: { ...row, ...more }, stepScores, text });
    },
    // An invalid request has no row.
    () => undefined,
  );
  c.executionCtx.waitUntil(
    logging.catch((error: unknown) => {
      reportFault('log_entry_lost', visit.id, error);
    }),
  );
}

export function replyTo(
  c: Context,
  decision: Decision,
  { experiment, arm, warning }: Assignment,
): RerankReply {
  const { planned, degraded, scorerMs } = decision;
  Object.assign(c.var.note, {
    scorer: planned.scorer?.name,
    scorer_ms: scorerMs,
    degraded: degraded?.code,
  });
  if (decision.error) throw decision.error;
  const reply = toReply(c.var.visit.id, decision);
  return {
    ...reply,
    experiment: experiment && arm ? { name: experiment, arm } : null,
    warnings: warning ? [...reply.warnings, warning] : reply.warnings,
  };
}
