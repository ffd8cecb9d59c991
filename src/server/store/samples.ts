/** Bounded reads of many requests: replay's sample, and pages of stored text. */
import { and, asc, desc, eq, gt, gte, lte, sql } from 'drizzle-orm';
import type { Database } from './log';
import { REPLAYABLE, requests, stepScores, texts } from './schema';

/** How far back replay looks for requests that pass its filters, and how much it loads. */
const REPLAY = { scan: 50_000, steps: 400_000 };

/** A Worker on the Free plan may make 50 queries. */
const EXPORT = { pages: 40, pageBytes: 4_000_000 };

export interface ReplayFilters {
  scorer?: string;
  domain?: string;
  limit: number;
}

/** The newest graded requests that were scored in full, and whose step scores are still kept. */
export async function readReplayRows(db: Database, { scorer, domain, limit }: ReplayFilters) {
  const { id, scored_steps } = requests;
  const graded = db
    .select({ id, scorer: requests.scorer, domain: requests.domain, scored_steps })
    .from(requests)
    .where(sql.raw(REPLAYABLE))
    .orderBy(desc(id))
    .limit(REPLAY.scan)
    .as('graded');
  const matching = await db
    .select({ id: graded.id, steps: graded.scored_steps })
    .from(graded)
    .where(
      and(
        scorer ? eq(graded.scorer, scorer) : undefined,
        domain ? eq(graded.domain, domain) : undefined,
      ),
    )
    .limit(limit);
  let steps = 0;
  const ids = matching
    .filter((request) => (steps += request.steps) <= REPLAY.steps)
    .map((request) => request.id);

  const { candidate_groups, candidate_scores, gold_groups } = requests;
  const rows = await db
    .select({
      scorer: requests.scorer,
      domain: requests.domain,
      scored_steps,
      candidate_groups,
      candidate_scores,
      gold_groups,
      answer_rules: requests.answer_rules,
      steps: stepScores.scores,
    })
    .from(requests)
    .leftJoin(stepScores, eq(stepScores.id, id))
    .where(sql`${id} in (select value from json_each(${JSON.stringify(ids)}))`)
    .orderBy(asc(id));
  return rows.filter((row) => row.steps !== null || row.scored_steps === 0);
}

/** Plans an export first, so that the reply can say at its start whether there will be more. */
export async function planExport(
  db: Database,
  { after = '', limit }: { after?: string; limit: number },
) {
  const sizes = await db
    .select({ id: texts.id, bytes: texts.bytes })
    .from(texts)
    .where(gt(texts.id, after))
    .orderBy(asc(texts.id))
    .limit(limit + 1);
  const pages: { first: string; last: string; bytes: number }[] = [];
  for (const { id, bytes } of sizes.slice(0, limit)) {
    const page = pages.at(-1);
    if (page && page.bytes + bytes <= EXPORT.pageBytes)
      Object.assign(page, { last: id, bytes: page.bytes + bytes });
    else if (pages.length < EXPORT.pages) pages.push({ first: id, last: id, bytes });
    else break;
  }
  const last = pages.at(-1)?.last;
  return { pages, next: last === sizes.at(-1)?.id ? undefined : last };
}

/** One page of stored requests, as rows of a pool file. */
export async function readExportPage(
  db: Database,
  { first, last }: { first: string; last: string },
) {
  const rows = await db
    .select({ id: texts.id, domain: requests.domain, gold: texts.gold, body: texts.body })
    .from(texts)
    .innerJoin(requests, eq(requests.id, texts.id))
    .where(and(gte(texts.id, first), lte(texts.id, last)))
    .orderBy(asc(texts.id));
  return rows.map(({ body, ...labels }) => ({ ...labels, ...body }));
}
