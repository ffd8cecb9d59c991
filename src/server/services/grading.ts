/** Grades a logged request against a gold answer, and records feedback. */
import {
  FULLY_GRADED_VERSIONS,
  goldKeys,
  keysOfOptionText,
  matchesGold,
  unmarkedGoldKeys,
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
  'This request was logged by an earlier version, which compared answers by other rules. The gold answer matches none of its answers, but that does not show them wrong.';

const OTHER_SECRET =
  'This request was logged under another LOG_SECRET, so the gold answer cannot be matched against it. Send it again once that secret is back.';

const GRADE_STANDS = ' Its earlier grade stands. If that was for another gold answer, withdraw it.';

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
  const { correct = null } = (await readRow(db, id)) ?? {};
  const reason = isOurs ? OLDER_KEYS : OTHER_SECRET;
  return { correct, reason: correct === null ? reason : reason + GRADE_STANDS };
}

async function sharesSecret(
  { id, fingerprint, options, answers }: Row,
  hash: Hash,
): Promise<boolean> {
  if (fingerprint) return fingerprint === (await fingerprintOf(hash));
  if (!options || answers.length === 0) return true;
  // Release 0.1.0 kept no fingerprint. Only with options can its rows be graded wrong, and their answers are letters.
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
  { answer_format: format, answer_rules, answers, options, gold_groups: earlier }: Row,
  hash: (key: string) => Promise<string>,
): Promise<number[] | null> {
  if (format === 'none') return [];
  const rules = { ...answer_rules, format, options: options?.map(() => '') };
  const answer = (options && (await letterOfOption(gold, options, hash))) ?? gold;
  const hashAll = (keys: string[]) => Promise.all(keys.map(hash));

  async function matching(): Promise<number[]> {
    const { own, shorter } = answer_rules
      ? { own: goldKeys(answer, rules), shorter: [] }
      : unmarkedGoldKeys(answer, rules);
    const [expected, shortened] = [await hashAll(own), await hashAll(shorter)];
    return answers.flatMap((hashes, group) =>
      matchesGold(hashes, expected) || shortened.includes(hashes[0]!) ? [group] : [],
    );
  }
  if (FULLY_GRADED_VERSIONS.includes(answer_rules?.keys ?? 1)) return matching();

  const groups = await matching().catch((error: unknown) => {
    if (error instanceof StepvoteError) return null;
    throw error;
  });
  // A letter has always been its own key, so with options even no match is certain.
  if (!groups || options) return groups;
  // The row's own rules may have matched the same gold answer with more groups than today's do.
  if (groups.some((group) => earlier?.includes(group))) return earlier;
  return groups.length > 0 ? groups : null;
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
