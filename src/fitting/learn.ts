/** Decides which labels can support a predictor, and says what is missing where none can. */
import type { Notice } from '../lib/fields';
import { commonest, groupBy, mean } from '../lib/numbers';
import { errorOfGap } from '../lib/statistics';
import { mapping, type Work } from '../lib/work';
import { POOL_KINDS } from '../ranking/features';
import { biasOf, isTooBiased, type Bias } from './bias';
import {
  hasFeedback,
  isWhollyJudged,
  perCandidate,
  servedOutcomeOf,
  type Observed,
} from './labels';
import { train, type Trained } from './train';

/** With fewer, a few dozen weights would follow chance, and cross-validation could not tell. */
export const MIN_LABELS = 100;
/** How many must differ from the commonest outcome. */
const MIN_DISSENT = 5;
/** From this many labels on, it is worth saying that they are one-sided. */
const ENOUGH_TO_TELL = 20;
/** A bias that is not ruled out is worth a warning from this size on. */
const WORRYING_BIAS = 0.1;

export interface Accepted extends Trained {
  bias: Bias | null;
  /** How many recent requests there were to check it against, with feedback or without. */
  traffic: number;
}

/** Something to say of one predictor. */
export type Finding = Notice & Pick<Observed, 'origin' | 'kind' | 'scoring'>;

export interface Refusal extends Finding {
  code: 'too_few_labels' | 'labels_one_sided' | 'labels_biased';
  labels: number;
}

export interface Learnt {
  /** Within an origin and a kind, the one for full scoring comes first. */
  accepted: Accepted[];
  /** Those with the most labels first. */
  refusals: Refusal[];
}

export const originKeyOf = ({ origin }: Pick<Observed, 'origin'>): string =>
  JSON.stringify([origin?.key, origin?.generator]);

/**
 * A predictor for each origin, kind of pool and way of scoring. `labels` are oldest first, and
 * `traffic` is a sample of all requests, with feedback or without.
 */
export function* learn(
  labels: readonly Observed[],
  traffic: readonly Observed[],
  mayBeLazy: boolean,
): Work<Learnt> {
  const learnt: Learnt = { accepted: [], refusals: [] };
  const keep = (result: Accepted | Refusal) =>
    isRefusal(result) ? learnt.refusals.push(result) : learnt.accepted.push(result);

  for (const [origin, own] of groupBy(labels, originKeyOf)) {
    const ownTraffic = traffic.filter((one) => originKeyOf(one) === origin);
    for (const kind of POOL_KINDS) {
      const scored = (some: readonly Observed[], scoring: Observed['scoring']) =>
        some.filter((one) => one.kind === kind && one.scoring === scoring);
      const [full, lazy] = [scored(own, 'full'), scored(own, 'lazy')];
      const [fullTraffic, lazyTraffic] = [scored(ownTraffic, 'full'), scored(ownTraffic, 'lazy')];
      const inFull = full.length > 0 ? yield* choose(full, fullTraffic, 'full') : undefined;
      if (inFull) keep(inFull);
      if (!mayBeLazy) continue;

      const lent = inFull && kind !== 'open' ? lendable(inFull, full) : [];
      if (lent.length + lazy.length === 0) continue;
      const against = lent.length > 0 ? [...fullTraffic, ...lazyTraffic] : lazyTraffic;
      const lazily = yield* choose([...lent, ...lazy], against, 'lazy');
      // Nobody needs to hear what is missing for a way of scoring that is not in use.
      if (!isRefusal(lazily) || lazy.length > 0) keep(lazily);
    }
  }
  learnt.refusals.sort((a, b) => b.labels - a.labels);
  return learnt;
}

const isRefusal = (result: Accepted | Refusal): result is Refusal => 'code' in result;

/** With every candidate judged and scored, what lazy scoring would have seen can be worked out. */
function lendable(result: Accepted | Refusal, labels: Observed[]): Observed[] {
  if (isRefusal(result) && result.code !== 'too_few_labels') return [];
  const sound = isRefusal(result) ? labels : result.labels;
  return sound.every(isWhollyJudged) ? sound : [];
}

/**
 * Gold answers alone if they will do, since they say what is right and let a fit vote. They will
 * not when they come mostly as corrections, and then the rewards beside them are the other half.
 */
