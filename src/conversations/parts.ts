/** The one form that every provider's content is read into. A model's thinking has no part in it. */
import { canonicalJson, readJson } from '../text/json';

export type Part =
  | { kind: 'text' | 'refusal'; text: string }
  | ToolCall
  | { kind: 'result'; parts: Part[] }
  | Unreadable;

export interface ToolCall {
  kind: 'call';
  /** As `name({"key":"value"})`, with the arguments in canonical JSON. */
  text: string;
  /** False when the arguments are not JSON, so that nobody could run it. */
  valid: boolean;
  /** True when the provider has already run it, as with its own web search. */
  hosted: boolean;
}

/** Content that a scorer cannot read. */
export interface Unreadable {
  kind: 'unreadable';
  what: 'an image' | 'audio' | 'a file' | 'a part of an unknown type';
  /** The object that the caller sent for it. */
  source: Fields;
}

/** A provider's object. Any field may be missing, null or of a type that we do not expect. */
export type Fields = Readonly<Record<string, unknown>>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : {});

export const listIn = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);

export const stringIn = (value: unknown): string => (typeof value === 'string' ? value : '');

export function textPart(text: unknown, kind: 'text' | 'refusal' = 'text'): Part[] {
  return typeof text === 'string' && text ? [{ kind, text }] : [];
}

/** Text as it is, and any other value as JSON. */
export function dataPart(value: unknown): Part[] {
  return value == null ? [] : textPart(typeof value === 'string' ? value : JSON.stringify(value));
}

/** `input` is the arguments, or a string of JSON that holds them. */
export function callPart(name: unknown, input: unknown, hosted = false): ToolCall {
  const value = typeof input === 'string' ? readJson(input.trim() || '{}') : (input ?? {});
  const json = canonicalJson(value);
  const text = `${stringIn(name)}(${json ?? stringIn(input)})`;
  return { kind: 'call', text, valid: json !== null, hosted };
}

export function unreadable(what: Unreadable['what'], source: Fields): Part[] {
  return [{ kind: 'unreadable', what, source }];
}

/** Every unreadable part, those in tools' results too. */
export function unreadableIn(parts: readonly Part[]): Unreadable[] {
  return parts.flatMap((part) => {
    if (part.kind === 'result') return unreadableIn(part.parts);
    return part.kind === 'unreadable' ? [part] : [];
  });
}

/** Reads the content that a part holds in turn, such as a tool's result. */
export type ReadContent = (content: unknown) => Part[];

/** Reads one provider's part. Undefined when the part is not that provider's. */
export type ReadPart = (part: Fields, readContent: ReadContent) => Part[] | undefined;

/** A copy of an unreadable part with its long strings, such as base64 data, cut short. */
export function withoutPayload({ source }: Unreadable): object {
  const shorten = (key: string, value: unknown): unknown =>
    typeof value === 'string' && value.length > MAX_KEPT && key !== 'transcript'
      ? '[left out]'
      : value;
  return JSON.parse(JSON.stringify(source, shorten)) as object;
}

/** Enough for a URL or a file's id. */
const MAX_KEPT = 2048;
