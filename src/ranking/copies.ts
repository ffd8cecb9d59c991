/** Copies of one long text, as a model writes at temperature 0. To a fit they are one piece of evidence. */
import { groupBy, range } from '../lib/numbers';
import { wholeTextOf, type Candidate } from './candidate';
import type { Ballot, Role } from './vote';

/** Independent samples often repeat a shorter reply word for word, and each is then a vote. */
const LONG_CHARACTERS = 100;

/** Each candidate's `copyOf`. */
export function findCopies(
  candidates: readonly (Candidate & Pick<Ballot, 'group'>)[],
): Role['copyOf'][] {
  const keys = candidates.map((candidate, index) =>
    candidate.complete && candidate.text.length >= LONG_CHARACTERS
      ? `${candidate.group} ${wholeTextOf(candidate).replace(/\s{2,}|[^\S ]/g, ' ')}`
      : index,
  );
  const alike = groupBy(range(keys.length), (index) => keys[index]);
  return keys.map((key) => (alike.get(key)!.length > 1 ? alike.get(key)![0] : undefined));
}

/** The indices of each set of copies. */
export function copiesIn(pool: readonly Role[]): number[][] {
  return piecesOf(pool).filter(({ length }) => length > 1);
}

/** The indices of each piece of evidence: one candidate, or a set of copies. */
export function piecesOf(pool: readonly Role[]): number[][] {
  return [...groupBy(range(pool.length), (index) => pool[index]!.copyOf ?? -1 - index).values()];
}
