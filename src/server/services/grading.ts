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
import { leadersOf } from '../../ranking/vote';
import { ballotsIn } from '../store/entry';
import { wasErased } from '../store/erasure';
import { writeFeedback, type Feedback, type Grade } from '../store/feedback';
import { readRow, type Database } from '../store/log';
import type { Row } from '../store/schema';
import { fingerprintOf, type Hash } from './hash';

const OLDER_KEYS =
  'This request was logged by an earlier version, which compared answers by other rules, so the gold answer cannot be matched against it.';

const OTHER_SECRET =
  'This request was logged under another LOG_SECRET, so the gold answer cannot be matched against it. Send it again once that secret is back.';

const OPEN_ENDED =
  'This request was open-ended, so it has no answer to compare with the gold one. Send a reward.';

export const unknownRequest = (): StepvoteError =>
  new StepvoteError('not_found', 'no such request, or it was erased or is past retention', 'id');

/** Says whether the served answer was right, as far as is known. Undefined while there is no row. */
export async function recordFeedback(
  db: Database,
  hash: Hash,
  feedback: Feedback,
): Promise<Pick<FeedbackReply, 'correct' | 'reason'> | undefined> {
  const { id, gold, key } = feedback;
  const row = await readRow(db, id);
  if (!row) {
    if (await wasErased(db, id)) throw unknownRequest();
    return undefined;
  }
  if (key !== undefined && key !== row.key) {
    throw new StepvoteError(
      'forbidden',
      'was made under another key; rate it with a key of that name, or the admin key',
      'id',
    );
  }
  if (gold == null) {
    await writeFeedback(db, row, feedback);
    return { correct: feedback.withdraw?.includes('gold') ? null : row.correct };
  }
  const isOurs = await sharesSecret(row, hash);
  const grade = isOurs ? await gradeRow(row, gold, hash) : null;
  await writeFeedback(db, row, feedback, grade);
  if (grade)
    return { correct: grade.correct, reason: grade.correct === null ? OPEN_ENDED : undefined };
  return { correct: null, reason: isOurs ? OLDER_KEYS : OTHER_SECRET };
}

async function sharesSecret(
  { id, fingerprint, options, answers }: Row,
  hash: Hash,
): Promise<boolean> {
  if (fingerprint) return fingerprint === (await fingerprintOf(hash));
  if (!options || answers.length === 0) return true;
  // Of release 0.1.0's rows only those with options are graded, and their answers are letters.
  const letters = await Promise.all(options.map((_, index) => hash(id, letterAt(index))));
  return answers.flat().some((answer) => letters.includes(answer));
}

/** Null when the row cannot be graded for certain. */
async function gradeRow(row: Row, gold: string, hash: Hash): Promise<Grade | null> {
  const goldGroups = await groupsMatching(gold, row, (key) => hash(row.id, key));
  if (!goldGroups) return null;
  const ballots = ballotsIn(row);
  if (row.answer_format === 'none' && ballots[row.winner ?? -1]?.complete)
    return { goldGroups, correct: null, majorityCorrect: null };
  const isRight = (index?: number | null): boolean => {
    const group = ballots[index ?? -1]?.group;
    return group != null && goldGroups.includes(group);
  };
  return {
    goldGroups,
    correct: isRight(row.winner),
    majorityCorrect: isRight(leadersOf(ballots)[0]?.[0]),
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
