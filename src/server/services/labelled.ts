/** From logged requests to what replay and fits work on. */
import type { GradedQuestion } from '../../evaluation/grading';
import { judgedOf } from '../../evaluation/strategies';
import { outcomesOfReward, type Observed } from '../../fitting/labels';
import { kindOf } from '../../ranking/features';
import type { Reducer } from '../../ranking/reducers';
import { ballotsIn } from '../store/entry';
import type { Head, LabelledRow } from '../store/labelled';

/** How many requests were not used, by reason. */
export type LeftOut = Record<string, number>;

/** Their sum, without the reasons that never applied. */
export function addLeftOut(...parts: LeftOut[]): LeftOut {
  const total: LeftOut = {};
  for (const [reason, count] of parts.flatMap((part) => Object.entries(part)))
    if (count > 0) total[reason] = (total[reason] ?? 0) + count;
  return total;
}

/** From each request's state, which is `usable` or a reason. */
export function unusableAmong(states: (string | null)[]): LeftOut {
  const counts: LeftOut = {};
  for (const state of states)
    if (state && state !== 'usable') counts[state] = (counts[state] ?? 0) + 1;
  return counts;
}

/** Earlier releases kept no hash of the question, so each of their requests is taken to ask its own. */
export const questionIn = ({ question_hash, id }: Head): string => question_hash ?? id;

/**
 * `heads` are one scorer's, oldest first. A lazy request that never called our back end has no
 * version, and takes that of the one before it. Those are the easy requests, so they must not be lost.
 */
export function withVersions(heads: readonly Head[]): Head[] {
  let latest = heads.find((head) => head.scorer_version)?.scorer_version ?? null;
  return heads.map((head) => {
    latest = head.scorer_version ?? latest;
    const madeNoCall = head.scored_candidates === 0 && head.question_hash !== null;
    return madeNoCall ? { ...head, scorer_version: latest } : head;
  });
}

/** Without a gold answer, no candidate is marked right. */
export function questionOf(row: LabelledRow): GradedQuestion {
  return {
    domain: row.domain,
    origin: { key: row.key, generator: row.generator },
    question: questionIn(row),
    kind: kindOf(row.answer_format),
    inOrder: row.search !== null,
    pool: ballotsIn(row).map(({ score, ...ballot }, index) => ({
      ...ballot,
      model: row.candidate_models?.[index],
      // A chain that lazy scoring gave up has some step scores, but no score.
      scores: score === null ? [] : row.steps?.[index]?.length ? row.steps[index] : [score],
      right: ballot.group !== null && !!row.gold_groups?.includes(ballot.group),
    })),
  };
}

export function observedIn(
  row: LabelledRow,
  reducer: Reducer,
  foldOf: (question: string) => number,
): Observed {
  const { domain, pool, ...asked } = questionOf(row);
  const { reward } = row;
  const served = row.winner!;
  const hasGold = row.gold_groups !== null && asked.kind !== 'open';
  const judged = judgedOf(pool, reducer);
  const outcomes = hasGold ? undefined : outcomesOfReward(judged, asked.kind, served, reward);
  return {
    ...{ ...asked, served, hasGold, reward, fold: foldOf(asked.question) },
    scoring: row.scoring as Observed['scoring'],
    pool: outcomes ? judged.map((one, index) => ({ ...one, outcome: outcomes[index]! })) : judged,
  };
}
