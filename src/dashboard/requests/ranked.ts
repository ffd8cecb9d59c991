import type { LoggedRequest } from '../../server/routes/requests';
import type { Ranked } from '../ranking/candidate';

/** A logged request's candidates: the winner first, then by score. */
export function rankedIn({ candidates, winner, gold_groups }: LoggedRequest): Ranked[] {
  const ranked = candidates.map((candidate, index) => {
    const { group, complete, score, step_scores } = candidate;
    const steps =
      candidate.steps?.map((text, at) => ({ text, score: step_scores[at] ?? null })) ??
      step_scores.map((stepScore) => ({ score: stepScore }));
    const grouped = group !== null && gold_groups?.includes(group) ? ', the gold answer' : '';
    const answer = group === null ? 'no answer' : `group ${group}${grouped}`;
    return { index, score, steps, answer: complete ? answer : 'blank or cut off' };
  });
  const standing = ({ index, score }: Ranked) => (index === winner ? 2 : (score ?? -1));
  return ranked.sort((a, b) => standing(b) - standing(a));
}
