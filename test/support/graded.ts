/** Simulated pools whose truth is known: right answers agree, and tend to score higher. */
import { range } from '../../src/lib/numbers';
import type { Random } from '../../src/lib/random';

/** The right answer is 0. The models `weak-*` often agree on the wrong answer 1. */
export function simulatedPool(random: Random, size = 4) {
  const ease = random();
  return range(size).map((index) => {
    const model = index % 4 === 3 ? 'strong' : `weak-${index % 4}`;
    const right = random() < (model === 'strong' ? 0.7 + 0.3 * ease : 0.6 * ease);
    const answer = right ? 0 : random() < 0.7 ? 1 : 2 + index;
    const score = Number((0.05 + 0.7 * random() + (right ? 0.2 : 0)).toFixed(3));
    return { model, answer, score };
  });
}
