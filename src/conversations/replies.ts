/** A model's reply as any provider's SDK returns it, read into one form. */
import { partsOf, readContent, textOf } from './content';
import { stoppedShort } from './finish-reasons';
import { geminiStoppedShort } from './gemini';
import {
  fieldsOf,
  isFields,
  listIn,
  stringIn,
  textPart,
  unreadableIn,
  type Fields,
  type Part,
  type Unreadable,
} from './parts';

export interface Reply {
  text: string;
  /** The tools that it asks the caller to run, each as `name({"key":"value"})`. */
  calls: string[];
  /** False when it was cut off, filtered or refused, or makes a call that cannot be run. */
  finished: boolean;
  model: string | null;
  unreadable: Unreadable[];
}

/** Enough of each SDK's type to tell it from a candidate of our own. */
export type ProviderReply =
  | { message: object; finish_reason?: string | null; index?: number }
  | { role: string; content?: unknown; tool_calls?: unknown; stop_reason?: string | null }
  | { choices: object }
  | { output: object }
  | { content?: object; finishReason?: string; candidates?: object };

const PROVIDER_FIELDS = [
  ...['choices', 'message', 'role', 'content', 'output', 'call_id'],
  ...['candidates', 'parts', 'finishReason', 'safety_ratings', 'promptFeedback', 'prompt_feedback'],
];

/** Whether an object is a provider's. One with `text` or `steps` is ours, and is read strictly. */
export function isProviderReply(value: unknown): value is ProviderReply {
  if (!isFields(value)) return false;
  // A choice of OpenAI's older completions API has its text where ours does.
  if (typeof value.text === 'string') return 'index' in value && 'logprobs' in value;
  if (value.steps != null) return false;
  // Gemini gives a blocked candidate no content.
  const isBlocked = 'index' in value && 'finish_reason' in value && !('delta' in value);
  return isBlocked || PROVIDER_FIELDS.some((field) => field in value);
}

/** Reads a choice, message or candidate, or a whole response that holds just one. */
export function readReply(given: ProviderReply): Reply {
  const outer = given as Fields;
  const [only] = listIn(outer.choices ?? outer.candidates);
  const { parts, short } = contentOf(only ? fieldsOf(only) : outer);
  const calls = parts.flatMap((part) => (part.kind === 'call' && !part.hosted ? [part] : []));
  const refused = parts.some(({ kind }) => kind === 'refusal');
  return {
    text: textOf(parts, '', ({ kind }) => kind === 'text' || kind === 'refusal'),
    calls: calls.map(({ text }) => text),
    finished: !short && !refused && calls.every(({ valid }) => valid),
    model: stringIn(outer.model ?? outer.modelVersion ?? outer.model_version) || null,
    unreadable: unreadableIn(parts),
  };
}

function contentOf(reply: Fields): { parts: Part[]; short: boolean } {
  // Gemini's candidate.
  if (isFields(reply.content)) {
    return { parts: partsOf(reply.content), short: geminiStoppedShort(reply) };
  }
  // In vLLM's choices, `stop_reason` is the stop string and no reason, so it comes last.
  const { finish_reason, finishReason, done_reason, status, stopReason, stop_reason } = reply;
  const short = stoppedShort(
    finish_reason ?? finishReason ?? done_reason ?? status ?? stopReason ?? stop_reason,
  );
  if (isFields(reply.message)) return { parts: partsOf(reply.message), short };
  if (Array.isArray(reply.output)) return { parts: readContent(reply.output), short };
  return { parts: typeof reply.text === 'string' ? textPart(reply.text) : partsOf(reply), short };
}
