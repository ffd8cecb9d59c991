import type { Reducer } from '../ranking/reducers';
import { beam } from './beam';
import type { Search } from './chain';
import { greedy } from './greedy';
import { mcts } from './mcts';
import { sample } from './sample';

/** A search with a `reducer` goes step by step, and has that one from its paper as its default. */
export const SEARCHES = {
  sample: { run: sample, reducer: undefined },
  greedy: { run: greedy, reducer: 'min' },
  beam: { run: beam, reducer: 'min' },
  mcts: { run: mcts, reducer: 'last' },
} satisfies Record<string, { run: Search; reducer: Reducer | undefined }>;

export type SearchName = keyof typeof SEARCHES;

export const SEARCH_NAMES = Object.keys(SEARCHES) as SearchName[];