function* choose(
  labels: Observed[],
  traffic: Observed[],
  scoring: Observed['scoring'],
): Work<Accepted | Refusal> {
  const withAll = () => attempt(labels, traffic, scoring, hasFeedback);
  const gold = labels.filter(({ hasGold }) => hasGold);
  if (gold.length < MIN_LABELS || gold.length === labels.length) return yield* withAll();
  const withGold = yield* attempt(gold, traffic, scoring, ({ hasGold }) => hasGold);
  if (isRefusal(withGold)) return yield* withAll();

  const graded = gold.map(servedOutcomeOf);
  const rewarded = labels.filter(({ hasGold }) => !hasGold).map(servedOutcomeOf);
  const disagree = Math.abs(mean(graded) - mean(rewarded)) > 2 * errorOfGap(graded, rewarded);
  const gap = mean(graded) - mean([...graded, ...rewarded]);
  const goldIsAtFault = disagree && (withGold.bias?.estimate ?? 0) / gap > 0.5;
  const other = goldIsAtFault ? yield* withAll() : withGold;
  return isRefusal(other) ? withGold : other;
}

function* attempt(
  labels: Observed[],
  traffic: Observed[],
  scoring: Observed['scoring'],
  isLabelled: (one: Observed) => boolean,
): Work<Accepted | Refusal> {
  const { origin, kind } = labels[0]!;
  const count = labels.length;
  const refusal = (code: Refusal['code'], ...sentences: (string | false)[]): Refusal => ({
    ...{ origin, kind, scoring, code, labels: count },
    message: sentences.filter(Boolean).join(' '),
  });
  const oneSided = whyOneSided(yield* mapping(labels, perCandidate(1), servedOutcomeOf));
  if (count < MIN_LABELS)
    return refusal('too_few_labels', tooFew(count), count >= ENOUGH_TO_TELL && oneSided);
  if (oneSided) return refusal('labels_one_sided', oneSided);

  const trained = yield* train(labels, scoring);
  const bias = yield* biasOf(trained, traffic, isLabelled);
  if (!bias || !isTooBiased(bias)) return { ...trained, bias, traffic: traffic.length };
  const [seem, missing] = bias.estimate > 0 ? ['better', 'bad'] : ['worse', 'good'];
  return refusal(
    'labels_biased',
    `The requests with feedback look ${seem} than ${bias.unlabelled} recent ones without it, so a confidence would be wrong for those.`,
    `Either ${missing} replies are rated less often, or the traffic has changed. Give gold answers to a random sample of it.`,
  );
}

/** Few labels, a weak scorer or little recent traffic can hide a bias from the check. */
export function doubtsAbout({ bias, traffic, predictor }: Accepted): Finding[] {
  const { origin, kind, scoring } = predictor;
  const most = Math.min(1, Math.max(0, ...(bias?.interval.map(Math.abs) ?? [])));
  // With no estimate but traffic enough, nearly every request has feedback, so none was passed over.
  if (bias ? most <= WORRYING_BIAS : traffic >= MIN_LABELS) return [];
  const doubt = bias
    ? `The check against unlabelled requests cannot rule out a bias of ${most.toFixed(2)} in the confidence.`
    : `Only ${traffic} such requests are recent, which is too few to check the labels against.`;
  const message = `${doubt} Trust the confidence only if these requests were labelled at random.`;
  return [{ origin, kind, scoring, code: 'bias_not_ruled_out', message }];
}

export function tooFew(count: number): string {
  return (
    `A fit needs ${MIN_LABELS} requests of one kind with feedback, on different questions and under one key and generator. ` +
    `It has ${count}, so ${MIN_LABELS - count} more are needed.`
  );
}

export function whyOneSided(outcomes: readonly number[]): string | false {
  const usual = commonest(outcomes)!;
  const dissent = outcomes.filter((outcome) => outcome !== usual).length;
  const [was, missing] = usual >= 0.5 ? ['good', 'bad'] : ['bad', 'good'];
  return (
    dissent < MIN_DISSENT &&
    `${outcomes.length - dissent} of the ${outcomes.length} labels say alike that the served reply was ${was}, and at least ${MIN_DISSENT} must differ. ` +
      `Send feedback on ${missing} replies too: reward 1 for a thumbs-up, and 0 for a thumbs-down.`
  );
}
