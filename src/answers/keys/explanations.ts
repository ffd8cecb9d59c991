/** The fields of JSON, or of a call's arguments, that only explain the others and so split no vote. */
import { isFields, type Fields } from '../../conversations/parts';
import { anyOf } from '../../text/rewrite';

/** A field's name in any case style, with a prefix such as `brief_` or `label_`. */
const named = (names: string): RegExp => new RegExp(`(?:^| )${anyOf(names)}$`);
const spaced = (name: string): string =>
  name
    .slice(-64)
    .replace(/(?<=[a-z])(?=[A-Z])|[_-]/g, ' ')
    .toLowerCase();

const EXPLAINS =
  named(`reasoning rationale explanations? justification thoughts? thinking thought~process
  scratchpad why reasoning~steps begründung explicación razonamiento explication raisonnement 理由 解释 推理`);

/** As one word, such as `"reason": "fraud"`, these are a choice from a list. */
const EXPLAINS_IN_PROSE = named('reasons? analysis');

/** Beside a result these are its working. Elsewhere they are the point: a recipe's steps, an HTTP method. */
const WORKING = /^(?:steps|method|approach|work(?:ings?)?|calculations?|solution|draft answer)$/;
const RESULT = /^(?:final )?(?:answer|result)$/;

/** How sure a reply is. In a call it may be a setting, as that of an interval. */
const CONFIDENCE = /^confidence(?: score| level)?$/;

/** Whether a label in a reply's text, such as "Explanation:", brings in a remark on its answer. */
export const labelsARemark = (label: string): boolean =>
  [EXPLAINS, EXPLAINS_IN_PROSE, WORKING, CONFIDENCE].some((names) => names.test(spaced(label))) ||
  /answer|^(?:notes?|sources?|references?|check|verification|proof)$/i.test(label);

/** An object that has nothing else keeps them: there they are its content. */
export function withoutExplanations(value: unknown, of: 'reply' | 'call'): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutExplanations(item, of));
  // A number too long for a double is an object too.
  if (!isFields(value) || value.isLosslessNumber === true) return value;
  const kept = decidingFields(value, of);
  const fields = kept.length > 0 ? kept : Object.entries(value);
  return Object.fromEntries(fields.map(([name, inner]) => [name, withoutExplanations(inner, of)]));
}

export function decidingFields(object: Fields, of: 'reply' | 'call'): [string, unknown][] {
  const hasResult = Object.keys(object).some((name) => RESULT.test(spaced(name)));
  return Object.entries(object).filter(([field, value]) => {
    const name = spaced(field);
    if (CONFIDENCE.test(name)) return of === 'call';
    // `"show_reasoning": true` and `"steps": 3` are settings.
    if (typeof value !== 'string' && typeof value !== 'object') return true;
    const isProse = [value]
      .flat()
      .some((text) => typeof text === 'string' && /\S \S|[.。]$/.test(text));
    return !(
      EXPLAINS.test(name) ||
      (EXPLAINS_IN_PROSE.test(name) && isProse) ||
      (WORKING.test(name) && hasResult)
    );
  });
}
