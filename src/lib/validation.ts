import * as z from 'zod';
import { StepvoteError, type ErrorCode } from './errors';

/** UTF-8, with or without a byte-order mark. `source` names the bytes in an error. */
export function decodeText(bytes: ArrayBuffer | Uint8Array, source: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: false }).decode(bytes);
  } catch {
    throw new StepvoteError('invalid_json', `${source} is not UTF-8 text.`);
  }
}

export function parseJson(bytes: ArrayBuffer | Uint8Array, source: string): unknown {
  const text = decodeText(bytes, source);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new StepvoteError(
      'invalid_json',
      `${source} is not valid JSON: ${(error as Error).message}`,
    );
  }
}

/** Parses `value`, or throws an error that names the first field at fault. */
export function validate<T extends z.ZodType>(
  schema: T,
  value: unknown,
  code: ErrorCode = 'invalid_request',
): z.output<T> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { path, message } = explain(result.error.issues);
  throw new StepvoteError(code, message, z.core.toDotPath(path) || undefined);
}

function explain(issues: readonly z.core.$ZodIssue[]): { path: PropertyKey[]; message: string } {
  // A misspelt field also shows up as a missing one, and the misspelling is the cause.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0]!;
  if (issue.code === 'unrecognized_keys') {
    return { path: [...issue.path, issue.keys[0]!.slice(0, 100)], message: 'unknown field' };
  }
  if (issue.code === 'invalid_key') return { ...explain(issue.issues), path: issue.path };
  if (issue.code === 'invalid_union') {
    // The branch that the writer meant is the one whose type matched.
    const meant = issue.errors.find(
      ([first]) => first?.code !== 'invalid_type' || first.path.length,
    );
    if (meant) {
      const { path, message } = explain(meant);
      return { path: [...issue.path, ...path], message };
    }
  }
  return issue;
}

/** A list of 1 to `max` items. A longer one is refused without checking each of its items. */
export function listOf<T extends z.ZodType>(item: T, max: number, min = 1) {
  return z.preprocess(
    (value) => (Array.isArray(value) ? value.slice(0, max + 1) : value),
    z.array(item).min(min, `needs at least ${min}`).max(max, `holds more than the limit of ${max}`),
  );
}

/** A list of any length. Checking stops at the first bad item, so that errors cannot pile up. */
export function longListOf<T extends z.ZodType>(item: T) {
  return z.preprocess((value) => {
    if (!Array.isArray(value) || value.length <= SHORT_LIST) return value;
    const bad = value.findIndex((entry) => !item.safeParse(entry).success);
    return bad < 0 ? (value as unknown) : value.slice(0, bad + 1);
  }, z.array(item));
}

const SHORT_LIST = 512;
