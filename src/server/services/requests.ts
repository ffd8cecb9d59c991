/** Reads logged requests back. */
import type { Services } from '.';
import { StepvoteError } from '../../lib/errors';
import { readCandidate } from '../../ranking/candidate';
import type { CandidateInput } from '../../ranking/request';
import { MAX_STEPS, splitSteps } from '../../text/steps';
import { ballotsIn } from '../store/entry';
import { readRequest, readRows } from '../store/log';
import type { Row } from '../store/schema';

/** A request with all that is kept of it. */
export async function findRequest({ db, writer }: Services, id: string) {
  await writer.flush((row) => row.id === id);
  const found = await readRequest(db, id);
  if (!found) {
    throw new StepvoteError(
      'not_found',
      'The log has no such request. A row is written just after its reply.',
    );
  }
  const { row, stepScores, text, gold } = found;
  const candidates = ballotsIn(row).map(({ standsAlone, ...ballot }, index) => {
    const step_scores = stepScores?.[index] ?? [];
    const scoredSteps = ballot.score === null ? 0 : step_scores.length;
    return {
      ...ballot,
      model: row.candidate_models?.[index] ?? undefined,
      step_scores,
      steps: text ? stepsOf(text.candidates[index]!, scoredSteps) : undefined,
    };
  });
  return { ...outcomeOf(row), answers: row.answers, options: row.options, candidates, text, gold };
}

/** Newest first. */
export async function listRequests({ db }: Services, limit: number, before?: string) {
  return (await readRows(db, limit, before)).map(outcomeOf);
}

/** A row without its lists. */
function outcomeOf(row: Row) {
  const {
    candidate_groups,
    candidate_scores,
    candidate_models,
    answers,
    options,
    answer_rules,
    fingerprint,
    gold_withdrawn_at,
    reward_withdrawn_at,
    ...outcome
  } = row;
  return outcome;
}

/** Undefined where an earlier version split the text otherwise, so that its scores would not line up. */
function stepsOf(stored: CandidateInput, scoredSteps: number): string[] | undefined {
  const unscored = typeof stored === 'object' && stored ? { ...stored, step_scores: null } : stored;
  const { text, steps } = readCandidate(unscored, 0);
  if (scoredSteps === 0 || scoredSteps === steps.length) return steps;
  // Release 0.1.0 split JSON and tables by line.
  const byLine = splitSteps(text, MAX_STEPS, false).steps;
  return byLine.length === scoredSteps ? byLine : undefined;
}
