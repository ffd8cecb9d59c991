/** The log. After a change here, `npm run migrations` writes the migration. */
import { sql } from 'drizzle-orm';
import { index, integer, primaryKey, real, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Comparison } from '../../answers';
import type { Experiment } from '../../experiments/definition';
import type { Assessment } from '../../fitting/assess';
import type { ErrorCode } from '../../lib/errors';
import type { Fit } from '../../ranking/fit';
import type { PromptFields } from '../../ranking/pool';
import type { RerankReply } from '../../ranking/reply';
import type { RerankRequest } from '../../ranking/request';

const json = <T>() => text({ mode: 'json' }).$type<T>();
const flag = () => integer({ mode: 'boolean' });
const count = () => integer().notNull();

/** How a request's answers were read. A field that is absent is false. */
export interface AnswerRules extends Comparison {
  /** Rises whenever an answer's key changes, since the hashes of earlier keys may then match nothing. */
  keys: number;
  /** Whether a candidate with no answer competed on its own score. */
  standAlone?: boolean;
  /** The candidates that called a tool, and those among them that could not be served for writing it as text. */
  calling?: number[];
  unparsed?: number[];
  /** Each set of candidates that are copies of one long text. */
  copies?: number[][];
}

/** One row for each valid request. It holds none of the caller's text. Times are ms since 1970. */
export const requests = sqliteTable(
  'requests',
  {
    /** A UUIDv7, so ids sort by time. */
    id: text().primaryKey(),
    created_at: integer().notNull(),
    /** The name of the API key. */
    key: text().notNull(),
    domain: text(),
    /** A keyed hash. */
    user: text(),
    /** The same of a chat request's `safety_identifier`, where it has another `user` as well. */
    other_user: text(),
    /** A short keyed hash of the conversation, by which a fit counts a repeated question once. */
    question_hash: text(),

    scorer: text(),
    /** Null for supplied scores, where our back end was not called, and in rows of earlier releases. */
    scorer_version: text(),
    reducer: text(),
    aggregator: text(),
    b: real(),
    scoring: text(),
    answer_format: text().$type<RerankReply['strategy']['answer_format']>().notNull(),

    /** Null unless stepvote generated the candidates. */
    generator: text(),
    search: text(),
    generator_tokens: integer(),

    experiment: text(),
    arm: text(),
    left_out: text({ enum: ['overridden', 'unavailable'] }),
    /** Whether the arms would have served different candidates. */
    diverged: flag(),

    /** Null when the caller got an error. */
    winner: integer(),
    /** Whether another answer had more votes than the one served. Release 0.1.0 counted a lost tie too. */
    overruled: flag().notNull(),
    decided_by: text().$type<RerankReply['decided_by']>(),
    /** The chance that the served answer was right, and the id of the fit that said so. */
    confidence: real(),
    fit: text(),
    error: text().$type<ErrorCode>(),
    degraded: text(),
    /** The scorer that was meant to run, when its failure degraded the request. */
    failed_scorer: text(),

    total_ms: count(),
    scorer_ms: count(),
    scored_candidates: count(),
    scorer_calls: count(),
    scorer_tokens: count(),
    scored_steps: count(),

    /** For each candidate: its group, null without an answer, or -1 when it is incomplete. */
    candidate_groups: json<(number | null)[]>().notNull(),
    candidate_scores: json<(number | null)[]>().notNull(),
    /** Null unless a candidate named its model. */
    candidate_models: json<(string | null)[]>(),
    /** For each group: keyed hashes of its answer's grading keys, salted with the id. */
    answers: json<string[][]>().notNull(),
    /** The same for the text of each option. */
    options: json<string[]>(),
    /** Null in a row of release 0.1.0, whose keys were made by other rules. */
    answer_rules: json<AnswerRules>(),
    /** Of the `LOG_SECRET` that its hashes were made with. Null in a row of release 0.1.0. */
    fingerprint: text(),

    /** The groups that the gold answer matches. */
    gold_groups: json<number[]>(),
    correct: flag(),
    majority_correct: flag(),
    gold_at: integer(),
    reward: real(),
    reward_at: integer(),
    /** Kept so that older feedback, still in the queue, does not bring it back. */
    gold_withdrawn_at: integer(),
    reward_withdrawn_at: integer(),
  },
  (row) => [
    index('requests_by_user')
      .on(row.user)
      .where(sql`user is not null`),
    index('requests_by_other_user')
      .on(row.other_user)
      .where(sql`other_user is not null`),
    // With all that decides whether replay or a fit can use a request, so that they need not read its row.
    index('requests_labelled')
      .on(
        row.id,
        row.scorer,
        row.domain,
        row.scoring,
        row.search,
        row.answer_format,
        row.error,
        row.degraded,
        row.scored_steps,
        row.gold_at,
        row.reward_at,
      )
      .where(sql.raw(LABELLED)),
  ],
);

