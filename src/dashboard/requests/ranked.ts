/** Puts a logged request's scores back beside its text. */
import { afterThinking } from '../../answers/finding/thinking';
import type { LoggedRequest } from '../../api/requests';
import type { CandidateObject } from '../../ranking/request';
import { splitSteps } from '../../ranking/steps';
import type { Ranked } from '../ranking/candidate';

/** The winner first, then by score. */
export function rankedIn({ candidates, text, winner, gold_groups }: LoggedRequest): Ranked[] {
  const ranked = candidates.map(({ group, complete, score, step_scores }, index) => {
    const given = text?.candidates[index];
    const steps =
      given === undefined
        ? step_scores.map((stepScore) => ({ score: stepScore }))
        : stepsOf(given).map((step, at) => ({ text: step, score: step_scores[at] ?? null }));
    const grouped = group !== null && gold_groups?.includes(group) ? ', the gold answer' : '';
    const answer = group === null ? 'no answer' : `group ${group}${grouped}`;
    return { index, score, steps, answer: complete ? answer : 'blank or cut off' };
  });
  const standing = ({ index, score }: Ranked) => (index === winner ? 2 : (score ?? -1));
  return ranked.sort((a, b) => standing(b) - standing(a));
}

/** The log keeps text as it was sent, and only what follows the thinking was scored. */
function stepsOf(given: string | CandidateObject): string[] {
  const { text, steps }: CandidateObject = typeof given === 'string' ? { text: given } : given;
  if (!steps) return splitSteps(afterThinking(text!.replace(/\r\n?/g, '\n')) ?? '');

  const whole = steps.join('\n\n');
  const reply = afterThinking(whole)?.trimStart() ?? '';
  let thinking = whole.length - reply.length;
  if (!whole.slice(0, thinking).trim()) return steps;
  return steps.flatMap((step) => {
    const cut = thinking;
    thinking -= step.length + '\n\n'.length;
    return cut < step.length ? [step.slice(Math.max(0, cut))] : [];
  });
}
