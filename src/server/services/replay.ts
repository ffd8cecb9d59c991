import type { Services } from '.';
import { replay } from '../../experiments/replay';
import { groupBy } from '../../lib/numbers';
import { ballotsIn } from '../store/entry';
import { readReplayRows, type ReplayFilters } from '../store/samples';

/** Runs every strategy again on the newest graded requests, for each scorer apart. */
export async function replayLog({ db }: Services, filters: ReplayFilters) {
  const rows = await readReplayRows(db, filters);
  const scorers = Array.from(
    groupBy(rows, ({ scorer }) => scorer!),
    ([scorer, requests]) =>
      replay(
        scorer,
        requests.map((row) => ({
          domain: row.domain,
          pool: ballotsIn(row).map(({ group, standsAlone, complete, score }, index) => ({
            group,
            standsAlone,
            complete,
            scores: row.steps?.[index]?.length ? row.steps[index] : score === null ? [] : [score],
            right: group !== null && row.gold_groups!.includes(group),
          })),
        })),
      ),
  );
  return { requests: rows.length, scorers: scorers.sort((a, b) => b.requests - a.requests) };
}
