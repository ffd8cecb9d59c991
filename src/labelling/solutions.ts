/** Turns a pool file's row into solutions with labelled steps. */
import { readGold } from '../answers/grading';
import { gradeByGold } from '../evaluation/grading';
import { chatOf, requestOf, type PoolRecord } from '../evaluation/records';
import { readPool } from '../ranking/pool';
import { firstBadStep, judgePrompt } from './first-bad-step';
import type { Labeller } from './labeller';

/** A row of a step file. */
export interface Solution {
  id: string;
  category?: string | null;
  question: string;
  steps: string[];
  error_steps: number[];
  /** Whether its final answer is right. */
  correct?: boolean;
}

export async function labelSteps(
  record: PoolRecord,
  id: string,
  labeller: Labeller,
): Promise<Solution[]> {
  const { gold, domain } = record;
  if (gold == null) return labeller.drop('questions without a gold answer');
  const candidates =
    record.candidates ??
    (await labeller.generate(id, chatOf(record))).map(({ text, cutOff }) => ({
      text,
      finish_reason: cutOff ? 'length' : 'stop',
    }));
  if (candidates.length === 0) return [];

  // A gold answer says that this is no open-ended pool.
  const answer_format = (record.answer_format ?? 'auto') === 'auto' ? 'math' : record.answer_format;
  const pool = readPool(requestOf({ ...record, candidates, answer_format }));
  const right = gradeByGold(pool, gold);
  const question = [...pool.prompt.history, pool.prompt.question].join('\n\n');
  const shownGold = pool.rules ? readGold(gold, pool.rules) : gold;

  const labelled = pool.candidates.map(async ({ steps, complete }, index) => {
    if (!complete) return labeller.drop('chains that are blank or cut off');
    const content = judgePrompt(question, shownGold, steps);
    const [reply] = await labeller.judge([{ role: 'user', content }], 1);
    if (!reply) return [];
    const bad = firstBadStep(reply, steps.length);
    if (bad === null) return labeller.drop('chains whose verdict is unreadable or out of range');
    const correct = pool.rules ? right[index] : undefined;
    return [
      {
        id: `${id}/${index}`,
        category: domain,
        question,
        steps,
        error_steps: bad < 0 ? [] : [bad],
        correct,
      },
    ];
  });
  return (await Promise.all(labelled)).flat();
}
