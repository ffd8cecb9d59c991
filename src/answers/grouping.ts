/** Finds each candidate's answer, and groups the equal ones. */
import { answerKey, findAnswer, readAnswer, statedAnswer, type Reading } from '.';
import { callsAnswer, callsKey } from './calls';

export interface Voter {
  text: string;
  calls: readonly string[];
  complete: boolean;
  ownAnswer: string | null;
}

export interface Asked {
  /** Absent means `auto`. */
  answerFormat?: 'auto' | 'math' | 'text' | 'exact' | 'none' | null;
  options?: readonly string[] | null;
}

export interface Group {
  /** As its first member wrote it, so that scores cannot change the spelling. */
  answer: string;
  key: string;
}

export interface Grouping {
  /** How answers were compared. Null for an open-ended pool. */
  reading: Reading | null;
  groups: Group[];
  /** For each candidate. */
  votes: { answer: string | null; group: number | null }[];
}

export function groupAnswers(voters: readonly Voter[], asked: Asked): Grouping {
  const { reading, answers } = findAnswers(voters, asked);
  const groups: Group[] = [];
  const keys = new Map<string, string>();
  const votes = voters.map((voter, index) => {
    const answer = answers[index] ?? null;
    if (answer === null) return { answer, group: null };
    if (!votesByCalls(voter) && !keys.has(answer)) keys.set(answer, answerKey(answer, reading!));
    const key = votesByCalls(voter) ? callsKey(answer) : keys.get(answer)!;
    const known = groups.findIndex((group) => group.key === key);
    return { answer, group: known >= 0 ? known : groups.push({ answer, key }) - 1 };
  });
  return { reading, groups, votes };
}

const votesByCalls = ({ calls, ownAnswer }: Voter): boolean =>
  calls.length > 0 && !ownAnswer?.trim();

function findAnswers(
  voters: readonly Voter[],
  { answerFormat, options }: Asked,
): { reading: Reading | null; answers: (string | null)[] } {
  const openEnded = { reading: null, answers: [] };
  const format = answerFormat ?? 'auto';
  if (format === 'none') return openEnded;

  const reading: Reading = options?.length
    ? { format: 'choice', options }
    : { format: format === 'auto' ? 'math' : format };
  const answersBy = (find: typeof findAnswer) =>
    voters.map((voter) => {
      const { complete, ownAnswer, text, calls } = voter;
      if (!complete) return null;
      if (votesByCalls(voter)) return callsAnswer(calls);
      return ownAnswer?.trim() ? readAnswer(ownAnswer, reading) : find(text, reading);
    });
  if (format !== 'auto' || reading.options) return { reading, answers: answersBy(findAnswer) };

  // Half must state an answer, so that one stray "the answer is" cannot beat three better essays.
  const answers = answersBy(statedAnswer);
  const stating = answers.filter((answer) => answer !== null).length;
  const complete = voters.filter((voter) => voter.complete).length;
  return stating > 0 && stating >= complete / 2 ? { reading, answers } : openEnded;
}
