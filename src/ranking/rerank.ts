import { Usage } from '../upstream/calls';
import { decide, type Decision } from './decide';
import type { Plan } from './plan';
import type { Pool } from './pool';
import { scorePool, type ScoreContext } from './score';

/**
 * Scores a pool and decides.
 *
 * @example
 * const pool = readPool(request);
 * const plan = planRanking({ asked: request, scorers, supplied: pool.supplied });
 * const reply = toReply(id, await rerank(pool, plan));
 */
export async function rerank(
  pool: Pool,
  plan: Plan,
  context: ScoreContext = { usage: new Usage() },
): Promise<Decision> {
  return decide(await scorePool(pool, plan, context), plan, context.usage);
}
