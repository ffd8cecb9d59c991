/** The answer when every character counts: what the reply states, else all of it. */
import { isBalanced } from '../../text/brackets';
import { stripMarkup } from '../../text/markup';
import { jsonKey } from '../keys/code';
import type { Cues } from '../question/cues';
import { found, type Found } from './found';
import { onlyFence, prepare, SEARCHED, type Reply } from './reply';
import { taggedText } from './stated';
import { statementsIn } from './statements';

export function exactAnswer(text: string, cues: Cues): Found | null {
  const whole = text.trim();
  if (whole.length > SEARCHED || jsonKey(whole, true) !== null) return found(whole);
  const reply = prepare(whole, cues);
  const fence = onlyFence(reply);
  if (fence) return found(fence.code.trim());
  // A reply that starts with a tag is data, such as a tool call, unless the tag is its answer.
  const isData = /^<(?!answer>)/.test(whole);
  return found((isData ? null : (taggedText(reply) ?? statedExactly(reply))) ?? whole);
}

/** It runs to the end of the reply: the first line may be all that two queries have in common. */
function statedExactly(reply: Reply): string | null {
  const statement = statementsIn(reply).at(-1);
  // "The answer is 5" among the arguments of a call is not the reply's own answer.
  if (!statement || !isBalanced(reply.prose.slice(0, statement.start))) return null;
  if (statement.shape === 'box' || statement.shape === 'code') return statement.text || null;
  return stripMarkup(reply.text.slice(statement.end)) || null;
}
