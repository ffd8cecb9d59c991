/** A request's way through the stages, with its experiment before and the log after. */
import type { Services } from '.';
import type { ArmStrategy } from '../../experiments/arms';
import { assign, type Assignment, type Enrolment } from '../../experiments/assignment';
import { reportFault } from '../../lib/report';
import type { Decision } from '../../ranking/decide';
import type { Origin } from '../../ranking/fit';
import { planRanking, runsAsPlanned, type PlanInput } from '../../ranking/plan';
import { readPool } from '../../ranking/pool';
import { toReply, type RerankReply } from '../../ranking/reply';
import type { RerankRequest } from '../../ranking/request';
import { rerank } from '../../ranking/rerank';
import { Usage } from '../../upstream/calls';
import type { Entry } from '../store/entry';
import type { RequestContext } from './context';
import { entryOf, type Loggable } from './log-entry';
import { textToStore } from './stored-text';

export async function rerankAndLog(
  services: Services,
  context: RequestContext,
  request: RerankRequest,
): Promise<RerankReply> {
  const pool = readPool(request);
  const { supplied } = pool;
  const text = request.store ? textToStore(request, pool) : undefined;

  const origin = { key: context.key, generator: null };
  const { assignment, fits } = await enrol(
    services,
    context,
    { ...request, supplied },
    () => origin,
  );
  const { inherited } = assignment;
  const plan = planRanking({
    asked: request,
    inherited,
    scorers: services.scorers,
    supplied,
    fits,
    origin,
  });

  const { key: caller, signal, trace } = context;
  const user = request.user ?? undefined;
  const deciding = rerank(pool, plan, { usage: new Usage(), caller, user, signal, trace });
  logWhenDone(
    services,
    context,
    deciding.then((decision) => ({ request, assignment, decision, text })),
  );
  return replyTo(context, await deciding, assignment, request.top_n);
}

/** The request's place in any experiment, and the fits in force. */
export async function enrol(
  { controls, scorers }: Services,
  { id, waitUntil }: RequestContext,
  request: Enrolment,
  originUnder: (inherited: ArmStrategy) => Origin,
  canAlsoRun: (inherited: ArmStrategy, fits: PlanInput['fits']) => boolean = () => true,
): Promise<{ assignment: Assignment; fits: PlanInput['fits'] }> {
  const { value, current } = await controls.get(waitUntil);
  const { experiments = [], fits = null } = value ?? {};
  const assignment = await assign(
    { experiments, current },
    request,
    request.user ?? id,
    (inherited) =>
      runsAsPlanned({
        asked: request,
        inherited,
        scorers,
        fits,
        supplied: request.supplied,
        origin: originUnder(inherited),
      }) && canAlsoRun(inherited, fits),
  );
  return { assignment, fits };
}

/** Call it before waiting for the decision, so that a request whose caller leaves is still logged. */
export function logWhenDone(
  { admission, writer, hash }: Services,
  context: RequestContext,
  deciding: Promise<Loggable>,
): void {
  context.logged = true;
  // A streamed reply returns from its route long before it is decided.
  context.share?.keepFor(deciding);
  context.waitUntil(
    deciding
      .then((loggable) => entryOf(context, loggable, hash))
      .then((entry) => admission.counting(context.key, bulkOf(entry), writer.add(entry)))
      .catch((error: unknown) => {
        reportFault('log_entry_lost', context.id, error);
      }),
  );
}

/** The reply, unless the decision owes the caller an error, which is thrown. */
export function replyTo(
  { id, note }: RequestContext,
  decision: Decision,
  { experiment, arm, warning }: Assignment,
  topN?: number | null,
): RerankReply {
  const { plan, degraded, usage } = decision;
  Object.assign(note, { scorer: plan.scorer?.name, scorer_ms: usage.ms, degraded: degraded?.code });
  if (decision.error) throw decision.error;
  const reply = toReply(id, decision, topN);
  return {
    ...reply,
    experiment: experiment && arm ? { name: experiment, arm } : null,
    warnings: warning ? [...reply.warnings, warning] : reply.warnings,
  };
}

/** The entries of large requests must not pile up while D1 is slow. Their text is held only once. */
function bulkOf({ text = '', stepScores = '' }: Entry): number {
  return (text.length + stepScores.length) / 2;
}
