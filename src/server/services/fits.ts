/** Makes, lists and removes fits. */
import { v7 as uuid } from 'uuid';
import type { Services } from '.';
import { evidenceOf } from '../../evaluation/strategies';
import { assess } from '../../fitting/assess';
import { errorOver } from '../../fitting/calibration';
import { FOLDS, type Labelled } from '../../fitting/labels';
import { MIN_LABELS, mostUsable, train } from '../../fitting/train';
import { StepvoteError } from '../../lib/errors';
import { commonest, sum } from '../../lib/numbers';
import { DEFAULTS, findScorer, SUPPLIED } from '../../ranking/plan';
import type { Reducer } from '../../ranking/reducers';
import { deleteFit, readBinsSince, readStoredFits, saveFit } from '../store/fits';
import { busiestScorer, readLabelled, type Filters, type LabelledRow } from '../store/labelled';
import type { StoredFit } from '../store/schema';
import { questionOf } from './labelled';

/** More would add little to a few dozen weights, and older requests say less of today's traffic. */
const MAX_LABELS = 2_000;

export async function makeFit(
  { db, scorers, controls }: Services,
  { dry_run, ...filters }: Filters & { dry_run?: boolean | null },
) {
  if (filters.scorer && filters.scorer !== SUPPLIED) findScorer(scorers, filters.scorer);
  const scorer = filters.scorer ?? (await busiestScorer(db, filters)) ?? scorers[0]!.name;
  const domain = filters.domain ?? null;
  const { rows, leftOut } = await readLabelled(db, 'fit', { scorer, domain }, MAX_LABELS);

  const reducer = (commonest(rows.map((row) => row.reducer)) ?? DEFAULTS.reducer) as Reducer;
  const labels = rows.map((row, index) => labelledOf(row, reducer, index % FOLDS));
  const trained = train(labels, scorer === SUPPLIED ? ['full'] : ['full', 'lazy']);
  if (trained.length === 0) {
    const have = mostUsable(labels);
    throw new StepvoteError(
      'conflict',
      `A fit needs ${MIN_LABELS} requests of one kind with a gold answer, or as many with a reward. ` +
        `Scorer ${scorer} has ${have}, so ${MIN_LABELS - have} more are needed.`,
    );
  }
  const fit = {
    id: uuid(),
    scorer,
    domain,
    reducer,
    created_at: Date.now(),
    predictors: trained.map(({ predictor }) => predictor),
    assessment: assess(trained),
  };
  const reply = { ...summaryOf(fit), left_out: leftOut };
  if (dry_run) return { ...reply, id: null };
  await saveFit(db, fit);
  await controls.refresh();
  return reply;
}

/** Each with its calibration on the requests that it has since answered, which shows drift. */
export async function listFits({ db }: Services) {
  const [fits, binned] = await Promise.all([readStoredFits(db), readBinsSince(db)]);
  return fits.map((fit) => {
    const bins = binned.flatMap(({ fit: id, ...bin }) => (id === fit.id ? [bin] : []));
    const labels = sum(bins.map(({ requests }) => requests));
    const since = { labels, calibration_error: labels > 0 ? errorOver(bins) : null, bins };
    return { ...summaryOf(fit), since };
  });
}

export async function removeFit({ db, controls }: Services, id: string): Promise<void> {
  if (!(await deleteFit(db, id))) throw new StepvoteError('not_found', 'No such fit.');
  await controls.refresh();
}

function summaryOf({ predictors, assessment, ...fit }: StoredFit) {
  return { ...fit, ...assessment };
}

function labelledOf(row: LabelledRow, reducer: Reducer, fold: number): Labelled {
  const { kind, inOrder, pool } = questionOf(row);
  const served = row.gold_groups && kind !== 'open' ? undefined : row.winner!;
  const outcomeOf = (index: number) =>
    served === undefined ? Number(pool[index]!.right) : index === served ? row.reward : null;
  return {
    kind,
    inOrder,
    fold,
    served,
    scoring: row.scoring as Labelled['scoring'],
    pool: evidenceOf(pool, reducer).map((one, index) => ({ ...one, outcome: outcomeOf(index) })),
  };
}
