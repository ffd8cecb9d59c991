/** Tool calls that a model wrote as text, because it was asked to or its server did not parse them. */
import { withoutSpecialTokens } from '../text/characters';
import { fencesIn } from '../text/fences';
import { readJson } from '../text/json';
import { readData, readPythonCalls } from '../text/python';
import { proseOf } from '../text/spans';
import { callPart, fieldsOf, isFields, type ToolCall } from './parts';

export interface WrittenCalls {
  calls: ToolCall[];
  /** The part of the reply that makes them. */
  source: string;
  /** True for a bare `name(key=value)`, which may as well be a line of Python. */
  mayBeCode?: boolean;
}

/** A longer reply is not searched, which bounds the work on any input. */
const MAX_LENGTH = 50_000;

/** What opens and closes a call for Qwen, Hermes, GLM, Mistral, Llama, Liquid, Granite and Claude. */
const TAG =
  /(<\/?(?:\w{1,10}:)?(?:tool_?calls?|function_calls?)>|<\|(?:tool_call(?:_start|_end)?|python_tag)\|>|\[TOOL_CALLS\]|<(?:function=|invoke name=")[^\s">]{1,200}"?>|<\/(?:function|invoke)>)/i;

/** Null unless every call that the reply begins can be read. */
export function writtenCallsIn(reply: string): WrittenCalls | null {
  if (reply.length > MAX_LENGTH) return null;
  if (TAG.test(reply)) {
    // In code, a tag is only being talked about, unless that is all of the reply.
    const inner = /^```\w*\n([^]*)\n```$/.exec(reply)?.[1] ?? reply;
    const start = proseOf(inner).search(TAG);
    if (start >= 0) return written(inner.slice(start), taggedCalls);
  }
  const text = withoutSpecialTokens(reply).trimEnd();
  if (!/[)\]}`]$/.test(text)) return null;

  const fence = fencesIn(text).at(-1);
  if (fence) {
    const isCall = /^\s*[[{]/.test(fence.code) || fence.language === 'tool_code';
    return isCall && fence.end === text.length ? written(fence.code, callsIn) : null;
  }
  if (/^[\w.-]+\(/.test(text)) {
    const bare = written(text, callsIn);
    return bare && { ...bare, mayBeCode: true };
  }
  // A few words may come first.
  const start = text.search(/^[[{]/m);
  return start < 0 ? null : written(text.slice(start), callsIn);
}

function written(source: string, read: (text: string) => ToolCall[] | null): WrittenCalls | null {
  const calls = read(source.trim());
  return calls?.length ? { calls, source: source.trim() } : null;
}

function taggedCalls(text: string): ToolCall[] | null {
  const [, ...pieces] = text.split(TAG);
  const calls: ToolCall[] = [];
  for (let at = 0; at < pieces.length; at += 2) {
    const [tag, body] = [pieces[at]!, withoutSpecialTokens(pieces[at + 1]!).trim()];
    const name = /[="]([^">]+)"?>$/.exec(tag)?.[1];
    if (/^<\/|_end/.test(tag) || (!name && !body)) continue;
    // Mistral and GLM put the name first: `name[ARGS]{…}`, `name<arg_key>…`.
    const [lead, opening] = /^([\w.-]+)\s*(?:\[ARGS\]|(?=\{|<arg_key>|$))/.exec(body) ?? [];
    const read = name
      ? namedCall(name, body)
      : opening
        ? namedCall(opening, body.slice(lead!.length))
        : callsIn(body);
    if (!read) return null;
    calls.push(...read);
  }
  return calls;
}

const PARAMETER =
  /<parameter(?:=| name=")([^\s">]{1,200})"?>|<arg_key>([^<]{1,200})<\/arg_key>\s*<arg_value>/;

/** `body` is JSON, or an element for each argument. */
function namedCall(name: string, body: string): ToolCall[] | null {
  if (body.startsWith('{')) {
    const data = readData(body);
    return data ? [callPart(name, data)] : null;
  }
  const [before, ...pieces] = body.split(PARAMETER);
  if (before!.trim()) return null;
  const input: [string, unknown][] = [];
  for (let at = 0; at < pieces.length; at += 3) {
    const value = pieces[at + 2]!.trim()
      .replace(/<\/(?:parameter|arg_value)>$/, '')
      .trim();
    // An element does not say its value's type, so what reads as JSON is taken to be that.
    input.push([pieces[at] ?? pieces[at + 1]!, readJson(value) ?? value]);
  }
  return [callPart(name, Object.fromEntries(input))];
}

/** One call or a list of them, in JSON or in Python. */
function callsIn(text: string): ToolCall[] | null {
  const value = readData(text) ?? readPythonCalls(text);
  const calls = [value].flat(2).map(callOf);
  return calls.every((call) => call !== null) ? calls : null;
}

/** `{ name, arguments }`, or Llama's `{ name, parameters }`. With any more to it, it is only data. */
function callOf(value: unknown): ToolCall | null {
  const { id, type, ...outer } = fieldsOf(value);
  const { name, ...rest } = isFields(outer.function) ? outer.function : outer;
  const input = rest.arguments ?? rest.parameters;
  const isCall = typeof name === 'string' && Object.keys(rest).length === 1 && input != null;
  const call = isCall ? callPart(name, input) : null;
  return call && !call.flaw && !call.name.includes(' ') ? call : null;
}
