/** Grades a logged request against a gold answer, and records feedback. */
import { optionKey, readAnswer } from '../../answers';
import { gradingKeys, matchesGold, readGold } from '../../answers/grading';
import { majorityGroup } from '../../ranking/vote';
import { ballotsIn } from '../store/entry';
import { writeFeedback, type Feedback, type Grade } from '../store/feedback';
import { readRow, type Database } from '../store/log';
import type { Row } from '../store/schema';
import type { Hash } from './hash';

/** Says whether the served answer was right, as far as is known. Undefined when there is no row. */
export async function recordFeedback(
  db: Database,
  hash: Hash,
  feedback: Feedback,
): Promise<{ correct: boolean | null } | undefined> {
  const row = await readRow(db, feedback.id);
  if (!row) return undefined;
  const grade = feedback.gold == null ? undefined : await gradeRow(row, feedback.gold, hash);
  await writeFeedback(db, row, feedback, grade);
  return { correct: (grade ?? row).correct };
}

async function gradeRow(row: Row, gold: string, hash: Hash): Promise<Grade> {
  const goldGroups = await groupsMatching(gold, row, hash);
  const isGold = (group?: number | null) => group != null && goldGroups.includes(group);
  const ballots = ballotsIn(row);
  return {
    goldGroups,
    correct: row.winner !== null && isGold(ballots[row.winner]!.group),
    majorityCorrect: isGold(majorityGroup(ballots)),
  };
}

/** The row has only hashes, so the gold answer is hashed in the same way and compared as one. */
async function groupsMatching(
  gold: string,
  { id, answer_format: format, answers, options }: Row,
  hash: Hash,
): Promise<number[]> {
  if (format === 'none') return [];
  const reading = { format, options: options?.map(() => '') };
  const byText = options ? options.indexOf(await hash(id, optionKey(gold))) : -1;
  const isLetter = gold.trim().length === 1 && readAnswer(gold, reading) !== null;
  const answer =
    byText >= 0 && !isLetter ? String.fromCharCode(65 + byText) : readGold(gold, reading);
  const expected = await Promise.all(gradingKeys(answer, reading).map((key) => hash(id, key)));
  return answers.flatMap((keys, group) => (matchesGold(keys, expected) ? [group] : []));
}
