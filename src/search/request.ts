import * as z from 'zod';
import { MAX_STEPS, MAX_TIMEOUT_MS, RerankRequest, StrategyFields } from '../ranking/request';
import { SEARCH_NAMES } from '.';

const { options, answer_format, top_n, domain, store, on_scorer_error } = RerankRequest.shape;

const setting = (max: number, fallback: number, description: string) =>
  z
    .int()
    .min(1)
    .max(max)
    .nullish()
    .transform((value) => value ?? fallback)
    .describe(`${description} Default: ${fallback}.`);

/** The `stepvote` object of a chat request. */
export const SearchOptions = z.strictObject({
  search: z.enum(SEARCH_NAMES).nullish().describe('Default: `sample`.'),
  n: setting(64, 8, 'Answers for `sample` and `beam`, or next steps for `greedy`.'),
  width: setting(8, 2, 'Ways to extend a chain, for `beam` and `mcts`.'),
  iterations: setting(64, 10, 'For `mcts`.'),
  max_calls: setting(900, 300, 'Calls to the generator and the scorer together.'),
  max_tokens: setting(1_000_000, 32_768, 'Tokens written by the generator, in all.'),
  max_steps: setting(MAX_STEPS, 30, 'Steps in one chain of a step search.'),
  timeout_ms: setting(MAX_TIMEOUT_MS, 120_000, 'The deadline for the whole search.'),
  ...StrategyFields.shape,
  options,
  answer_format,
  top_n,
  domain,
  store,
  on_scorer_error,
});

export type SearchOptions = z.infer<typeof SearchOptions>;
