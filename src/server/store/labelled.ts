/** Bounded reads of the requests that have feedback, for replay and for fits. */
import { asc, eq, sql } from 'drizzle-orm';
import type { Database } from './log';
import { LABELLED, requests, stepScores } from './schema';

/** How far back a sample looks for requests that pass its filters, and how much it loads. */
const MOST = { scan: 50_000, steps: 400_000, candidates: 50_000 };

export interface Filters {
  scorer?: string | null;
  domain?: string | null;
}

/** Why a request cannot be used, as SQL over the columns of the index `requests_labelled`. */
const UNUSABLE = {
  failed: 'error is not null',
  degraded: 'degraded is not null',
  /** Served by `first`. */
  unscored: 'scorer is null',
  /** Such a request is wrong for any gold answer. */
  open_ended: "answer_format = 'none' and gold_at is not null",
};

const PURPOSES = {
  // Lazy requests that happen to be complete are close votes, and so a biased sample.
  replay: { labelled: 'gold_at is not null', unusable: { ...UNUSABLE, lazy: "scoring = 'lazy'" } },
  fit: {
    labelled: 'true',
    unusable: {
      ...UNUSABLE,
      open_ended: `${UNUSABLE.open_ended} and reward_at is null`,
      // Its chains were chosen by their scores, which then mean something else.
      step_search: "search != 'sample'",
    },
  },
};

export type LabelledRow = Awaited<ReturnType<typeof readLabelled>>['rows'][number];

/** The newest usable requests, oldest first, and how many others were left out for each reason. */
export async function readLabelled(
  db: Database,
  purpose: keyof typeof PURPOSES,
  filters: Filters,
  limit: number,
) {
  const { newest, counts } = await scan(db.$client, purpose, filters, limit);
  let [steps, candidates] = [0, 0];
  const ids = newest
    .filter(
      (one) =>
        (steps += one.steps) <= MOST.steps && (candidates += one.candidates) <= MOST.candidates,
    )
    .map(({ id }) => id);

  const found = await db
    .select({ ...COLUMNS, steps: stepScores.scores })
    .from(requests)
    .leftJoin(stepScores, eq(stepScores.id, requests.id))
    .where(sql`${requests.id} in (select value from json_each(${JSON.stringify(ids)}))`)
    .orderBy(asc(requests.id));
  const rows = found.filter((row) => row.steps !== null || row.scored_steps === 0);

  const { usable = 0, ...unusable } = counts;
  const reasons = {
    ...unusable,
    scores_expired: found.length - rows.length,
    over_limit: usable - ids.length,
  };
  return {
    rows,
    leftOut: Object.fromEntries(Object.entries(reasons).filter(([, count]) => count > 0)),
  };
}

/** The scorer with the most requests that a fit could use. */
export async function busiestScorer(
  { $client: d1 }: Database,
  { domain }: Filters,
): Promise<string | null> {
  return d1
    .prepare(
      `select scorer from (${sample('fit')}) where state = 'usable' group by scorer order by count(*) desc limit 1`,
    )
    .bind(null, domain ?? null)
    .first<string>('scorer');
}

const COLUMNS = {
  scorer: requests.scorer,
  domain: requests.domain,
  aggregator: requests.aggregator,
  reducer: requests.reducer,
  scoring: requests.scoring,
  answer_format: requests.answer_format,
  answer_rules: requests.answer_rules,
  search: requests.search,
  arm: requests.arm,
  winner: requests.winner,
  scored_steps: requests.scored_steps,
  candidate_groups: requests.candidate_groups,
  candidate_scores: requests.candidate_scores,
  candidate_models: requests.candidate_models,
  gold_groups: requests.gold_groups,
  reward: requests.reward,
};

/** Each request that passes the filters `?1` and `?2`, with why it cannot be used, or `usable`. */
function sample(purpose: keyof typeof PURPOSES): string {
  const { labelled, unusable } = PURPOSES[purpose];
  const cases = Object.entries(unusable).map(([reason, test]) => `when ${test} then '${reason}'`);
  return `select * from (
      select id, scorer, domain, scored_steps, case ${cases.join(' ')} else 'usable' end as state
      from requests indexed by requests_labelled where (${LABELLED}) and ${labelled} order by id desc limit ${MOST.scan})
    where (?1 is null or scorer = ?1) and (?2 is null or domain = ?2)`;
}

async function scan(
  d1: D1Database,
  purpose: keyof typeof PURPOSES,
  { scorer, domain }: Filters,
  limit: number,
) {
  const query = (text: string) => d1.prepare(text).bind(scorer ?? null, domain ?? null);
  const [newest, counts] = await d1.batch([
    query(`select id, scored_steps as steps,
        (select json_array_length(candidate_groups) from requests where id = chosen.id) as candidates
      from (select * from (${sample(purpose)}) where state = 'usable' order by id desc limit ${limit}) as chosen`),
    query(`select state, count(*) as count from (${sample(purpose)}) group by state`),
  ]);
  const states = counts!.results as { state: string; count: number }[];
  return {
    newest: newest!.results as { id: string; steps: number; candidates: number }[],
    counts: Object.fromEntries(states.map(({ state, count }) => [state, count])),
  };
}
