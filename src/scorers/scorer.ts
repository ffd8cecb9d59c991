import type { Calls } from '../upstream/calls';

export interface Question {
  /** The last turn, with any options on lines of their own. */
  question: string;
  /** Earlier turns, oldest first, each as `Speaker: text`. */
  history: string[];
}

export interface Job extends Question {
  /** The steps of each candidate. No chain is empty. */
  chains: string[][];
  /** Who is asking. A cache shared more widely would let one caller test guesses at another's text. */
  caller?: string;
  /** For each chain, what this scorer already said of its first steps. It need not ask again. */
  known?: ScoredChain[];
  /** Given a chain's scores so far, says that it cannot win. A scorer may then stop there. */
  cannotWin?: (scores: readonly number[]) => boolean;
}

export interface ScoredChain {
  /** One for each step, unless the chain was given up because it cannot win. */
  scores: number[];
  analyses?: (string | undefined)[];
  /** Whether the chain was too long for the model to see whole. */
  windowed?: boolean;
}

export interface ScoredJob {
  chains: ScoredChain[];
  /** How many of the oldest turns did not fit. */
  droppedTurns: number;
}

/** What a kind of scorer implements. It fails by throwing `UpstreamError`. */
export interface ScorerKind {
  /** How many calls `score` plans to make. */
  calls(job: Job): number;
  score(job: Job, calls: Calls): Promise<ScoredJob>;
  /** Resolves when the model can be reached. */
  ready(calls: Calls): Promise<void>;
}

/** A configured scorer. */
export interface Scorer extends ScorerKind {
  name: string;
  kind: string;
  /** The logit vote's neutral score, where one has been fitted. */
  b?: number;
  timeoutMs: number;
  maxCalls: number;
  fallback?: Scorer;
}

/** The scorer, and its fallback, working for one caller. */
export function forCaller(scorer: Scorer, caller: string): Scorer {
  return {
    ...scorer,
    score: (job, calls) => scorer.score({ ...job, caller }, calls),
    fallback: scorer.fallback && forCaller(scorer.fallback, caller),
  };
}
