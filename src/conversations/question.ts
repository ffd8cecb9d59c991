/** Finds what the user asked in a conversation, and the context that a scorer needs beside it. */
import { StepvoteError } from '../lib/errors';
import { tidy } from '../text/characters';
import type { Message } from './messages';
import { letterAt, withoutOwnLetters } from './options';
import type { Unreadable } from './parts';
import { turnsOf, type Turn } from './turns';

/** What a scorer reads before a candidate's steps. */
export interface Question {
  /** What the user last asked, with any options on lines of their own. */
  question: string;
  /** Every other turn, oldest first, each as `Speaker: text`. Tool calls and results are among them. */
  history: string[];
}

/** Content that was left out, and where in the request it is. */
export interface Omission extends Unreadable {
  path: string;
}

export interface Conversation extends Question {
  /** The question without its options. */
  asked: string;
  /** The index of the message that holds the question. */
  askedIn: number;
  omissions: Omission[];
}

export interface ConversationFields {
  question?: string | null;
  messages?: readonly Message[] | null;
  options?: readonly string[] | null;
}

export function readConversation({
  question,
  messages,
  options,
}: ConversationFields): Conversation {
  if (question != null && messages) {
    throw new StepvoteError('invalid_request', 'give either question or messages', 'messages');
  }
  const turns = turnsOf(messages ?? [{ role: 'user', content: question }]);
  const pathOf = ({ message }: Turn) => (messages ? `messages[${message}]` : 'question');
  const refuse = (turn: Turn, message: string) =>
    new StepvoteError('invalid_request', message, pathOf(turn));

  // Instructions may follow the question, and so may a chat interface's empty reply-to-be.
  const last = turns.findLast(
    ({ speaker, text }) => speaker !== 'System' && (speaker !== 'Assistant' || text !== ''),
  );
  if (!last || last.speaker === 'Assistant') {
    throw refuse(
      last ?? turns.at(-1)!,
      "the conversation must end with the user's message or a tool's result; replies go in candidates",
    );
  }
  const asking = questionTurn(turns, last);
  const asked = asking.text || (asking.unreadable[0] && `[${asking.unreadable[0].what}]`);
  if (!asked) throw refuse(asking, 'the question is missing or blank');

  const optionLines = withoutOwnLetters(options ?? []).map(
    (option, index) => `${letterAt(index)}. ${tidy(option)}`,
  );
  return {
    question: [asked, ...optionLines].join('\n'),
    history: turns
      .filter((turn) => turn !== asking && turn.text !== '')
      .map(({ speaker, text }) => `${speaker}: ${text}`),
    asked,
    askedIn: asking.message,
    omissions: turns.flatMap((turn) =>
      turn.unreadable.map((part) => ({ ...part, path: pathOf(turn) })),
    ),
  };
}

/** The user's first message, which every turn of one conversation has in common. */
export function openingOf({ question, history }: Question): string {
  return history.find((turn) => turn.startsWith('User: ')) ?? `User: ${question}`;
}

/** The user's last words, unless they were already answered before the user sent only an image. */
function questionTurn(turns: Turn[], last: Turn): Turn {
  const answered = turns.findLastIndex(
    ({ speaker, text, callsTools }, index) =>
      speaker === 'Assistant' && text !== '' && !callsTools && turns[index + 1]?.speaker === 'User',
  );
  const open = turns.slice(answered + 1).filter(({ speaker }) => speaker === 'User');
  // An agent may have no user at all, only instructions and its tools.
  return (
    open.findLast(({ text }) => text !== '') ??
    open.at(-1) ??
    turns.find(({ speaker, text }) => speaker === 'System' && text !== '') ??
    last
  );
}
