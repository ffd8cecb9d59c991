/** Attaches a gold answer or a reward to a request's row. */
import { gradingKeys, matchesGold, readAnswer } from '../../answers';
import { readGold } from '../../evaluation/grading';
import { majorityGroup } from '../../ranking/vote';
import { ballotsIn, optionKey } from '../services/log-entry';
import type { Hash } from '../services/hash';
import { readRow, type Database } from './log';
import { recounting } from './rollups';
import type { Row } from './schema';

export interface Feedback {
  id: string;
  gold?: string | null;
  reward?: number | null;
  /** When it reached us. The latest wins, even if an earlier one waited longer in the queue. */
  at: number;
}

const SET_REWARD =
  'update requests set reward = ?3, reward_at = ?2 where id = ?1 and coalesce(reward_at, 0) <= ?2';
const SET_GOLD = `update requests set gold_groups = ?3, correct = ?4, majority_correct = ?5, gold_at = ?2
  where id = ?1 and coalesce(gold_at, 0) <= ?2`;
const KEEP_GOLD =
  'update texts set gold = ?3 where id = ?1 and (select gold_at from requests where id = ?1) = ?2';

/** Says whether the served answer was right, as far as is known. Undefined when there is no row. */
export async function recordFeedback(db: Database, hash: Hash, { id, gold, reward, at }: Feedback) {
  const row = await readRow(db, id);
  if (!row) return undefined;
  const d1 = db.$client;
  const changes = reward == null ? [] : [d1.prepare(SET_REWARD).bind(id, at, reward)];
  let { correct } = row;
  if (gold != null) {
    const groups = await groupsMatching(gold, row, hash);
    const isGold = (group?: number | null) => group != null && groups.includes(group);
    const ballots = ballotsIn(row);
    correct = row.winner !== null && isGold(ballots[row.winner]!.group);
    changes.push(
      d1
        .prepare(SET_GOLD)
        .bind(
          id,
          at,
          JSON.stringify(groups),
          Number(correct),
          Number(isGold(majorityGroup(ballots))),
        ),
      d1.prepare(KEEP_GOLD).bind(id, at, gold),
    );
  }
  await d1.batch(recounting(d1, [row], changes));
  return { correct };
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
