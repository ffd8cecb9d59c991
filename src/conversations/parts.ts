/** The one form that every provider's content is read into. A model's thinking has no part in it. */
import { canonicalJson, readJson } from '../text/json';

export type Part =
  | { kind: 'text' | 'refusal'; text: string }
  | ToolCall
  | { kind: 'result'; parts: Part[] }
  | Unreadable;

export interface ToolCall {
  kind: 'call';
  name: string;
  /** As `name({"key":"value"})`, with the arguments in canonical JSON. */
  text: string;
  /** Why nobody could run it, worded to follow "the reply". */
  flaw?: string;
  /** True when the provider has already run it, as with its own web search. */
  hosted?: boolean;
  /** True for a tool that the provider defines, which has no name among the caller's. */
  builtIn?: boolean;
}

/** Content that a scorer cannot read. */
export interface Unreadable {
  kind: 'unreadable';
  what:
    'an image' | 'audio' | 'a file' | 'a part of an unknown type' | 'a call of an unknown shape';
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
export function callPart(
  tool: unknown,
  input: unknown,
  traits: Pick<ToolCall, 'hosted' | 'builtIn'> = {},
): ToolCall {
  const name = stringIn(tool);
  const value = typeof input === 'string' ? readJson(input.trim() || '{}') : (input ?? {});
  const json = canonicalJson(value);
  const call = {
    kind: 'call',
    name,
    text: `${name}(${json ?? stringIn(input)})`,
    ...traits,
  } as const;
  // A server that parses calls badly leaves a special token or a bracket in the name.
  if (/^\s*$|[<>|(){}[\]"\n]/.test(name)) return { ...call, flaw: NO_SUCH_TOOL };
  const isUsable = json !== null && (json.startsWith('{') || traits.builtIn);
  return isUsable ? call : { ...call, flaw: 'has arguments that are not a JSON object' };
}

export const NO_SUCH_TOOL = "calls a name that is no tool's";

/** A call to a tool that takes any text, which is shown as a JSON string. */
export function freeTextCall(name: string, input: unknown): ToolCall {
  return { kind: 'call', name, text: `${name}(${JSON.stringify(stringIn(input))})` };
}

export function mediaPart(mimeType: unknown, source: Fields): Part[] {
  const [kind] = stringIn(mimeType).split('/', 1);
  return unreadable(kind === 'image' ? 'an image' : kind === 'audio' ? kind : 'a file', source);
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
    isBytes(value) || (typeof value === 'string' && value.length > MAX_KEPT && key !== 'transcript')
      ? '[left out]'
      : value;
  return JSON.parse(JSON.stringify(source, shorten)) as object;
}

/** As JSON, a `Buffer` holds a list of numbers, and a `Uint8Array` is an object with a key for each. */
const isBytes = (value: unknown): boolean =>
  typeof value === 'object' && value !== null && typeof (value as number[])[0] === 'number';

/** Enough for a URL or a file's id. */
const MAX_KEPT = 2048;
