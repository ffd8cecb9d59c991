/** The plan stage of a chat request: a search's defaults, around the plan for ranking its chains. */
import { SEARCHES, type SearchName } from '.';
import { StepvoteError } from '../lib/errors';
import { planRanking, type Plan, type PlanInput } from '../ranking/plan';
import { remembering } from '../scorers/remembering';
import type { Limits } from './budget';
import type { Settings } from './chain';

export const SEARCH_DEFAULTS = {
  search: 'sample',
  n: 8,
  width: 2,
  iterations: 10,
  max_calls: 300,
  max_tokens: 32_768,
  max_steps: 30,
  timeout_ms: 120_000,
  /** Of one answer. */
  max_completion_tokens: 2048,
} as const;

export type SearchSize = Exclude<keyof typeof SEARCH_DEFAULTS, 'search'>;

interface Choice {
  search?: SearchName | null;
}

export interface SearchInput extends Pick<PlanInput, 'scorers' | 'fits'> {
  asked: PlanInput['asked'] &
    Choice &
    Partial<Record<SearchSize | 'min_confidence', number | null>>;
  inherited?: PlanInput['inherited'] & Choice;
}

export interface SearchPlan {
  search: SearchName;
  /** False when an experiment chose the search, which must then not fail the request. */
  requested: boolean;
  settings: Settings;
  limits: Limits;
  /** For whole answers, which are also what a step search falls back on. */
  ranking: Plan;
  /** For the chains of a step search, each step of which is scored as it is written. */
  stepRanking: Plan;
}

export function planSearch({ asked, inherited, scorers, fits }: SearchInput): SearchPlan {
  const size = (name: SearchSize): number => asked[name] ?? SEARCH_DEFAULTS[name];
  const search = asked.search ?? inherited?.search ?? SEARCH_DEFAULTS.search;
  // Here `timeout_ms` is the whole search's, and the scorer keeps its own.
  const planned = planRanking({ asked: { ...asked, timeout_ms: null }, inherited, scorers, fits });
  const minConfidence = asked.min_confidence ?? undefined;
  const ranking = minConfidence === undefined ? planned : inRounds(planned);
  const reducer = ranking.reducer ?? SEARCHES[search].reducer;
  return {
    search,
    requested: !!asked.search,
    settings: {
      n: size('n'),
      width: size('width'),
      iterations: size('iterations'),
      reducer,
      minConfidence,
    },
    limits: {
      calls: size('max_calls'),
      tokens: size('max_tokens'),
      answerTokens: size('max_completion_tokens'),
      steps: size('max_steps'),
      timeoutMs: size('timeout_ms'),
    },
    ranking,
    // Chains that were chosen by their scores are unlike the pools that a fit has seen.
    stepRanking: { ...ranking, reducer, scoring: 'full', fits: [] },
  };
}

/** For a pool that is scored after each round of sampling. Lazy scoring would leave a lone answer unscored. */
function inRounds(plan: Plan): Plan {
  // A scorer that an experiment chose must not fail the request, so any scorer's fit will do then.
  const { fits = [], asked, inherited } = plan.input;
  const chosenForIt = !asked.scorer && inherited?.scorer;
  if (fits !== null && (chosenForIt ? fits : plan.fits).length === 0) {
    throw new StepvoteError(
      'invalid_request',
      'needs a fit for this scorer, which POST /fits makes',
      'stepvote.min_confidence',
    );
  }
  return { ...plan, scorer: remembering(plan.scorer!), scoring: 'full' };
}
