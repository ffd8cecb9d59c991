import { afterThinking } from '../answers';
import { StepvoteError } from '../lib/errors';
import { tidy } from './question';
import { MAX_STEPS, type CandidateObject } from './request';
import { splitSteps } from '../text/steps';

export interface Candidate {
  id: CandidateObject['id'];
  /** What follows the thinking, if there is any. */
  text: string;
  steps: string[];
  /** False when blank, cut off or still thinking. */
  complete: boolean;
  ownAnswer: string | null;
  ownScore: number | null;
  ownStepScores: number[] | null;
}

export function readCandidate(input: string | CandidateObject, index: number): Candidate {
  const given = typeof input === 'string' ? { text: input } : input;
  const refuse = (field: string, message: string) =>
    new StepvoteError('invalid_request', message, `candidates[${index}].${field}`);

  const givenSteps = given.steps?.map(tidy);
  const whole = givenSteps?.join('\n\n') ?? tidy(given.text ?? '');
  const text = (afterThinking(whole) ?? '').trim();
  const complete = text !== '' && given.finish_reason !== 'length';

  // A model stuck in a loop is cut off after endless steps, and must not fail the request.
  const limit = complete ? MAX_STEPS + 1 : MAX_STEPS;
  const steps = givenSteps ? stepsHolding(text, givenSteps, whole) : splitSteps(text, limit);
  if (steps.length > MAX_STEPS) {
    throw refuse(
      'text',
      `splits into more than the limit of ${MAX_STEPS} steps; send fewer as steps`,
    );
  }

  const scores = steps.length > 0 ? given.step_scores : null;
  const expected = (givenSteps ?? steps).length;
  if (scores && scores.length !== expected) {
    const advice = givenSteps ? '' : '; send steps in place of text to choose the split';
    throw refuse('step_scores', `has ${scores.length} scores for ${expected} steps${advice}`);
  }

  return {
    id: given.id,
    text,
    steps,
    complete,
    ownAnswer: given.answer == null ? null : String(given.answer),
    ownScore: given.score ?? null,
    ownStepScores: scores?.slice(-steps.length) ?? null,
  };
}

/** The caller's own steps, less those that hold only thinking. `text` is an ending of `whole`. */
function stepsHolding(text: string, steps: string[], whole: string): string[] {
  if (!text) return [];
  let thinking = whole.trimEnd().length - text.length;
  if (!whole.slice(0, thinking).trim()) return steps;
  let first = 0;
  while (thinking >= steps[first]!.length) thinking -= steps[first++]!.length + '\n\n'.length;
  return [steps[first]!.slice(thinking), ...steps.slice(first + 1)];
}
