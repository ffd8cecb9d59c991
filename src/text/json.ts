/** One spelling for each JSON value, whatever its key order, spacing or escapes. */
import { isSafeNumber, LosslessNumber, parse } from 'lossless-json';

/** Far deeper than real data, and far from where writing a value as JSON overflows the stack. */
export const MAX_DEPTH = 100;

export function isNestedTooDeeply(value: unknown, depth = MAX_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => isNestedTooDeeply(inner, depth - 1));
}

/** A number with more digits than a double holds keeps them all: it may be an id. */
const parseNumber = (digits: string): number | LosslessNumber =>
  isSafeNumber(digits) ? Number(digits) : new LosslessNumber(digits);

/** The value of a JSON text. Undefined when it is not JSON, or is nested too deeply to use. */
export function readJson(text: string): unknown {
  try {
    return parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });
  } catch {
    return undefined;
  }
}

/** A value as JSON with sorted keys and no spaces. Null for undefined, or for too deep a value. */
export function canonicalJson(value: unknown, depth = MAX_DEPTH): string | null {
  if (value === undefined || depth < 0) return null;
  if (value instanceof LosslessNumber) return value.value;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);

  const isList = Array.isArray(value);
  const entries = Object.entries(value);
  if (!isList) entries.sort(([a], [b]) => (a < b ? -1 : 1));
  const members: string[] = [];
  for (const [key, member] of entries) {
    const json = canonicalJson(member, depth - 1);
    if (json === null) return null;
    members.push(isList ? json : `${JSON.stringify(key)}:${json}`);
  }
  return isList ? `[${members.join(',')}]` : `{${members.join(',')}}`;
}
