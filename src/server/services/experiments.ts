/** Finds and changes experiments. */
import type { Services } from '.';
import {
  revise,
  type Arm,
  type Experiment,
  type ExperimentChange,
} from '../../experiments/definition';
import { StepvoteError } from '../../lib/errors';
import { anyCanVote, type Fit } from '../../ranking/fit';
import { findScorer, NEEDS } from '../../ranking/plan';
import type { Scorer } from '../../scorers/scorer';
import { readExperiments, saveExperiment } from '../store/experiments';
import { readFits } from '../store/fits';

const TRIES = 5;

export async function findExperiment({ db }: Services, name: string): Promise<Experiment> {
  const found = (await readExperiments(db)).all.find((experiment) => experiment.name === name);
  if (!found) throw new StepvoteError('not_found', 'No such experiment.');
  return found;
}

export async function changeExperiment(
  { db, scorers, controls }: Services,
  name: string,
  change: ExperimentChange,
): Promise<Experiment> {
  // An experiment whose scorer has since been removed can still be stopped.
  if (change.status !== 'ended') checkArms(change.arms ?? [], scorers, await readFits(db));
  for (let tries = 0; tries < TRIES; tries++) {
    const { all, revision } = await readExperiments(db);
    const next = revise(name, change, all, Date.now());
    if (await saveExperiment(db, next, revision)) {
      await controls.refresh();
      return next;
    }
  }
  throw new StepvoteError('conflict', 'Experiments are being changed by someone else. Try again.');
}

function checkArms(arms: Arm[], scorers: Scorer[], fits: Fit[]): void {
  for (const [index, { strategy }] of arms.entries()) {
    const path = `arms[${index}].strategy`;
    const scorer = strategy.scorer
      ? findScorer(scorers, strategy.scorer, `${path}.scorer`)
      : scorers[0]!;
    // An arm that names no scorer also takes requests that bring their own scores.
    const own = fits.filter((fit) => fit.scorer === (strategy.scorer ?? fit.scorer));
    if (strategy.aggregator === 'fitted' && !anyCanVote(own)) {
      throw new StepvoteError(
        'invalid_request',
        `fitted needs ${NEEDS.fitted!}`,
        `${path}.aggregator`,
      );
    }
    if (strategy.aggregator === 'logit' && (strategy.b ?? scorer.b) === undefined) {
      throw new StepvoteError(
        'invalid_request',
        'logit needs a b, which /analytics/replay fits',
        `${path}.b`,
      );
    }
  }
}
