/** Finds each candidate's answer, and groups the equal ones. It never sees a score. */
import { withoutOwnLetters } from '../conversations/options';
import type { ToolCall } from '../conversations/parts';
import type { Conversation } from '../conversations/question';
import { groupBy, range, sum } from '../lib/numbers';
import { withRequestBudget } from './algebra/budget';
import { callsAnswer, callsKey } from './calls';
import { tellApart } from './contexts';
import { findAnswer, readAnswer } from './finding';
import { found, type Found } from './finding/found';
import { joinToFullerForms } from './joining';
import { formsOf } from './keys';
import { onlyKey, type Forms } from './keys/forms';
import { cuesOf, type Cues } from './question/cues';
import { usesDecimalComma, type Rules } from './question/rules';
import { answersThatVote, withoutKind } from './voting';

export interface Voter {
  text: string;
  calls: readonly ToolCall[];
  /** Where the calls were read from the text, the part of it that makes them. */
  writtenCalls?: string;
  complete: boolean;
  ownAnswer: string | null;
}

interface Prompt extends Pick<Conversation, 'asked' | 'history'> {
  /** Absent means `auto`. */
  answerFormat?: 'auto' | 'math' | 'text' | 'exact' | 'none' | null;
  options?: readonly string[] | null;
}

export interface Group {
  /** Those of its fullest answer. */
  forms: Forms;
}

export interface Grouping {
  /** How answers were compared. Null for an open-ended pool. */
  rules: Rules | null;
  /** Whether the caller needs an answer, having given options or a format. */
  needsAnswer: boolean;
  /** Whether the replies that make no call have no answers to vote on. Calls beside them still vote. */
  hasEssays: boolean;
  groups: Group[];
  /** For each candidate. */
  votes: { answer: string | null; group: number | null }[];
}

interface Answer extends Found {
  /** The key of the calls that are the answer. */
  callsKey?: string;
}

export function groupAnswers(voters: readonly Voter[], prompt: Prompt): Grouping {
  const format = prompt.answerFormat ?? 'auto';
  const needsAnswer = format !== 'none' && (format !== 'auto' || !!prompt.options?.length);
  const noVotes = voters.map(() => ({ answer: null, group: null }));
  const openEnded = { rules: null, needsAnswer, hasEssays: true, groups: [], votes: noVotes };
  if (format === 'none') return openEnded;

  const cues = cuesOf(prompt.asked, prompt.history);
  const rules = rulesFor(voters, prompt, cues);
  const size = sum(voters.map(({ text, ownAnswer }) => text.length + (ownAnswer?.length ?? 0)));
  return withRequestBudget(size, () => {
    const findings = inFixedOrder(voters, idOf, (voter) => answerOf(voter, rules, cues));
    const replies = range(voters.length).filter(
      (at) => voters[at]!.complete && voters[at]!.calls.length === 0,
    );
    const read = replies.map((at) => findings[at]!);
    // A sentence is no value.
    const needed = format === 'math' ? withoutKind('sentence', read) : read;
    const voting = needsAnswer ? needed : answersThatVote(read, cues);
    for (const [place, at] of replies.entries()) findings[at] = voting?.[place] ?? null;

    if (!needsAnswer && findings.every((answer) => answer === null)) return openEnded;
    const hasEssays = voting === null && replies.length > 0;
    return { rules, needsAnswer, hasEssays, ...group(voters, findings, rules, cues) };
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

function answerOf(
  { complete, ownAnswer, calls, writtenCalls, text }: Voter,
  rules: Rules,
  cues: Cues,
): Answer | null {
  if (!complete) return null;
  if (ownAnswer?.trim()) return found(readAnswer(ownAnswer, rules, cues));
  if (calls.length === 0) return findAnswer(text, rules, cues);
  return {
    answer: writtenCalls ?? callsAnswer(calls),
    callsKey: callsKey(calls, rules.format === 'exact'),
  };
}

/** Equal answers vote together, unless something beside them differs. */
function group(
  voters: readonly Voter[],
  answers: (Answer | null)[],
  rules: Rules,
  cues: Cues,
): Pick<Grouping, 'groups' | 'votes'> {
  const forms = inFixedOrder(
    answers,
    (one) => (one ? (one.callsKey ?? `${one.kind ?? ''} ${one.answer}`) : ''),
    (one) =>
      one &&
      (one.callsKey ? onlyKey(one.callsKey) : formsOf(one.answer, rules, one.kind === 'code')),
  );
  const joined = joinToFullerForms(
    [...new Set(forms)].filter((one) => one !== null),
    cues,
  );
  const fullest = (at: number): Forms => joined.get(forms[at]!.key)!;

  const answering = range(answers.length).filter((at) => answers[at]);
  const members = [...groupBy(answering, fullest).values()]
    .flatMap((equal) => [
      ...groupBy(
        equal,
        (at) => `${voters[at]!.calls.length > 0} ${answers[at]!.fields ?? ''}`,
      ).values(),
    ])
    .flatMap((equal) => {
      const labels = tellApart(
        equal.map((at) => answers[at]!),
        cues,
      );
      return [...groupBy(equal, (at) => labels[equal.indexOf(at)]).values()];
    })
    .sort(([a], [b]) => a! - b!);

  const votes: Grouping['votes'] = answers.map(() => ({ answer: null, group: null }));
  for (const [group, own] of members.entries()) {
    for (const at of own) votes[at] = { answer: answers[at]!.answer, group };
  }
  return { groups: members.map(([first]) => ({ forms: fullest(first!) })), votes };
}

const idOf = ({ complete, ownAnswer, calls, writtenCalls, text }: Voter): string =>
  complete ? `${ownAnswer ?? ''}\0${writtenCalls ?? callsAnswer(calls)}\0${text}` : '';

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
