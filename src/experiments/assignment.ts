/** Puts a request into its experiment's arm, or says why not. */
import type { Notice } from '../lib/fields';
import { sum } from '../lib/numbers';
import { winnerUnder, type Decision } from '../ranking/decide';
import { planInArm } from '../ranking/plan';
import type { RerankRequest } from '../ranking/request';
import { variedFields, type Arm, type ArmStrategy, type Experiment } from './definition';

/** The experiments as an isolate last saw them. */
export interface KnownExperiments {
  experiments: readonly Experiment[];
  /** False when D1 could not be read for too long to be sure of them. */
  current: boolean;
}

export interface Assignment {
  /** For the fields that the request leaves open: past winners' choices, then its arm's. */
  inherited: ArmStrategy;
  experiment?: string;
  arm?: string;
  /** What every arm inherits, where one set of scores can show what each would have served. */
  rivals?: ArmStrategy[];
  leftOut?: 'overridden' | 'unavailable';
  warning?: Notice;
}

export interface Enrolment extends ArmStrategy, Pick<RerankRequest, 'domain' | 'user'> {
  /** Whether stepvote writes the candidates. */
  generates?: boolean;
  /** Whether they brought their own scores, which leaves an arm no say in how they are scored. */
  supplied?: boolean;
}

/** `unit` is the user, else the request's id. `canRun` says whether the request can follow a strategy. */
export async function assign(
  { experiments, current }: KnownExperiments,
  asked: Enrolment,
  unit: string,
  canRun: (inherited: ArmStrategy) => boolean,
): Promise<Assignment> {
  const inherited = winnersFor(experiments, asked.domain);
  if (!current) {
    const message = 'Experiments could not be read, so this request took part in none.';
    return {
      inherited,
      leftOut: 'unavailable',
      warning: { code: 'experiments_unavailable', message },
    };
  }

  const running = covering(experiments, asked.domain).find(({ status }) => status === 'running');
  if (!running) return { inherited };
  const { name, arms } = running;
  const varied = variedFields(arms);
  if (varied.includes('search') && !asked.generates) return { inherited };
  const overridden = varied.find(
    (field) => asked[field] != null || (asked.supplied && ['scorer', 'scoring'].includes(field)),
  );
  const leftOut = (why: string): Assignment => ({
    inherited,
    experiment: name,
    leftOut: 'overridden',
    warning: {
      code: 'experiment_skipped',
      message: `${why}, so it stays out of experiment ${name}.`,
    },
  });
  if (overridden) return leftOut(`This request sets its own ${overridden}`);

  // Asked of every arm, since leaving only one arm's requests out would bias the comparison.
  const rivals = arms.map((rival) => overlay(inherited, rival));
  const unable = arms.find((_, index) => !canRun(rivals[index]!));
  if (unable)
    return leftOut(`Arm ${unable.name} has no b or no fit for the scores of this request`);

  const arm = armAt(arms, await pointOf(running, unit));
  const shareScores = varied.every(
    (field) => field === 'reducer' || field === 'aggregator' || field === 'b',
  );
  return {
    inherited: overlay(inherited, arm),
    experiment: name,
    arm: arm.name,
    rivals: shareScores ? rivals : undefined,
  };
}

/** The strategy that ended experiments have made a domain's default. */
export function winnersFor(
  experiments: readonly Experiment[],
  domain?: string | null,
): ArmStrategy {
  return covering(experiments, domain)
    .toSorted((a, b) => (a.ended_at ?? 0) - (b.ended_at ?? 0))
    .flatMap(({ arms, winner }) => arms.filter(({ name }) => name === winner))
    .reduce(overlay, {});
}

function covering(experiments: readonly Experiment[], domain?: string | null): Experiment[] {
  return experiments.filter(
    (experiment) => experiment.domain === null || experiment.domain === domain,
  );
}

/** A `b` was fitted for one scorer, so it does not outlive a change of scorer. */
function overlay(under: ArmStrategy, { strategy }: Arm): ArmStrategy {
  const changesScorer = strategy.scorer && strategy.scorer !== under.scorer;
  return { ...under, ...(changesScorer && { b: undefined }), ...strategy };
}

/** A point in [0, 1) that is fixed for a unit, and independent between experiments. */
async function pointOf({ name, created_at }: Experiment, unit: string): Promise<number> {
  const digest = await crypto.subtle.digest(
    'SHA-256',
    new TextEncoder().encode(`${name}\n${created_at}\n${unit}`),
  );
  return new DataView(digest).getUint32(0) / 2 ** 32;
}

function armAt(arms: Arm[], point: number): Arm {
  let left = point * sum(arms.map(({ weight }) => weight));
  return arms.find(({ weight }) => (left -= weight) < 0) ?? arms.at(-1)!;
}

/** Whether the arms would have served different candidates. Null where that cannot be known. */
export function diverged({ rivals }: Assignment, decision: Decision): boolean | null {
  // By the plan, which all arms share: `fitted` scores in full even where the others would not.
  if (!rivals || decision.degraded || !decision.strategy || decision.plan.scoring !== 'full')
    return null;
  const winners = rivals.map((arm) => winnerUnder(decision, planInArm(decision.plan, arm)));
  return new Set(winners).size > 1;
}
