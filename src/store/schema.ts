/** The log. After a change here, `npm run migrations` writes the migration. */
import { integer, real, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { ErrorCode } from '../errors';
import type { RerankRequest } from '../ranking/request';
import type { Ballot } from '../ranking/vote';

const json = <T>() => text({ mode: 'json' }).$type<T>();

/** One row for each valid request. It holds none of the caller's text. */
export const requests = sqliteTable('requests', {
  /** A UUIDv7, so ids sort by time. */
  id: text().primaryKey(),
  /** Milliseconds since 1970. */
  created_at: integer().notNull(),
  /** The name of the API key. */
  key: text().notNull(),
  domain: text(),
  /** A keyed hash. */
  user: text(),

  scorer: text(),
  reducer: text(),
  aggregator: text(),
  b: real(),
  scoring: text(),
  answer_format: text().notNull(),

  /** Null when the caller got an error. */
  winner: integer(),
  error: text().$type<ErrorCode>(),
  degraded: text(),

  total_ms: integer().notNull(),
  scorer_ms: integer().notNull(),
  scored_candidates: integer().notNull(),
  scorer_calls: integer().notNull(),
  scorer_tokens: integer().notNull(),

  candidates: json<(Ballot & { step_scores: number[] })[]>().notNull(),
  /** For each group, a keyed hash of its answer's canonical key, salted with the id. */
  answers: json<string[]>().notNull(),
  /** The same for each option of a multiple-choice question. */
  options: json<string[]>(),
});

export type StoredText = Pick<RerankRequest, 'question' | 'messages' | 'options' | 'candidates'>;

/** What callers asked us to keep with `store: true`, as they sent it. */
export const texts = sqliteTable('texts', {
  id: text().primaryKey(),
  body: json<StoredText>().notNull(),
});
