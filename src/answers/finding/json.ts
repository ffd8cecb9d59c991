/** JSON, bare or fenced, and DSPy's fields: the answer field where there is one, else all of it. */
import { bracketsEnd, jsonBlocksIn } from '../../text/data-blocks';
import { dspyFieldsIn } from '../../text/dspy';
import { canonicalJson } from '../../text/json';
import { readData } from '../../text/python';
import { decidingFields, withoutExplanations } from '../keys/explanations';
import { found, type Found } from './found';
import { onlyFence, type Reply } from './reply';
import { ANSWER } from './words';

/** Best first. `draft_answer` and `second_best_answer` are neither. */
const FIELDS = [`final[ _-]?${ANSWER}`, `(?:correct[ _-]?)?${ANSWER}`].map(
  (name) => new RegExp(`^${name}$`, 'i'),
);

/** A reply that is fields and nothing else. */
export function jsonAnswer(reply: Reply): Found | null {
  const { text } = reply;
  const data = dspyFieldsIn(text);
  const [only, ...others] = decidingFields(data, 'reply');
  if (only) return others.length > 0 ? answerIn(JSON.stringify(data)) : found(data[only[0]]);
  return answerIn((onlyFence(reply)?.code ?? text).trim());
}

/** The last JSON in a reply that says something around it. */
export function jsonAmongProse({ text, prose, fences }: Reply): Found | null {
  const fence = fences.at(-1);
  if (fence)
    return /^(?:json\w?)?$/i.test(fence.language)
      ? answerIn(fence.code.trim(), fences.length > 1)
      : null;
  const blocks = jsonBlocksIn(prose);
  const block = blocks.at(-1);
  if (block) return answerIn(text.slice(block.start, block.end), blocks.length > 1);
  const start = prose.search(/\{\s?["']/);
  return start < 0 ? null : answerIn(text.slice(start, bracketsEnd(text, start) ?? 0), true);
}

/** With `onlyField`, the JSON is only a part of what is said, so it cannot stand for the whole reply. */
function answerIn(json: string, onlyField = false): Found | null {
  const data = readData(json);
  const whole = canonicalJson(data);
  if (whole === null) return null;

  const fields = Array.isArray(data)
    ? []
    : Object.entries(withoutExplanations(data, 'reply') as object);
  const [field] = FIELDS.flatMap((name) => fields.filter(([key]) => name.test(key)));
  if (!field) return onlyField ? null : found(whole);
  const value = (data as Record<string, unknown>)[field[0]];
  const others = fields.filter((other) => other !== field);
  return {
    answer: typeof value === 'string' ? value.trim() || '""' : canonicalJson(value)!,
    fields: others.length > 0 ? canonicalJson(Object.fromEntries(others))! : undefined,
  };
}