export const LABELLED = 'gold_at is not null or reward_at is not null';

export type Row = typeof requests.$inferSelect;

/** Apart from `requests`, so that a full log can give these up and keep its outcomes. */
export const stepScores = sqliteTable('step_scores', {
  id: text().primaryKey(),
  scores: json<number[][]>().notNull(),
});

export type StoredText = PromptFields & Pick<RerankRequest, 'candidates'>;

/** What callers asked us to keep with `store: true`, as they sent it, less images, audio and files. */
export const texts = sqliteTable('texts', {
  id: text().primaryKey(),
  bytes: count(),
  gold: text(),
  body: json<StoredText>().notNull(),
  /** The start of the question, and of the served answer. Null in a row of release 0.1.0. */
  question: text(),
  answer: text(),
});

/** Pieces of log entries that were too large for one queue message, until all have arrived. */
export const parts = sqliteTable(
  'parts',
  { id: text().notNull(), part: integer().notNull(), text: text().notNull() },
  (row) => [primaryKey({ columns: [row.id, row.part] })],
);

/** Each `LOG_SECRET` that rows have been written under, and the last day on which one was. */
export const fingerprints = sqliteTable('fingerprints', {
  fingerprint: text().primaryKey(),
  /** In days since 1970. */
  last_day: integer().notNull(),
});

/** What was erased and when, so that it stays out if it was still being scored, or in the queue. */
export const erasures = sqliteTable(
  'erasures',
  {
    /** A user's keyed hash, alone or with a space and a key's name, or the id of one of their requests. */
    subject: text().primaryKey(),
    at: integer().notNull(),
  },
  (row) => [index('erasures_by_time').on(row.at)],
);

export const experiments = sqliteTable('experiments', {
  name: text().primaryKey(),
  status: text().$type<Experiment['status']>().notNull(),
  domain: text(),
  arms: json<Experiment['arms']>().notNull(),
  metric: text().$type<Experiment['metric']>().notNull(),
  traffic: real().notNull().default(1),
  base: json<Experiment['base']>(),
  /** The column's own default is what releases ran that did not write it. */
  default_aggregator: text().$type<Experiment['default_aggregator']>().notNull().default('wmv'),
  winner: text(),
  created_at: integer().notNull(),
  started_at: integer(),
  ended_at: integer(),
  /** One more than any experiment's was, when this one last changed. */
  revision: count(),
});

/** At most one for each scorer and domain. */
export const fits = sqliteTable('fits', {
  id: text().primaryKey(),
  scorer: text().notNull(),
  scorer_version: text(),
  /** Set from the erasure of a user whom it may have learnt from, until it is made again. */
  withheld: flag().notNull().default(false),
  domain: text(),
  reducer: text().$type<Fit['reducer']>().notNull(),
  created_at: integer().notNull(),
  predictors: json<Fit['predictors']>().notNull(),
  assessment: json<Assessment>().notNull(),
});

export type StoredFit = typeof fits.$inferSelect;

/** The bounds of the latency histogram. */
export const LATENCY_MS = [
  1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000, 1500, 2000, 3000, 5000,
  7000, 10000, 15000, 20000, 30000, 60000, 300000,
] as const;

type Within = `within_${(typeof LATENCY_MS)[number]}ms`;

