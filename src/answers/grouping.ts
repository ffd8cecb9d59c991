/** Finds each candidate's answer, and groups the equal ones. It never sees a score. */
import { withoutOwnLetters } from '../conversations/options';
import type { Conversation } from '../conversations/question';
import { sum } from '../lib/numbers';
import { withRequestBudget } from './algebra/budget';
import { callsAnswer, callsKey } from './calls';
import { findAnswer, readAnswer } from './finding';
import { found, type Found } from './finding/found';
import { joinToFullerForms } from './joining';
import { formsOf } from './keys';
import { onlyKey, type Forms } from './keys/forms';
import { cuesOf, type Cues } from './question/cues';
import { usesDecimalComma, type Rules } from './question/rules';

export interface Voter {
  text: string;
  calls: readonly string[];
  complete: boolean;
  ownAnswer: string | null;
}

interface Prompt extends Pick<Conversation, 'asked' | 'history'> {
  /** Absent means `auto`. */
  answerFormat?: 'auto' | 'math' | 'text' | 'exact' | 'none' | null;
  options?: readonly string[] | null;
}

export interface Group {
  /** As its first member wrote it, so that scores cannot change the spelling. */
  answer: string;
  /** Those of its fullest answer. */
  forms: Forms;
}

export interface Grouping {
  /** How answers were compared. Null for an open-ended pool. */
  rules: Rules | null;
  /** Whether the caller needs an answer, having given options or a format. */
  needsAnswer: boolean;
  groups: Group[];
  /** For each candidate. */
  votes: { answer: string | null; group: number | null }[];
}

export function groupAnswers(voters: readonly Voter[], prompt: Prompt): Grouping {
  const format = prompt.answerFormat ?? 'auto';
  const needsAnswer = format !== 'none' && (format !== 'auto' || !!prompt.options?.length);
  const noVotes = voters.map(() => ({ answer: null, group: null }));
  const openEnded = { rules: null, needsAnswer, groups: [], votes: noVotes };
  if (format === 'none') return openEnded;

  const cues = cuesOf(prompt.asked, prompt.history);
  const rules = rulesFor(voters, prompt, cues);
  const size = sum(voters.map(({ text, ownAnswer }) => text.length + (ownAnswer?.length ?? 0)));
  return withRequestBudget(size, () => {
    const findings = inFixedOrder(voters, idOf, (voter) => answerOf(voter, rules, cues));
    // A sentence is no value.
    const values = format === 'math' ? withoutSentences(findings) : findings;
    const answers = needsAnswer ? values : answersThatVote(voters, findings);
    return answers ? { rules, needsAnswer, ...group(answers, rules, cues) } : openEnded;
  });
}

function rulesFor(
  voters: readonly Voter[],
  { answerFormat, options, asked }: Prompt,
  cues: Cues,
): Rules {
  if (options?.length) return { format: 'choice', options: withoutOwnLetters(options) };
  const format = answerFormat === 'text' || answerFormat === 'exact' ? answerFormat : 'math';
  const endings = voters.map(({ text }) => text.slice(-200)).filter((end) => /\d,\d/.test(end));
  return {
    format,
    ordered: cues.ordered,
    caseSensitive: cues.caseSensitive,
    digitsAreText: cues.digitsAreText,
    decimalComma: [asked.slice(-200), ...endings].some(usesDecimalComma),
  };
}

type Answer = Found & { isCalls?: boolean };

function answerOf(
  { complete, ownAnswer, calls, text }: Voter,
  rules: Rules,
  cues: Cues,
): Answer | null {
  if (!complete) return null;
  if (ownAnswer?.trim()) return found(readAnswer(ownAnswer, rules, cues));
  if (calls.length > 0) return { answer: callsAnswer(calls), isCalls: true };
  return findAnswer(text, rules, cues);
}

/** Under `auto`, essays do not vote. Null when the pool is open-ended. */
function answersThatVote(
  voters: readonly Voter[],
  findings: (Answer | null)[],
): (Answer | null)[] | null {
  const hasEssay = voters.some(({ complete }, at) => complete && !findings[at]);
  const answers = hasEssay ? withoutSentences(findings) : findings;
  // Half must have an answer, so that two stray ones cannot beat six better essays.
  const answering = answers.filter((answer) => answer !== null);
  const complete = voters.filter((voter) => voter.complete).length;
  if (answering.length === 0 || answering.length < complete / 2) return null;
  // Short sentences that all differ are short essays.
  const areEssays =
    answering.every(({ kind }) => kind === 'words' || kind === 'sentence') &&
    answering.some(({ kind }) => kind === 'sentence') &&
    new Set(answering.map(({ answer }) => answer.toLowerCase())).size === answering.length;
  return areEssays ? null : answers;
}

const withoutSentences = (findings: (Answer | null)[]): (Answer | null)[] =>
  findings.map((answer) => (answer?.kind === 'sentence' ? null : answer));

function group(
  answers: (Answer | null)[],
  rules: Rules,
  cues: Cues,
): Pick<Grouping, 'groups' | 'votes'> {
  const forms = inFixedOrder(
    answers,
    (one) => (one ? `${Number(one.isCalls)}${one.kind ?? ''}${one.answer}` : ''),
    (one) =>
      one &&
      (one.isCalls
        ? onlyKey(callsKey(one.answer))
        : formsOf(one.answer, rules, one.kind === 'code')),
  );
  const joined = joinToFullerForms(
    [...new Set(forms)].filter((one) => one !== null),
    cues,
  );
  const groups: Group[] = [];
  const votes = answers.map((one, at) => {
    if (!one) return { answer: null, group: null };
    const fullest = joined.get(forms[at]!.key)!;
    const known = groups.findIndex((other) => other.forms === fullest);
    const { answer } = one;
    return { answer, group: known >= 0 ? known : groups.push({ answer, forms: fullest }) - 1 };
  });
  return { groups, votes };
}

const idOf = ({ complete, ownAnswer, calls, text }: Voter): string =>
  complete ? `${ownAnswer ?? ''}\0${calls.join('\n')}\0${text}` : '';

/**
 * Like `items.map(work)`, but works once for each id, shortest first. Work draws on one budget, so
 * where that runs out must not depend on the candidates' order.
 */
function inFixedOrder<T, R>(
  items: readonly T[],
  id: (item: T) => string,
  work: (item: T) => R,
): R[] {
  const ids = items.map(id);
  const order = [...ids.keys()].sort(
    (i, j) => ids[i]!.length - ids[j]!.length || (ids[i]! < ids[j]! ? -1 : 1),
  );
  const results: R[] = [];
  for (const [place, at] of order.entries()) {
    const previous = order[place - 1] ?? -1;
    results[at] = ids[previous] === ids[at] ? results[previous]! : work(items[at]!);
  }
  return results;
}
