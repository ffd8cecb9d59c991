import type { Services } from '.';
import type { InUse } from '../../evaluation/strategies';
import { replay } from '../../experiments/replay';
import { strategyInForce } from '../../experiments/winners';
import { commonest, groupBy } from '../../lib/numbers';
import type { Aggregator } from '../../ranking/aggregators';
import { DEFAULTS } from '../../ranking/plan';
import type { Reducer } from '../../ranking/reducers';
import { readExperiments } from '../store/experiments';
import { readLabelled, type Filters, type LabelledRow } from '../store/labelled';
import { questionOf } from './labelled';

/** Runs every strategy again on the newest graded requests, for each scorer apart. */
export async function replayLog(
  { db }: Services,
  { limit, ...filters }: Filters & { limit: number },
) {
  const { rows, leftOut } = await readLabelled(db, 'replay', filters, limit);
  const winners = strategyInForce(await readExperiments(db), filters.domain);

  /** What a past winner made the default, or else what requests outside experiments mostly ran. */
  function inUse(requests: LabelledRow[]): InUse {
    const own = requests.filter(({ arm }) => arm === null);
    const usual = (field: keyof InUse) => commonest(own.flatMap((row) => row[field] ?? []));
    return {
      aggregator: (winners.aggregator ?? usual('aggregator') ?? DEFAULTS.aggregator) as Aggregator,
      reducer: (winners.reducer ?? usual('reducer') ?? DEFAULTS.reducer) as Reducer,
    };
  }
  const scorers = Array.from(
    groupBy(rows, ({ scorer }) => scorer!),
    ([scorer, requests]) => replay(scorer, requests.map(questionOf), inUse(requests)),
  );
  return {
    requests: rows.length,
    left_out: leftOut,
    scorers: scorers.sort((a, b) => b.requests - a.requests),
  };
}
