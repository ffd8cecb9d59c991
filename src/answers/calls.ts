/** Tool calls as an answer: one on each line, as `name({"key":"value"})`. */
import { callPart, type ToolCall } from '../conversations/parts';
import { writtenCallsIn } from '../conversations/written-calls';
import { canonicalJson, readJson } from '../text/json';
import { withoutExplanations } from './keys/explanations';

type Calls = readonly Pick<ToolCall, 'name' | 'text'>[];

/** Calls that are made together run side by side, so their order does not count. */
export const callsAnswer = (calls: Calls): string =>
  calls
    .map(({ text }) => text)
    .sort()
    .join('\n');

/** No text has such a key, so a reply that only describes a call never votes with one. */
export function callsKey(calls: Calls, isExact = false): string {
  return `\0calls\n${callsAnswer(isExact ? calls : calls.map(withDecidingArguments))}`;
}

/** Longer arguments are compared whole, so that a key never costs more than milliseconds. */
const MAX_LENGTH = 50_000;

function withDecidingArguments(call: Calls[number]): Calls[number] {
  const { name, text } = call;
  const input = text.length > MAX_LENGTH ? undefined : readJson(text.slice(name.length + 1, -1));
  const json = input === undefined ? null : canonicalJson(withoutExplanations(input, 'call'));
  return json === null ? call : { name, text: `${name}(${json})` };
}

/** The calls that a gold answer writes out, as `answer` shows them or as a model would. Else null. */
export function callsInGold(gold: string): Calls | null {
  const calls = gold.split(/(?<=\))\s*\n\s*/).map((call) => {
    const [, name, input] = /^([\w.:-]+)\(([^]*)\)$/.exec(call.trim()) ?? [];
    return name && readJson(input!.trim() || '{}') !== undefined ? callPart(name, input) : null;
  });
  return calls.every((call) => call !== null) ? calls : (writtenCallsIn(gold)?.calls ?? null);
}