/** Sums over `requests`, by the hour and by the day. An absent dimension is ''. */
export const traffic = sqliteTable(
  'traffic',
  {
    grain: text({ enum: ['hour', 'day'] }).notNull(),
    period: integer().notNull(),
    domain: text().notNull(),
    scorer: text().notNull(),
    aggregator: text().notNull(),
    experiment: text().notNull(),
    arm: text().notNull(),
    key: text().notNull(),
    generator: text().notNull().default(''),

    requests: count(),
    failed: count(),
    degraded: count(),
    left_overridden: count(),
    left_unavailable: count(),
    diverged: count(),
    scorer_tokens: count(),
    generator_tokens: count().default(0),
    total_ms: count(),
    overruled: count(),
    overruled_graded: count(),
    overruled_rightly: count(),
    overruled_wrongly: count(),
    graded: count(),
    correct: count(),
    rewarded: count(),
    reward_sum: real().notNull(),
    outcomes: count(),
    outcome_sum: real().notNull(),
    ...(Object.fromEntries(LATENCY_MS.map((ms) => [`within_${ms}ms`, count()])) as Record<
      Within,
      ReturnType<typeof count>
    >),
  },
  (row) => [
    primaryKey({
      columns: [
        row.grain,
        row.period,
        row.domain,
        row.scorer,
        row.aggregator,
        row.experiment,
        row.arm,
        row.key,
        row.generator,
      ],
    }),
  ],
);

/** Requests that got an error and no row, by the hour. The key is '' when they had no valid one. */
export const refusals = sqliteTable(
  'refusals',
  {
    period: integer().notNull(),
    key: text().notNull(),
    route: text().notNull(),
    code: text().notNull(),
    requests: count(),
  },
  (row) => [primaryKey({ columns: [row.period, row.key, row.route, row.code] })],
);

const scope = () => text({ enum: ['all', 'diverged'] }).notNull();

/** Sums over each unit's requests in an experiment. A unit is a user, else a request. */
export const units = sqliteTable(
  'units',
  {
    experiment: text().notNull(),
    unit: text().notNull(),
    scope: scope(),
    arm: text().notNull(),
    requests: count().default(1),
    graded: count(),
    correct: count(),
    rewarded: count(),
    reward_sum: real().notNull(),
    outcomes: count(),
    outcome_sum: real().notNull(),
  },
  (row) => [primaryKey({ columns: [row.experiment, row.unit, row.scope] })],
);

/** Each metric's columns in `units`: how many requests have feedback for it, and what that adds up to. */
export const METRIC_COLUMNS = {
  accuracy: ['graded', 'correct'],
  reward: ['rewarded', 'reward_sum'],
  outcome: ['outcomes', 'outcome_sum'],
} as const;

/** Over all of a unit's requests: the share with feedback, and the mean with none counting as 0. */
type OverRequests = `${keyof typeof METRIC_COLUMNS}_${'rate' | 'per_request'}_${'sum' | 'squares'}`;

const total = () => real().notNull().default(0);

const overRequests = Object.fromEntries(
  Object.keys(METRIC_COLUMNS).flatMap((metric) =>
    ['rate_sum', 'rate_squares', 'per_request_sum', 'per_request_squares'].map((part) => [
      `${metric}_${part}`,
      total(),
    ]),
  ),
) as Record<OverRequests, ReturnType<typeof total>>;

/** Sums over each arm's units, of each unit's own mean. */
export const armTotals = sqliteTable(
  'arm_totals',
  {
    experiment: text().notNull(),
    arm: text().notNull(),
    scope: scope(),
    units: count(),
    accuracy_n: count(),
    accuracy_sum: real().notNull(),
    accuracy_squares: real().notNull(),
    reward_n: count(),
    reward_sum: real().notNull(),
    reward_squares: real().notNull(),
    outcome_n: count(),
    outcome_sum: real().notNull(),
    outcome_squares: real().notNull(),
    /** The units behind the columns below, which lack any that were deleted before those existed. */
    counted: count().default(0),
    ...overRequests,
  },
  (row) => [primaryKey({ columns: [row.experiment, row.arm, row.scope] })],
);
