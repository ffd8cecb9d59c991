/** What a search works with. None of it knows of HTTP, budgets or which model is behind it. */
import type { Extras } from '../llm/wire';
import { reduce, type Reducer } from '../ranking/reducers';
import type { ScoredChain } from '../scorers/scorer';

/** An answer, or the start of one, with a score for each step. */
export interface Chain extends ScoredChain {
  /** Exactly as the generator wrote it. */
  text: string;
  steps: string[];
  /** `open` can be extended. `cut` met a limit on its length before its end. */
  state: 'open' | 'finished' | 'cut';
  /** True when it was a filter that cut it. */
  filtered?: boolean;
  /** The generator's finish reason, where that is not known to mean either success or failure. */
  unknownReason?: string;
  /** What its message holds beside the text: tool calls, a refusal or reasoning. */
  extras?: Extras;
}

export const START: Chain = { text: '', steps: [], scores: [], state: 'open' };

export interface Tools {
  /** Whole answers, unscored. */
  sample(n: number): Promise<Chain[]>;
  /** Each parent with one more step, in `n` ways, scored. Equal steps are scored once. */
  extend(parents: Chain[], n: number): Promise<Chain[]>;
  /** The votes of the leading answer, then those of its nearest rival. Empty for an open-ended pool. */
  count(chains: Chain[]): number[];
  /** Whether more samples would only repeat these: all are the same, or all were refused. */
  areAlike(chains: Chain[]): boolean;
  /** Whether any can be served as it is. */
  anyComplete(chains: Chain[]): boolean;
  /** Scores whole answers, and gives the confidence in their winner. Null without a fit on such pools. */
  confidence(chains: Chain[]): Promise<number | null>;
}

export interface Settings {
  n: number;
  width: number;
  iterations: number;
  reducer: Reducer;
  minConfidence?: number;
  /** For the aggregator `first`, which has no use for a second complete answer. */
  firstOnly?: boolean;
}

/** Gives the chains to choose among. Its tools throw when a budget is spent. */
export type Search = (tools: Tools, settings: Settings) => Promise<Chain[]>;

export function valueOf({ scores }: Chain, reducer: Reducer): number {
  return scores.length > 0 ? reduce(reducer, scores) : 0;
}

/** Best first. A chain that was cut leads nowhere, however well it scores. */
export function ranked(chains: readonly Chain[], reducer: Reducer): Chain[] {
  const isCut = ({ state }: Chain) => Number(state === 'cut');
  return chains.toSorted(
    (a, b) => isCut(a) - isCut(b) || valueOf(b, reducer) - valueOf(a, reducer),
  );
}
