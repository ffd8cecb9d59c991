/** The fit that some labels would make, and for each graded pool the weights that never saw it. */
import { fairShare } from '../fitting/fair-share';
import { foldDealer, perCandidate, type Observed } from '../fitting/labels';
import { learn, originKeyOf, type Learnt } from '../fitting/learn';
import { mapping, type Work } from '../lib/work';
import type { Reducer } from '../ranking/reducers';
import type { GradedQuestion } from './grading';
import { judgedOf, type Fitted } from './strategies';

export interface Draft extends Learnt {
  /** How it reads step scores. */
  reducer: Reducer;
}

/** From a file's rows, which are all labelled and scored in full. */
export function* draftFrom(questions: readonly GradedQuestion[], reducer: Reducer): Work<Draft> {
  const foldOf = foldDealer();
  const labels = yield* mapping(
    fairShare(questions).kept,
    perCandidate(1),
    ({ pool, kind, question, inOrder }): Observed => ({
      ...{ kind, question, inOrder, scoring: 'full', hasGold: true, fold: foldOf(question) },
      pool: judgedOf(pool, reducer),
    }),
  );
  return { ...(yield* learn(labels, [], false)), reducer };
}

/** Undefined when the draft has a predictor for none of them. */
export function heldOutFor(
  questions: readonly GradedQuestion[],
  { accepted, reducer }: Draft,
): Fitted | undefined {
  const keyOf = (one: Pick<Observed, 'origin' | 'kind'>) => one.kind + originKeyOf(one);
  const trained = new Map(
    accepted
      .filter(({ predictor }) => predictor.scoring === 'full')
      .map(({ predictor, heldOut, labels }) => [
        keyOf(predictor),
        { heldOut, folds: new Map(labels.map(({ question, fold }) => [question, fold])) },
      ]),
  );
  const heldOut = questions.map((one) => {
    const own = trained.get(keyOf(one));
    // No fold has seen a question that is not among the labels.
    return own?.heldOut[own.folds.get(one.question) ?? 0];
  });
  return heldOut.some(Boolean) ? { reducer, heldOut } : undefined;
}
