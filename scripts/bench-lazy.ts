/**
 * Candidates scored by `full` and by `lazy`, with a pool file's recorded scores as the scorer.
 * Usage: npx tsx scripts/bench-lazy.ts FILE...
 */
import { basename } from 'node:path';
import type { PoolRow } from '../src/cli/eval/source';
import { table } from '../src/cli/terminal';
import { requestOf } from '../src/evaluation/records';
import { FORMULA_NAMES, type Aggregator } from '../src/ranking/aggregators';
import type { Scorer } from '../src/scorers/scorer';
import { rankInProcess, readPools } from './support';

async function replay(
  { record, pool, recorded }: PoolRow,
  aggregator: Aggregator,
  scoring: 'full' | 'lazy',
) {
  // Steps are replaced by the candidate's index, so that two with one text keep their own scores.
  const candidates = pool.candidates.map(({ answer, complete }, index) => ({
    steps: complete ? recorded![index]!.map(() => `Of candidate ${index}, and`) : [],
    answer,
  }));
  const scorer: Scorer = {
    name: 'recorded',
    settings: '',
    kind: 'recorded',
    timeoutMs: 30_000,
    maxCalls: Infinity,
    b: 0.2,
    ready: () => Promise.resolve(),
    prepare: (job) => ({
      calls: 1,
      run(calls) {
        calls.usage.calls++;
        const chains = job.chains.map(([first]) => ({
          scores: recorded![Number(/\d+/.exec(first!)![0])]!,
        }));
        return Promise.resolve({ chains, droppedTurns: 0 });
      },
    }),
  };
  return rankInProcess({ ...requestOf(record), candidates, aggregator, scoring }, [scorer]);
}

const rows = [['File and aggregator', 'Full', 'Lazy', 'Ratio', 'No call', 'Calls each', 'Changed']];
for (const file of process.argv.slice(2)) {
  const pools = await readPools(file);
  for (const aggregator of FORMULA_NAMES.filter((name) => name !== 'majority')) {
    const sums = { full: 0, lazy: 0, free: 0, calls: 0, changed: 0 };
    for (const row of pools) {
      const [full, lazy] = [
        await replay(row, aggregator, 'full'),
        await replay(row, aggregator, 'lazy'),
      ];
      sums.full += full.usage.scored_candidates;
      sums.lazy += lazy.usage.scored_candidates;
      sums.free += Number(lazy.usage.scorer_calls === 0);
      sums.calls += lazy.usage.scorer_calls;
      const served = full.answer === null ? [full.winner] : full.groups[0]!.members;
      sums.changed += Number(!served.includes(lazy.winner));
    }
    const { full, lazy, free, calls, changed } = sums;
    const perRow = [
      `${Math.round((free / pools.length) * 100)}%`,
      (calls / pools.length).toFixed(2),
    ];
    rows.push([
      `${basename(file)} ${aggregator}`,
      String(full),
      String(lazy),
      (full / lazy).toFixed(2),
      ...perRow,
      String(changed),
    ]);
  }
}
console.log(table(rows));
