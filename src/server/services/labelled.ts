/** From a logged request to the pool that replay and fits work on. */
import type { GradedQuestion } from '../../evaluation/grading';
import { kindOf } from '../../ranking/features';
import { ballotsIn } from '../store/entry';
import type { LabelledRow } from '../store/labelled';

/** Without a gold answer, no candidate is marked right. */
export function questionOf(row: LabelledRow): GradedQuestion {
  return {
    domain: row.domain,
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
