/** Under `auto`, whether a pool's replies have answers to vote on. When in doubt they do not. */
import type { Found } from './finding/found';
import { codeKey } from './keys/code';
import type { Cues } from './question/cues';

type Findings = readonly (Found | null)[];

/** Given what was found in each complete reply, those that vote. Null when the replies are essays. */
export function answersThatVote(findings: Findings, cues: Cues): Findings | null {
  const areAllRead = findings.every((answer) => answer !== null);
  let answers = areAllRead ? findings : withoutKind('sentence', findings);
  if (!cues.wantsYesOrNo && !(areAllRead && isYesOrNoVote(findings)))
    answers = withoutKind('verdict', answers);

  // Half must have an answer, so that two stray ones cannot beat six better essays.
  const answering = answers.filter((answer) => answer !== null);
  if (answering.length === 0 || answering.length < findings.length / 2) return null;
  return areShortEssays(answering) || areDifferentPrograms(answering) ? null : answers;
}

export const withoutKind = (kind: Found['kind'], findings: Findings): Findings =>
  findings.map((answer) => (answer?.kind === kind ? null : answer));

const textsOf = (answers: readonly Found[]): Set<string> =>
  new Set(answers.map(({ answer }) => answer.toLowerCase()));

/** Replies show that a yes or no was wanted, in any language, by disagreeing or by saying no more. */
function isYesOrNoVote(answers: readonly Found[]): boolean {
  const verdicts = textsOf(answers.filter(({ kind }) => kind === 'verdict'));
  return verdicts.size > 1 || answers.some(({ kind }) => kind === undefined);
}

/** Short sentences that all differ. */
function areShortEssays(answers: readonly Found[]): boolean {
  return (
    answers.every(({ kind }) => kind === 'words' || kind === 'sentence') &&
    answers.some(({ kind }) => kind === 'sentence') &&
    textsOf(answers).size === answers.length
  );
}

/** Mostly code, of which no two agree. A block that holds only a number is a program's output. */
function areDifferentPrograms(answers: readonly Found[]): boolean {
  const programs = answers.filter(({ kind, answer }) => kind === 'code' && /\p{L}/u.test(answer));
  return (
    programs.length > answers.length / 2 &&
    new Set(answers.map(({ answer }) => codeKey(answer))).size === answers.length
  );
}
