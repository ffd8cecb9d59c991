/** Grades a logged request against a gold answer, and records feedback. */
import {
  goldKeys,
  KEY_VERSION,
  keysOfOptionText,
  matchesGold,
  readGold,
} from '../../answers/grading';
import { letterAt } from '../../conversations/options';
import type { FeedbackReply } from '../../experiments/feedback';
import { StepvoteError } from '../../lib/errors';
import { majorityOf } from '../../ranking/vote';
import { ballotsIn } from '../store/entry';
import { writeFeedback, type Feedback, type Grade } from '../store/feedback';
import { readRow, type Database } from '../store/log';
import type { Row } from '../store/schema';
import type { Hash } from './hash';

const OLDER_KEYS =
  'This request was logged by an earlier version, which compared answers by other rules, so the gold answer cannot be matched against it.';

/** Says whether the served answer was right, as far as is known. Undefined when there is no row. */
export async function recordFeedback(
  db: Database,
  hash: Hash,
  feedback: Feedback,
): Promise<Pick<FeedbackReply, 'correct' | 'reason'> | undefined> {
  const row = await readRow(db, feedback.id);
  if (!row) return undefined;
  const grade = feedback.gold == null ? undefined : await gradeRow(row, feedback.gold, hash);
  await writeFeedback(db, row, feedback, grade);
  return grade === null
    ? { correct: null, reason: OLDER_KEYS }
    : { correct: (grade ?? row).correct };
}

/** Null when the row cannot be graded for certain. */
async function gradeRow(row: Row, gold: string, hash: Hash): Promise<Grade | null> {
  const goldGroups = await groupsMatching(gold, row, (key) => hash(row.id, key));
  if (!goldGroups) return null;
  const ballots = ballotsIn(row);
  const isRight = (index?: number | null): boolean => {
    const group = ballots[index ?? -1]?.group;
    return group != null && goldGroups.includes(group);
  };
  return {
    goldGroups,
    correct: isRight(row.winner),
    majorityCorrect: isRight(majorityOf(ballots)[0]),
  };
}

/** The row has only hashes, so the gold answer is hashed in the same way and compared as one. */
async function groupsMatching(
  gold: string,
  { answer_format: format, answer_rules, answers, options }: Row,
  hash: (key: string) => Promise<string>,
): Promise<number[] | null> {
  if (format === 'none') return [];
  const rules = { ...answer_rules, format, options: options?.map(() => '') };
  const isCurrent = answer_rules?.keys === KEY_VERSION;
  // Grading only the older rows whose keys happen to match would count their successes alone.
  if (!isCurrent && !options) return null;

  const answer = (options && (await letterOfOption(gold, options, hash))) ?? gold;
  let keys: string[];
  try {
    // A letter has always been its own key.
    keys = isCurrent ? goldKeys(answer, rules) : [readGold(answer, rules)];
  } catch (error) {
    if (isCurrent || !(error instanceof StepvoteError)) throw error;
    return null;
  }
  const expected = await Promise.all(keys.map(hash));
  return answers.flatMap((hashes, group) => (matchesGold(hashes, expected) ? [group] : []));
}

/** The letter of the one option that has `gold` as its text. A lone letter that is offered is a label. */
async function letterOfOption(
  gold: string,
  options: string[],
  hash: (key: string) => Promise<string>,
): Promise<string | null> {
  if (options.some((_, index) => letterAt(index) === gold.toUpperCase())) return null;
  for (const key of await Promise.all(keysOfOptionText(gold).map(hash))) {
    const at = options.indexOf(key);
    if (at >= 0 && options.lastIndexOf(key) === at) return letterAt(at);
  }
  return null;
}
