/** JSON, bare or fenced: its answer field where it has one, else all of it. */
import { bracketsEnd, jsonBlocksIn } from '../../text/data-blocks';
import { canonicalJson } from '../../text/json';
import { readData } from '../keys/code';
import { found, type Found } from './found';
import type { Reply } from './reply';
import { ANSWER } from './words';

/** Best first. `draft_answer` and `second_best_answer` are neither. */
const FIELDS = [`final[ _-]?${ANSWER}`, `(?:correct[ _-]?)?${ANSWER}`].map((name) => ({
  name: new RegExp(`^${name}$`, 'i'),
  written: new RegExp(String.raw`["']${name}["']\s{0,9}:\s{0,99}`, 'gi'),
}));

/** A reply that is JSON and nothing else. */
export function jsonAnswer({ text, fences }: Reply): Found | null {
  const [fence] = fences;
  const isAllFence = fence?.start === 0 && fence.end === text.length;
  return answerIn((isAllFence ? fence.code : text).trim());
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
  return /\{\s?["']/.test(prose) ? found(writtenField(prose)) : null;
}

/** With `onlyField`, the JSON is one block of several, so it cannot stand for the whole reply. */
function answerIn(json: string, onlyField = false): Found | null {
  const data = readData(json);
  if (data === undefined) return json.startsWith('{') ? found(writtenField(json)) : null;

  const fields = Array.isArray(data) ? [] : Object.entries(data as object);
  const [field] = FIELDS.flatMap(({ name }) => fields.filter(([key]) => name.test(key)));
  if (!field) return onlyField ? null : found(canonicalJson(data));
  const value: unknown = field[1];
  return found(typeof value === 'string' ? value.trim() || '""' : canonicalJson(value));
}

const STRING = /^(["'])((?:\\.|(?!\1\s{0,99}[,}])[^\\]){0,2000})\1\s{0,99}[,}]/s;

/** The answer field of JSON that is broken elsewhere, as by a line break in the reasoning. */
function writtenField(json: string): string | null {
  const [field] = FIELDS.flatMap(({ written }) => [...json.matchAll(written)].slice(-1));
  if (!field) return null;
  const rest = json.slice(field.index + field[0].length);
  if (/^[[{]/.test(rest)) return rest.slice(0, bracketsEnd(rest, 0) ?? 0);
  const string = STRING.exec(rest)?.[2];
  if (string !== undefined) return string.replace(/\\(["'\\])/g, '$1').trim();
  return /^[\w.-]{1,99}(?=\s{0,99}[,}])/.exec(rest)?.[0] ?? null;
}
