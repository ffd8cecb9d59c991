import * as z from 'zod';
import { servicesOf } from '../services';
import { Experiment } from '../../experiments/definition';
import { Interval } from '../../experiments/intervals';
import { judge } from '../../experiments/verdict';
import { findExperiment, readArmTotals } from '../store/experiments';
import { GRAIN_MS } from '../store/rollups';
import { addUp, Figures, figuresOf, ratio, sumTraffic } from '../store/traffic';
import { Params } from './experiments';
import type { Route } from './route';

const Difference = z
  .object({ estimate: z.number(), interval: Interval })
  .nullable()
  .describe(
    'In the primary metric, from the first arm. The interval holds however often you look.',
  );

const Results = z
  .object({
    experiment: Experiment,
    winner: z.string().nullable().describe('The arm that the evidence names, if it does yet.'),
    summary: z.string(),
    sample_ratio_mismatch: z.boolean(),
    left_out: z.object({ overridden: z.int(), unavailable: z.int() }),
    arms: z.array(
      z.object({
        name: z.string(),
        ...Figures.shape,
        units: z.int(),
        accuracy: z
          .number()
          .nullable()
          .describe("The mean of each unit's own mean. So is `mean_reward`."),
        feedback_rate: z
          .number()
          .nullable()
          .describe('The share of requests with feedback for the primary metric.'),
        mean: z.number().nullable().describe('Of the primary metric.'),
        difference: Difference,
        diverged: z
          .object({
            requests: z.int(),
            units: z.int(),
            mean: z.number().nullable(),
            difference: Difference,
          })
          .describe('Only the requests where the arms would have served different candidates.'),
      }),
    ),
  })
  .meta({ id: 'Results' });

export type Results = z.infer<typeof Results>;

export const getResults: Route = {
  method: 'get',
  path: '/experiments/{name}/results',
  key: 'admin',
  operationId: 'getResults',
  summary: "Compare an experiment's arms",
  params: Params,
  reply: Results,

  async handle(c) {
    const { db } = servicesOf(c.env);
    const experiment = await findExperiment(db, c.req.param('name')!);
    const { name, arms, metric, created_at, ended_at } = experiment;
    const life = {
      since: created_at - GRAIN_MS.day,
      until: (ended_at ?? Date.now()) + GRAIN_MS.day,
    };
    const [totals, traffic] = await Promise.all([
      readArmTotals(db, name),
      sumTraffic(db, 'arm', { grain: 'day', ...life, experiment: name }, arms.length + 1),
    ]);
    const sumsOf = (value: string) =>
      addUp(traffic.filter((row) => row.value === value).map(({ sums }) => sums));
    const unitsOf = (arm: string, scope: 'all' | 'diverged', of = metric) => {
      const row = totals.find((total) => total.arm === arm && total.scope === scope);
      const moments = {
        n: row?.[`${of}_n`] ?? 0,
        sum: row?.[`${of}_sum`] ?? 0,
        squares: row?.[`${of}_squares`] ?? 0,
      };
      return { ...moments, units: row?.units ?? 0, mean: ratio(moments.sum, moments.n) };
    };

    const evidence = arms.map((arm) => {
      const all = unitsOf(arm.name, 'all');
      return { units: all.units, all, diverged: unitsOf(arm.name, 'diverged') };
    });
    const { winner, summary, mismatch, differences } = judge(experiment, evidence);
    const outside = sumsOf('');
    return c.json({
      experiment,
      winner,
      summary,
      sample_ratio_mismatch: mismatch,
      left_out: { overridden: outside.left_overridden, unavailable: outside.left_unavailable },
      arms: arms.map((arm, index) => {
        const sums = sumsOf(`${name}/${arm.name}`);
        const { units, all, diverged } = evidence[index]!;
        return {
          name: arm.name,
          ...figuresOf(sums),
          units,
          accuracy: unitsOf(arm.name, 'all', 'accuracy').mean,
          mean_reward: unitsOf(arm.name, 'all', 'reward').mean,
          feedback_rate: ratio(
            { outcome: sums.outcomes, reward: sums.rewarded, accuracy: sums.graded }[metric],
            sums.requests,
          ),
          mean: all.mean,
          difference: differences[index]!.all,
          diverged: {
            requests: sums.diverged,
            units: diverged.units,
            mean: diverged.mean,
            difference: differences[index]!.diverged,
          },
        };
      }),
    } satisfies Results);
  },
};
