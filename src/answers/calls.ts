/** Tool calls as an answer: one on each line, as `name({"key":"value"})`. */
import { canonicalJson, readJson } from '../text/json';

/** Calls that are made together run side by side, so their order does not count. */
export const callsAnswer = (calls: readonly string[]): string => calls.toSorted().join('\n');

/** No text has such a key, so a reply that only describes a call never votes with one. */
export const callsKey = (answer: string): string => `\0calls\n${answer}`;

/** The key of the calls that a gold answer writes out, with any key order and spacing. Else null. */
export function keyOfWrittenCalls(gold: string): string | null {
  const calls = gold.split(/(?<=\))\s*\n\s*/).map((call) => {
    const [, name, input] = /^([\w.:-]+)\(([^]*)\)$/.exec(call.trim()) ?? [];
    const json = name && canonicalJson(readJson(input!.trim() || '{}'));
    return json ? `${name}(${json})` : null;
  });
  return calls.every((call) => call !== null) ? callsKey(callsAnswer(calls)) : null;
}
