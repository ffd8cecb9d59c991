/** What the log keeps of a decision. */
import { answerKey, gradingKeys } from '../../answers';
import { StepvoteError } from '../../lib/errors';
import { diverged, type Assignment } from '../../experiments/assignment';
import { significant, sum } from '../../lib/numbers';
import { strategyOf, usageOf } from '../../ranking/reply';
import type { RerankRequest } from '../../ranking/request';
import type { Decision } from '../../ranking/rerank';
import { majorityGroup, type Ballot } from '../../ranking/vote';
import type { Hash } from './hash';
import { INCOMPLETE, type requests, type Row, type StoredText } from '../store/schema';

/** A D1 row holds 2,000,000 bytes, and a gold answer may join the text later. */
const MAX_TEXT_BYTES = 1_980_000;

/** Plain data, since it may have to wait in a queue. */
export interface Entry {
  row: typeof requests.$inferInsert;
  /** JSON, or absent when no step was scored. */
  stepScores?: string;
  /** JSON, or absent unless the caller asked for it to be kept. */
  text?: string;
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
  answer_format,
  candidates,
}: RerankRequest): string | undefined {
  if (!store) return undefined;
  const text = JSON.stringify({
    question,
    messages,
    options,
    answer_format,
    candidates,
  } satisfies StoredText);
  const bytes = new TextEncoder().encode(text).length;
  if (bytes <= MAX_TEXT_BYTES) return text;
  throw new StepvoteError(
    'too_large',
    `${bytes} bytes of text is more than the ${MAX_TEXT_BYTES} that the log can keep`,
    'store',
  );
}

export async function entryOf(
  { id, key, started }: Visit,
  decision: Decision,
  assignment: Assignment,
  hash: Hash,
): Promise<Entry> {
  const { request, pool, ballots, error } = decision;
  const total_ms = Date.now() - started;
  const hashAll = (keys: string[]) => Promise.all(keys.map((canonical) => hash(id, canonical)));
  const options = pool.reading?.options?.map(optionKey);
  // At six digits, the largest request's scores fit in a row.
  const steps = decision.scores.candidates.map(({ scores }) =>
    scores.map((score) => significant(score, 6)),
  );
  const scored_steps = sum(steps.map(({ length }) => length));
  const winner = error ? null : decision.order[0]!;
  return {
    row: {
      id,
      created_at: started,
      key,
      domain: request.domain,
      user: request.user ? await hashUser(hash, request.user) : null,
      ...strategyOf(error ? { ...decision, strategy: decision.planned } : decision),
      experiment: assignment.experiment,
      arm: assignment.arm,
      left_out: assignment.leftOut,
      diverged: diverged(assignment, decision),
      winner,
      overruled: winner !== null && ballots[winner]!.group !== majorityGroup(ballots),
      error: error?.code,
      degraded: decision.degraded?.code,
      total_ms,
      scorer_ms: decision.scorerMs,
      ...usageOf(decision),
      scored_steps,
      candidate_groups: ballots.map(({ group, complete }) => (complete ? group : INCOMPLETE)),
      candidate_scores: ballots.map(({ score }) => score),
      answers: await Promise.all(
        pool.groups.map(({ answer }) => hashAll(gradingKeys(answer, pool.reading!))),
      ),
      options: options && (await hashAll(options)),
    },
    stepScores: scored_steps > 0 ? JSON.stringify(steps) : undefined,
  };
}

export function ballotsIn(row: Pick<Row, 'candidate_groups' | 'candidate_scores'>): Ballot[] {
  return row.candidate_groups.map((group, index) => ({
    group: group === INCOMPLETE ? null : group,
    complete: group !== INCOMPLETE,
    score: row.candidate_scores[index]!,
  }));
}

export function optionKey(option: string): string {
  return answerKey(option, { format: 'text' });
}

export function hashUser(hash: Hash, user: string): Promise<string> {
  return hash('user', user);
}
