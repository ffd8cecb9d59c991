import { answerKey, findAnswer, readAnswer, statedAnswer, type Reading } from '../answers';
import { StepvoteError } from '../lib/errors';
import type { Question } from '../scorers/scorer';
import { readCandidate, type Candidate } from './candidate';
import { readQuestion } from './question';
import type { RerankRequest } from './request';

/** A request's candidates, split into steps and grouped by answer. */
export interface Pool extends Question {
  candidates: (Candidate & { answer: string | null; group: number | null })[];
  /** Each group's answer as its first member wrote it, so that scores cannot change the spelling. */
  groups: { answer: string; key: string }[];
  /** How answers were compared. Null for an open-ended pool. */
  reading: Reading | null;
  /** Whether the candidates brought their own scores. */
  supplied: boolean;
}

export function readPool(request: RerankRequest): Pool {
  const question = readQuestion(request);
  const read = request.candidates.map(readCandidate);
  const supplied = bringScores(read);
  const { reading, answers } = findAnswers(read, request);

  const groups: Pool['groups'] = [];
  const groupBySpelling = new Map<string, number>();
  const groupOf = (answer: string): number => {
    if (!groupBySpelling.has(answer)) {
      const key = answerKey(answer, reading!);
      const known = groups.findIndex((group) => group.key === key);
      groupBySpelling.set(answer, known >= 0 ? known : groups.push({ answer, key }) - 1);
    }
    return groupBySpelling.get(answer)!;
  };
  const candidates = read.map((candidate, index) => {
    const answer = answers[index] ?? null;
    return { ...candidate, answer, group: answer === null ? null : groupOf(answer) };
  });
  return { ...question, candidates, groups, reading, supplied };
}

function findAnswers(
  candidates: Candidate[],
  { answer_format, options }: RerankRequest,
): { reading: Reading | null; answers: (string | null)[] } {
  const openEnded = { reading: null, answers: [] };
  const format = answer_format ?? 'auto';
  if (format === 'none') return openEnded;

  const reading: Reading = options?.length
    ? { format: 'choice', options }
    : { format: format === 'auto' ? 'math' : format };
  const answersBy = (find: typeof findAnswer) =>
    candidates.map(({ complete, ownAnswer, text }) => {
      if (!complete) return null;
      return ownAnswer?.trim() ? readAnswer(ownAnswer, reading) : find(text, reading);
    });
  if (format !== 'auto' || reading.options) return { reading, answers: answersBy(findAnswer) };

  // Half must state an answer, so that one stray "the answer is" cannot beat three better essays.
  const answers = answersBy(statedAnswer);
  const stating = answers.filter((answer) => answer !== null).length;
  const complete = candidates.filter((candidate) => candidate.complete).length;
  return stating > 0 && stating >= complete / 2 ? { reading, answers } : openEnded;
}

/** All or none, since one vote must not mix two scorers' numbers. Incomplete candidates need none. */
function bringScores(candidates: Candidate[]): boolean {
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
