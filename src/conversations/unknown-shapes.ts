/** Tells a reply that is blank from one whose content lies where no reader looks. */
import { stringIn, type Fields, type Part } from './parts';

/** With one of these, a message has said where its content is, even if there is none. */
const CONTENT_FIELDS = ['content', 'parts', 'promptFeedback', 'prompt_feedback'];

/** What SDKs put beside a reply that has no content, and what a caller may add to any candidate. */
const BOOKKEEPING =
  /^(?:role|type|name|object|model|status|answer|step_scores|created.*|service_tier)$|id$|reason|think|usage|meta|safety|filter|fingerprint|version|provider|logprobs/i;

const CALLS = /calls?$|invocations?$|tool_?uses?$/i;

const isFilled = (value: unknown): boolean =>
  typeof value === 'string' ? value !== '' : Object.keys(value ?? {}).length > 0;

const MAX_NAMED = 8;
const quoted = (name: string): string => JSON.stringify(name.slice(0, 64));

/**
 * Names what a message, or the object that holds it, has in a shape that is not known. Beside text that could be read, only a
 * tool call counts: any other part is left out with a warning.
 */
export function unknownShapeOf(
  message: Fields,
  holder: Fields,
  parts: readonly Part[],
  isBlank: boolean,
): string | undefined {
  for (const part of parts) {
    if (part.kind !== 'unreadable') continue;
    const fields = `the fields ${Object.keys(part.source).slice(0, MAX_NAMED).map(quoted).join(', ')}`;
    const type = stringIn(part.source.type);
    if (part.what === 'a call of an unknown shape') return `a tool call with ${fields}`;
    if (part.what === 'a part of an unknown type' && isBlank)
      return `a part with ${type ? `the type ${quoted(type)}` : fields}`;
  }
  if (!isBlank) return undefined;
  const hasContent = CONTENT_FIELDS.some((field) => field in message);
  const filled = (fields: Fields): string[] =>
    Object.keys(fields).filter((name) => isFilled(fields[name]));
  const unread =
    [...filled(message), ...filled(holder)].find((field) => CALLS.test(field)) ??
    filled(message).find((field) => !hasContent && !BOOKKEEPING.test(field));
  return unread === undefined ? undefined : `the field ${quoted(unread)}`;
}
