import * as z from 'zod';
import { servicesOf } from '../services';
import { StepvoteError } from '../../lib/errors';
import { Experiment, ExperimentChange, Name, type Arm } from '../../experiments/definition';
import { findScorer } from '../../ranking/strategy';
import type { Scorer } from '../../scorers/scorer';
import { changeExperiment, findExperiment, readExperiments } from '../store/experiments';
import { validate } from '../../lib/validation';
import { readBody } from '../middleware/body';
import type { Route } from './route';

export const Params = z.object({ name: Name });

export const listExperiments: Route = {
  method: 'get',
  path: '/experiments',
  key: 'admin',
  operationId: 'listExperiments',
  summary: 'List experiments, newest first',
  reply: z.object({ experiments: z.array(Experiment) }),
  handle: async (c) => c.json({ experiments: (await readExperiments(servicesOf(c.env).db)).all }),
};

export const getExperiment: Route = {
  method: 'get',
  path: '/experiments/{name}',
  key: 'admin',
  operationId: 'getExperiment',
  summary: 'Read an experiment',
  params: Params,
  reply: Experiment,
  handle: async (c) => c.json(await findExperiment(servicesOf(c.env).db, c.req.param('name')!)),
};

export const putExperiment: Route = {
  method: 'put',
  path: '/experiments/{name}',
  key: 'admin',
  operationId: 'putExperiment',
  summary: 'Create, pause, resume or end an experiment',
  params: Params,
  body: ExperimentChange,
  reply: Experiment,

  async handle(c) {
    const { db, scorers, experimentCache } = servicesOf(c.env);
    const { name } = validate(Params, c.req.param());
    const change = await readBody(c, ExperimentChange);
    // An experiment whose scorer has since been removed can still be stopped.
    if (change.status !== 'ended') checkArms(change.arms ?? [], scorers);
    const experiment = await changeExperiment(db, name, change);
    await experimentCache.refresh();
    return c.json(experiment);
  },
};

function checkArms(arms: Arm[], scorers: Scorer[]): void {
  for (const [index, { strategy }] of arms.entries()) {
    const path = `arms[${index}].strategy`;
    const scorer = strategy.scorer
      ? findScorer(scorers, strategy.scorer, `${path}.scorer`)
      : scorers[0]!;
    if (strategy.aggregator === 'logit' && (strategy.b ?? scorer.b) === undefined) {
      throw new StepvoteError(
        'invalid_request',
        'logit needs a b, which /analytics/replay fits',
        `${path}.b`,
      );
    }
  }
}
