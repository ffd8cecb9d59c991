/** Which requests a fit speaks for: only those like the ones that it learnt from. */
import type { Fit, Origin, Predictor } from './fit';

/** What is known of a request so far. Whatever is absent is not held against a fit. */
export interface Circumstances {
  origin?: Origin;
  /** The scorer's. */
  version?: string | null;
  candidates?: readonly { model?: string | null }[];
}

/** The domain's own fit comes before the one on all requests. */
export function fitsFor(fits: readonly Fit[], scorer: string, domain?: string | null): Fit[] {
  return [domain, null].flatMap((wanted) =>
    fits.filter((fit) => fit.scorer === scorer && fit.domain === wanted),
  );
}

/** Each fit with only the predictors that apply, if any do. */
export function applicable(fits: readonly Fit[], circumstances: Circumstances): Fit[] {
  return fits.flatMap((fit) => {
    const predictors = fit.predictors.filter((one) => !objectionTo(fit, one, circumstances));
    return predictors.length > 0 ? [{ ...fit, predictors }] : [];
  });
}

/** Why a predictor does not apply, in words that follow "The fit". */
export function objectionTo(
  fit: Fit,
  predictor: Predictor,
  { origin, version, candidates = [] }: Circumstances,
): string | undefined {
  const lapse = lapseOf(fit, version);
  if (lapse || !predictor.origin) return lapse;
  if (origin && origin.key !== predictor.origin.key) return 'did not learn from this key';
  if (origin && origin.generator !== predictor.origin.generator)
    return `did not learn from ${origin.generator ? 'this generator' : "callers' own candidates"}`;
  const { models } = predictor;
  const unknown = candidates.filter(
    ({ model }) => model && models.length > 0 && !models.some(({ name }) => name === model),
  );
  return unknown.length > candidates.length / 2
    ? 'did not learn from the models that wrote most of these candidates'
    : undefined;
}

/** Why a fit applies to no request at all. */
export function lapseOf(
  { withheld, scorer_version }: Pick<Fit, 'withheld' | 'scorer_version'>,
  version?: string | null,
): string | undefined {
  if (withheld) return 'learnt from a user who was erased, and has to be made again';
  return scorer_version && version && scorer_version !== version
    ? 'was made for another version of the scorer, and has to be made again'
    : undefined;
}
