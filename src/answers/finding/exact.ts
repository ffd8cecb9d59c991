import { stripMarkup } from '../../text/markup';
import { FENCE } from './code';
import { statementsIn } from './statements';

/** A reply that starts with a tag is data, such as a tool call, unless the tag is its answer. */
const DATA = /^\s*<(?!answer>)/;

/**
 * The stated answer when every character counts. It runs to the end of the reply, because the
 * first sentence of a query or a call may be all that two different ones have in common.
 */
export function statedExactly(text: string): string | null {
  if (DATA.test(text)) return null;
  const [statement] = statementsIn(text);
  if (!statement || isInBrackets(text, statement.start)) return null;
  const answer = statement.isDelimited ? statement.text : stripMarkup(text.slice(statement.start));
  return answer && !answer.includes(FENCE) ? answer : null;
}

/** "The answer is 5" among the arguments of a call is not the reply's own answer. */
function isInBrackets(text: string, index: number): boolean {
  let depth = 0;
  for (const character of text.slice(0, index)) {
    if ('([{'.includes(character)) depth++;
    else if (')]}'.includes(character) && depth > 0) depth--;
  }
  return depth > 0;
}
