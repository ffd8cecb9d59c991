import { sum } from '../../lib/numbers';
import { codeOf } from '../../text/fences';
import { isSql } from '../keys/code';
import type { Found } from './found';
import type { Reply } from './reply';

/** Around this much prose any code is the point. Past it, code must be a tenth of the reply. */
const SHORT_PROSE = 400;

/** It starts the reply, or follows a line that brings it in. "Select a file from the menu" is English. */
const UNFENCED_SQL =
  /(?<=^|:\s{1,9})(?:--|(?:SELECT|WITH|INSERT|UPDATE|DELETE|CREATE|ALTER|DROP)\s)|^(?:select|with)\s/;

/** A reply's code, all of its blocks together, unless it is only an example in an essay. */
export function codeAnswer({ text, fences }: Reply): Found | null {
  const sql = fences.length === 0 ? text.search(UNFENCED_SQL) : -1;
  if (sql >= 0 && isSql(text.slice(sql))) return { answer: text.slice(sql), kind: 'code' };
  if (fences.length === 0 || !fences.every(({ closed }) => closed)) return null;
  const answer = fences.map(codeOf).join('\n').trim();
  const prose = text.length - sum(fences.map(({ start, end }) => end - start));
  const isThePoint = prose <= SHORT_PROSE || answer.length * 10 >= prose;
  return answer && isThePoint ? { answer, kind: 'code' } : null;
}
