import { StepvoteError } from '../lib/errors';
import type { Question } from '../scorers/scorer';
import type { Message, RerankRequest } from './request';

const SPEAKERS: Record<Message['role'], string> = {
  system: 'System',
  developer: 'System',
  user: 'User',
  assistant: 'Assistant',
  tool: 'Tool',
};

/** The question as scorers read it: options on lines of their own, earlier turns apart. */
export function readQuestion({
  question,
  messages,
  options,
}: Pick<RerankRequest, 'question' | 'messages' | 'options'>): Question {
  if (question != null && messages) {
    throw new StepvoteError('invalid_request', 'give either question or messages', 'messages');
  }
  const turns = messages ?? [{ role: 'user', content: question ?? '' }];
  const last = turns.at(-1)!;
  const path = messages ? `messages[${turns.length - 1}]` : 'question';
  if (last.role !== 'user' && last.role !== 'tool') {
    throw new StepvoteError(
      'invalid_request',
      "the last message must be the user's or a tool's",
      path,
    );
  }
  const text = textOf(last);
  if (!text) throw new StepvoteError('invalid_request', 'the question is missing or blank', path);

  const lines = (options ?? []).map(
    (option, i) => `${String.fromCharCode(65 + i)}. ${tidy(option)}`,
  );
  return {
    question: [text, ...lines].join('\n'),
    history: turns.slice(0, -1).map((turn) => `${SPEAKERS[turn.role]}: ${textOf(turn)}`),
  };
}

function textOf({ content }: Message): string {
  return tidy(typeof content === 'string' ? content : content.map(({ text }) => text).join('\n'));
}

/** Line ends and outer spaces must not change a score, and half an emoji breaks tokenisers. */
export function tidy(text: string): string {
  return text.replace(/\r\n?/g, '\n').trim().toWellFormed();
}
