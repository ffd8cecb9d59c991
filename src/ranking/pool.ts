/** The read stage: from what a caller sent to a pool. */
import { groupAnswers, type Grouping } from '../answers';
import { readConversation, type Conversation } from '../conversations/question';
import { StepvoteError } from '../lib/errors';
import { readCandidate, type Candidate } from './candidate';
import type { RerankRequest } from './request';
import type { Ballot } from './vote';

/** What a request says before its candidates: the conversation, and how answers are compared. */
export interface Prompt extends Conversation {
  answerFormat: RerankRequest['answer_format'];
  options: RerankRequest['options'];
}

/** A request's candidates, split into steps and grouped by answer. */
export interface Pool extends Omit<Grouping, 'votes'> {
  prompt: Prompt;
  candidates: (Candidate & Grouping['votes'][number] & Pick<Ballot, 'standsAlone'>)[];
  /** Whether the candidates brought their own scores. */
  supplied: boolean;
}

export type PromptFields = Pick<
  RerankRequest,
  'question' | 'messages' | 'options' | 'answer_format'
>;

/** Throws a `StepvoteError` that names the field when the request makes no sense. */
export function readPool(request: PromptFields & Pick<RerankRequest, 'candidates'>): Pool {
  return poolOf(readPrompt(request), request.candidates.map(readCandidate));
}

export function readPrompt(fields: PromptFields): Prompt {
  return {
    ...readConversation(fields),
    answerFormat: fields.answer_format,
    options: fields.options,
  };
}

/** Groups candidates that have already been read. */
export function poolOf(prompt: Prompt, candidates: readonly Candidate[]): Pool {
  const supplied = bringScores(candidates);
  const { votes, ...grouping } = groupAnswers(candidates, prompt);
  const mayStandAlone = grouping.groups.length > 0 && !grouping.needsAnswer;
  return {
    prompt,
    candidates: candidates.map((candidate, index) => ({
      ...candidate,
      ...votes[index]!,
      // A failure to read an answer must not decide the vote, unless the caller has no use for a reply without one.
      standsAlone: mayStandAlone && candidate.complete && votes[index]!.group === null,
    })),
    ...grouping,
    supplied,
  };
}

/** All or none, since one vote must not mix two scorers' numbers. Incomplete candidates need none. */
function bringScores(candidates: readonly Candidate[]): boolean {
  const scored = ({ ownScore, ownStepScores }: Candidate) => (ownScore ?? ownStepScores) !== null;
  if (!candidates.some(scored)) return false;
  const lacking = candidates.findIndex((candidate) => candidate.complete && !scored(candidate));
  if (lacking < 0) return true;
  throw new StepvoteError(
    'invalid_request',
    'has no score or step_scores, but other candidates do; give scores for all or for none',
    `candidates[${lacking}]`,
  );
}
