import type { Reducer } from '../ranking/reducers';
import { beam } from './beam';
import type { Search } from './chain';
import { greedy } from './greedy';
import { mcts } from './mcts';
import { sample } from './sample';

/** `reducer` is how a search compares unfinished chains by default, as in its paper. */
export const SEARCHES = {
  sample: { run: sample, reducer: 'min' },
  greedy: { run: greedy, reducer: 'min' },
  beam: { run: beam, reducer: 'min' },
  mcts: { run: mcts, reducer: 'last' },
} satisfies Record<string, { run: Search; reducer: Reducer }>;

export type SearchName = keyof typeof SEARCHES;

export const SEARCH_NAMES = Object.keys(SEARCHES) as SearchName[];
