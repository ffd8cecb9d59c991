/** What an experiment is, and how it may change. */
import * as z from 'zod';
import { StepvoteError } from '../lib/errors';
import { Label } from '../lib/fields';
import { listOf } from '../lib/validation';
import { StrategyFields } from '../ranking/request';
import { SEARCH_NAMES } from '../search';

export const Name = z
  .string()
  .regex(/^\w[\w.-]{0,63}$/, 'expected up to 64 letters, digits, dots, dashes and underscores');

/** With its nulls dropped, so that arms can be compared and laid over one another. */
const ArmStrategy = StrategyFields.extend({ search: z.enum(SEARCH_NAMES).nullish() }).overwrite(
  (fields) => Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null)),
);

export type ArmStrategy = z.infer<typeof ArmStrategy>;

const Arm = z.strictObject({
  name: Label,
  weight: z
    .number()
    .min(1e-6)
    .max(1e6)
    .default(1)
    .describe('Its share of the units, relative to the other arms.'),
  strategy: ArmStrategy.default({}),
});

export type Arm = z.infer<typeof Arm>;

const Status = z.enum(['running', 'paused', 'ended']);
const Metric = z.enum(['outcome', 'reward', 'accuracy']);

export const ExperimentChange = z
  .strictObject({
    status: Status,
    domain: Label.nullish().describe('Only requests of this domain join. Default: all requests.'),
    arms: listOf(Arm, 16, 2)
      .nullish()
      .describe('The first is the control. Needed only for a new experiment.'),
    metric: Metric.nullish().describe(
      'What names the winner. Default: `outcome`, a request’s reward, else whether it was right.',
    ),
    winner: Label.nullish().describe(
      "With `ended`: the arm whose strategy becomes the domain's default.",
    ),
  })
  .meta({ id: 'ExperimentChange' });

export type ExperimentChange = z.infer<typeof ExperimentChange>;

export const Experiment = z
  .object({
    name: z.string(),
    status: Status,
    domain: z.string().nullable(),
    arms: z.array(Arm),
    metric: Metric,
    winner: z.string().nullable(),
    created_at: z.int(),
    started_at: z.int().nullable(),
    ended_at: z.int().nullable(),
  })
  .meta({ id: 'Experiment' });

export type Experiment = z.infer<typeof Experiment>;

/** The experiment after `change`, given all that exist. A field that is left out keeps its value. */
export function revise(
  name: string,
  change: ExperimentChange,
  all: readonly Experiment[],
  now: number,
): Experiment {
  const old = all.find((experiment) => experiment.name === name);
  const arms = change.arms ?? old?.arms;
  if (!arms) throw new StepvoteError('invalid_request', 'a new experiment needs its arms', 'arms');
  const { status } = change;
  const next: Experiment = {
    name,
    status,
    domain: change.domain ?? old?.domain ?? null,
    arms,
    metric: change.metric ?? old?.metric ?? 'outcome',
    winner: change.winner === undefined ? (old?.winner ?? null) : change.winner,
    created_at: old?.created_at ?? now,
    started_at: old?.started_at ?? (status === 'running' ? now : null),
    ended_at: old?.ended_at ?? (status === 'ended' ? now : null),
  };

  const repeated = arms.findIndex(
    (arm, index) => arms.findIndex((other) => other.name === arm.name) < index,
  );
  if (repeated >= 0)
    throw new StepvoteError(
      'invalid_request',
      'another arm has this name',
      `arms[${repeated}].name`,
    );
  if (
    next.winner !== null &&
    (status !== 'ended' || !arms.some((arm) => arm.name === next.winner))
  ) {
    throw new StepvoteError('invalid_request', 'must name an arm of an ended experiment', 'winner');
  }
  if (old?.status === 'ended' && status !== 'ended') {
    throw new StepvoteError(
      'conflict',
      'an ended experiment cannot start again; make a new one',
      'status',
    );
  }
  const changed = FROZEN.find(
    (field) => old?.started_at && JSON.stringify(old[field]) !== JSON.stringify(next[field]),
  );
  if (changed)
    throw new StepvoteError('conflict', 'cannot change once the experiment has started', changed);

  const rival = all.find(
    (other) => other !== old && other.status === 'running' && overlap(other, next),
  );
  if (rival && status === 'running') {
    throw new StepvoteError(
      'conflict',
      `${rival.name} is running on the same requests; pause or end it first`,
      'domain',
    );
  }
  return next;
}

const FROZEN = ['arms', 'domain', 'metric'] as const;

function overlap(a: Experiment, b: Experiment): boolean {
  return a.domain === null || b.domain === null || a.domain === b.domain;
}

/** The strategy fields in which the arms differ. */
export function variedFields(arms: readonly Arm[]): (keyof ArmStrategy)[] {
  const fields = new Set(
    arms.flatMap(({ strategy }) => Object.keys(strategy) as (keyof ArmStrategy)[]),
  );
  return [...fields].filter((field) =>
    arms.some(({ strategy }) => strategy[field] !== arms[0]!.strategy[field]),
  );
}
