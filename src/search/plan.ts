/** The plan stage of a chat request: a search's defaults, around the plan for ranking its chains. */
import { SEARCHES, type SearchName } from '.';
import { planRanking, type Plan, type PlanInput } from '../ranking/plan';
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

export interface SearchInput extends Pick<PlanInput, 'scorers'> {
  asked: PlanInput['asked'] & Choice & Partial<Record<SearchSize, number | null>>;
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

export function planSearch({ asked, inherited, scorers }: SearchInput): SearchPlan {
  const size = (name: SearchSize): number => asked[name] ?? SEARCH_DEFAULTS[name];
  const search = asked.search ?? inherited?.search ?? SEARCH_DEFAULTS.search;
  // Here `timeout_ms` is the whole search's, and the scorer keeps its own.
  const ranking = planRanking({ asked: { ...asked, timeout_ms: null }, inherited, scorers });
  const reducer = ranking.reducer ?? SEARCHES[search].reducer;
  return {
    search,
    requested: !!asked.search,
    settings: { n: size('n'), width: size('width'), iterations: size('iterations'), reducer },
    limits: {
      calls: size('max_calls'),
      tokens: size('max_tokens'),
      answerTokens: size('max_completion_tokens'),
      steps: size('max_steps'),
      timeoutMs: size('timeout_ms'),
    },
    ranking,
    stepRanking: { ...ranking, reducer, scoring: 'full' },
  };
}
