/** What the log keeps of a decision. */
import { answerKey } from '../answers';
import { StepvoteError } from '../errors';
import { significant } from '../numbers';
import { strategyOf, usageOf } from '../ranking/reply';
import type { RerankRequest } from '../ranking/request';
import type { Decision } from '../ranking/rerank';
import type { Hash } from './hash';
import type { requests, StoredText } from './schema';

/** A D1 row holds 2,000,000 bytes. */
const MAX_TEXT_BYTES = 1_990_000;

export interface Entry {
  row: typeof requests.$inferInsert;
  text?: StoredText;
}

/** Who asked, and when. */
export interface Visit {
  id: string;
  key: string;
  started: number;
}

/** The text to keep, if any. Call it before scoring: too much is refused. */
export function textToStore({
  store,
  question,
  messages,
  options,
  candidates,
}: RerankRequest): StoredText | undefined {
  if (!store) return undefined;
  const text = { question, messages, options, candidates };
  const bytes = new TextEncoder().encode(JSON.stringify(text)).length;
  if (bytes <= MAX_TEXT_BYTES) return text;
  throw new StepvoteError(
    'too_large',
    `${bytes} bytes of text is more than the ${MAX_TEXT_BYTES} that the log can keep`,
    'store',
  );
}

export async function rowOf(
  { id, key, started }: Visit,
  decision: Decision,
  hash: Hash,
): Promise<Entry['row']> {
  const { request, pool, ballots, scores, error } = decision;
  const hashAll = (keys: string[]) => Promise.all(keys.map((canonical) => hash(id, canonical)));
  const options = pool.reading?.options?.map((option) => answerKey(option, { format: 'text' }));
  return {
    id,
    created_at: started,
    key,
    domain: request.domain,
    ...strategyOf(error ? { ...decision, strategy: decision.planned } : decision),
    winner: error ? null : decision.order[0],
    error: error?.code,
    degraded: decision.degraded?.code,
    total_ms: Date.now() - started,
    scorer_ms: decision.scorerMs,
    ...usageOf(decision),
    // At six digits, the largest request's scores fit in a row.
    candidates: ballots.map((ballot, index) => ({
      ...ballot,
      step_scores: scores.candidates[index]!.scores.map((score) => significant(score, 6)),
    })),
    user: request.user ? await hash('user', request.user) : null,
    answers: await hashAll(pool.groups.map((group) => group.key)),
    options: options && (await hashAll(options)),
  };
}
