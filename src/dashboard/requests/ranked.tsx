import type { LoggedRequest } from '../../server/routes/requests';
import type { Ranked } from '../ranking/candidate';
import { Answer } from '../text/rich-text';

/** A logged request's candidates: the winner first, then by score. */
export function rankedIn({ candidates, winner, gold_groups }: LoggedRequest): Ranked[] {
  const ranked = candidates.map((candidate, index) => {
    const { group, complete, score, step_scores, answer } = candidate;
    const steps =
      candidate.steps?.map((text, at) => ({ text, score: step_scores[at] ?? null })) ??
      step_scores.map((stepScore) => ({ score: stepScore }));
    if (!complete) return { index, score, steps, answer: 'blank or cut off' };
    if (group === null) return { index, score, steps, answer: 'no answer' };
    const described = (
      <>
        {answer === undefined ? (
          `group ${group}`
        ) : (
          <>
            answers <Answer>{answer}</Answer>
          </>
        )}
        {gold_groups?.includes(group) && ', the gold answer'}
      </>
    );
    return { index, score, steps, answer: described };
  });
  const standing = ({ index, score }: Ranked) => (index === winner ? 2 : (score ?? -1));
  return ranked.sort((a, b) => standing(b) - standing(a));
}
