/** JSON, bare or fenced, and DSPy's fields: the answer field where there is one, else all of it. */
import { bracketsEnd, jsonBlocksIn } from '../../text/data-blocks';
import { canonicalJson } from '../../text/json';
import { readData } from '../../text/python';
import { decidingFields, labelsARemark, withoutExplanations } from '../keys/explanations';
import { found, type Found } from './found';
import type { Reply } from './reply';
import { ANSWER } from './words';

/** Best first. `draft_answer` and `second_best_answer` are neither. */
const FIELDS = [`final[ _-]?${ANSWER}`, `(?:correct[ _-]?)?${ANSWER}`].map((name) => ({
  name: new RegExp(`^${name}$`, 'i'),
  written: new RegExp(String.raw`["']${name}["']\s{0,9}:\s{0,99}`, 'gi'),
}));

/** A reply that is fields and nothing else. */
export function jsonAnswer({ text, fences }: Reply): Found | null {
  const [fence] = fences;
  const isAllFence = fence?.start === 0 && fence.end === text.length;
  return dspyAnswer(text) ?? answerIn((isAllFence ? fence.code : text).trim());
}

function dspyAnswer(text: string): Found | null {
  const sections = text
    .split('[[ ## ')
    .slice(1)
    .map((section) => section.split(' ## ]]', 2).map((part) => part.trim()));
  const data = Object.fromEntries(sections.filter(([, value]) => value)) as Record<string, string>;
  const [only, ...others] = decidingFields(data, 'reply');
  return others.length > 0 ? answerIn(JSON.stringify(data)) : found(only?.[1] as string);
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
  return /\{\s?["']/.test(prose) ? writtenField(prose) : null;
}

/** With `onlyField`, the JSON is one block of several, so it cannot stand for the whole reply. */
function answerIn(json: string, onlyField = false): Found | null {
  const data = readData(json);
  const whole = canonicalJson(data);
  if (whole === null) return json.startsWith('{') ? writtenField(json) : null;

  const fields = Array.isArray(data)
    ? []
    : Object.entries(withoutExplanations(data, 'reply') as object);
  const [field] = FIELDS.flatMap(({ name }) => fields.filter(([key]) => name.test(key)));
  if (!field) return onlyField ? null : found(whole);
  const value = (data as Record<string, unknown>)[field[0]];
  const others = fields.filter((other) => other !== field);
  return {
    answer: typeof value === 'string' ? value.trim() || '""' : canonicalJson(value)!,
    fields: others.length > 0 ? canonicalJson(Object.fromEntries(others))! : undefined,
  };
}

const STRING = /^(["'])((?:\\.|(?!\1\s{0,99}[,}])[^\\]){0,2000})\1\s{0,99}[,}]/s;

/** The answer field of JSON that is broken elsewhere, as by a line break in the reasoning. */
function writtenField(json: string): Found | null {
  const [field] = FIELDS.flatMap(({ written }) => [...json.matchAll(written)].slice(-1));
  if (!field) return null;
  const rest = json.slice(field.index + field[0].length);
  const value = /^[[{]/.test(rest)
    ? rest.slice(0, bracketsEnd(rest, 0) ?? 0)
    : (STRING.exec(rest)?.[2]
        ?.replace(/\\(["'\\])/g, '$1')
        .trim() ?? /^[\w.-]{1,99}(?=\s{0,99}[,}])/.exec(rest)?.[0]);
  // Other fields cannot be compared, so a reply that has any is not read.
  const names = json
    .replace(value ?? '', '')
    .match(new RegExp(`(?<=[{,]\\s{0,99}${field[0][0]!})[\\w ]{1,40}(?=["']:)`, 'g'));
  return names?.every(labelsARemark) ? found(value) : null;
}
