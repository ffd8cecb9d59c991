import { StepvoteError } from '../lib/errors';
import type { Scorer } from '../scorers/scorer';
import type { Aggregator } from './aggregators';
import type { Pool } from './pool';
import type { Reducer } from './reducers';
import type { StrategyFields } from './request';

/** A request's strategy with every default filled in. */
export interface Strategy {
  /** Null when the candidates brought their scores. */
  scorer: Scorer | null;
  reducer: Reducer;
  aggregator: Aggregator;
  b?: number;
  scoring: 'full' | 'lazy';
}

export interface Choices {
  scorers: readonly Scorer[];
  /** An experiment's, for the fields that the request leaves open. They never make it invalid. */
  defaults?: StrategyFields;
}

export function chooseStrategy(asked: StrategyFields, pool: Pool, choices: Choices): Strategy {
  const { defaults = {} } = choices;
  const scorer = chooseScorer(asked, choices);
  // A `b` belongs to one scorer's numbers, so neither another scorer nor supplied scores borrow it.
  const numbersOf = pool.supplied && !asked.scorer ? undefined : scorer;
  const defaultsFit = defaults.scorer
    ? defaults.scorer === numbersOf?.name
    : !asked.scorer || scorer === choices.scorers[0];
  const b = asked.b ?? (defaultsFit ? defaults.b : undefined) ?? numbersOf?.b;
  if (asked.aggregator === 'logit' && b === undefined) {
    throw new StepvoteError(
      'invalid_request',
      'logit needs a fitted b, in the request or in the configuration of its scorer',
      'aggregator',
    );
  }
  return {
    scorer: pool.supplied ? null : scorer,
    // Without a vote, `min` would favour the shortest reply.
    reducer: asked.reducer ?? defaults.reducer ?? (pool.reading ? 'min' : 'mean'),
    aggregator:
      pool.groups.length > 0 ? usable(asked.aggregator ?? defaults.aggregator ?? 'wmv', b) : 'bon',
    b,
    scoring: pool.supplied ? 'full' : (asked.scoring ?? defaults.scoring ?? 'full'),
  };
}

export function chooseScorer(asked: StrategyFields, { scorers, defaults }: Choices): Scorer {
  if (asked.scorer) return findScorer(scorers, asked.scorer);
  return scorers.find(({ name }) => name === defaults?.scorer) ?? scorers[0]!;
}

/** The same strategy on another scorer. */
export function withScorer(strategy: Strategy, scorer: Scorer): Strategy {
  return { ...strategy, scorer, b: scorer.b, aggregator: usable(strategy.aggregator, scorer.b) };
}

function usable(aggregator: Aggregator, b: number | undefined): Aggregator {
  return aggregator === 'logit' && b === undefined ? 'wmv' : aggregator;
}

export function findScorer(scorers: readonly Scorer[], name: string, path = 'scorer'): Scorer {
  const scorer = scorers.find((candidate) => candidate.name === name);
  if (scorer) return scorer;
  const names = scorers.map((known) => known.name).join(', ');
  throw new StepvoteError('invalid_request', `no such scorer; the scorers are ${names}`, path);
}
