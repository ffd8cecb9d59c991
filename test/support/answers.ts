import type { Rules } from '../../src/answers';
import { findAnswer as find, readAnswer as read } from '../../src/answers/finding';
import { formsOf } from '../../src/answers/keys';
import { cuesOf } from '../../src/answers/question/cues';
import { readPool } from '../../src/ranking/pool';

export const findAnswer = (text: string, rules: Rules, question = 'Q?') =>
  find(text, rules, cuesOf(question))?.answer ?? null;

export const readAnswer = (text: string, rules: Rules) => read(text, rules, cuesOf(''));

export const answerKey = (answer: string, rules: Rules) => formsOf(answer, rules).key;

/** The indices of each group's candidates. */
export function groupsOf(candidates: unknown[], more = {}) {
  const pool = readPool({ question: 'Q?', candidates, ...more });
  return pool.groups.map((_, group) =>
    pool.candidates.flatMap((candidate, index) => (candidate.group === group ? [index] : [])),
  );
}

/** The same for bare answers. */
export const groupsOfAnswers = (answers: string[], more = {}) =>
  groupsOf(
    answers.map((answer) => ({ text: 'As given.', answer })),
    more,
  );
