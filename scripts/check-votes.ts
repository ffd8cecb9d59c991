/**
 * Measures the vote alone, on pool files whose rows have `correct`, a verdict on each candidate.
 * Every candidate gets the same score, and each pool is tried in all of its rotations, so that a
 * tie is worth what chance is.
 * Usage: npx tsx scripts/check-votes.ts FILE... [--verbose]
 */
import { Command } from '@commander-js/extra-typings';
import { basename } from 'node:path';
import { openSource, type PoolRow } from '../src/cli/eval/source';
import { runCommand } from '../src/cli/failure';
import { oneLine, table } from '../src/cli/terminal';
import { requestOf } from '../src/evaluation/records';
import { mean, range } from '../src/lib/numbers';
import { shareTrue } from '../src/lib/statistics';
import { rankInProcess } from './support';

/** The share of a pool's rotations in which a right candidate is served. */
async function served({ record, right }: PoolRow): Promise<number> {
  const request = requestOf(record);
  const scored = request.candidates.map((one) => ({
    ...(typeof one === 'object' ? one : { text: one }),
    score: 0.5,
  }));
  const verdicts = [];
  for (const start of range(scored.length)) {
    const candidates = [...scored.slice(start), ...scored.slice(0, start)];
    const { winner } = await rankInProcess({ ...request, candidates });
    verdicts.push(right[(start + winner) % scored.length]!);
  }
  return shareTrue(verdicts);
}

/** The answers of the wrong candidates that vote with a right one. */
function wronglyMerged({ pool: { candidates }, right }: PoolRow): (string | null)[] {
  const rightGroups = candidates.flatMap(({ group }, index) => (right[index] ? (group ?? []) : []));
  return candidates
    .filter(({ group }, index) => !right[index] && rightGroups.includes(group ?? -1))
    .map(({ answer }) => answer);
}

await runCommand(
  new Command('check-votes')
    .argument('<files...>', 'JSON Lines')
    .option('--verbose', 'list the pools with a wrong merge')
    .action(async (files, { verbose }) => {
      const lines = [['File', 'Pools', 'One sample', 'Served', 'With a wrong merge']];
      for (const file of files) {
        const figures: number[][] = [];
        for await (const read of (await openSource(file, { gradeBy: 'correct' })).rows()) {
          const row = read as PoolRow;
          const merged = wronglyMerged(row);
          if (verbose && merged.length > 0)
            console.log(`${row.name}: ${oneLine(merged.join(' | '), 200)}`);
          figures.push([shareTrue(row.right), await served(row), Number(merged.length > 0)]);
        }
        const percents = range(3).map((at) =>
          (100 * mean(figures.map((one) => one[at]!))).toFixed(1),
        );
        lines.push([basename(file), String(figures.length), ...percents]);
      }
      console.log(table(lines));
    }),
);
