import type { ChatRequest } from '../llm/chat';
import type { Choice } from '../llm/wire';

export type Reply = Pick<Choice, 'text' | 'cutOff'>;

/** The models that labelling asks. Both give nothing for a prompt that they had to drop. */
export interface Labeller {
  /** One reply at temperature 0, or several that vary. */
  judge(prompt: ChatRequest['messages'], n: number): Promise<Reply[]>;
  /** Chains for the question with this id. */
  generate(id: string, messages: ChatRequest['messages']): Promise<Reply[]>;
  /** Counts something that is left out. `what` is a plural that says why. */
  drop(what: string): [];
}
