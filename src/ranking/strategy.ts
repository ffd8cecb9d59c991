import { StepvoteError } from '../errors';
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

export function chooseStrategy(
  asked: StrategyFields,
  pool: Pool,
  scorers: readonly Scorer[],
): Strategy {
  const named = asked.scorer ? findScorer(scorers, asked.scorer) : undefined;
  const scorer = pool.supplied ? null : (named ?? scorers[0]!);
  const aggregator = pool.groups.length > 0 ? (asked.aggregator ?? 'wmv') : 'bon';
  // A `b` belongs to one scorer's numbers, so supplied scores do not borrow the default scorer's.
  const b = asked.b ?? (named ?? scorer)?.b;
  if (asked.aggregator === 'logit' && b === undefined) {
    throw new StepvoteError(
      'invalid_request',
      'logit needs a fitted b, in the request or in the configuration of its scorer',
      'aggregator',
    );
  }
  return {
    scorer,
    // Without a vote, `min` would favour the shortest reply.
    reducer: asked.reducer ?? (pool.reading ? 'min' : 'mean'),
    aggregator,
    b,
    scoring: scorer ? (asked.scoring ?? 'full') : 'full',
  };
}

/** The same strategy on another scorer. A `b` does not carry over, so the logit vote may not either. */
export function withScorer(strategy: Strategy, scorer: Scorer): Strategy {
  const lacksB = strategy.aggregator === 'logit' && scorer.b === undefined;
  return { ...strategy, scorer, b: scorer.b, aggregator: lacksB ? 'wmv' : strategy.aggregator };
}

export function findScorer(scorers: readonly Scorer[], name: string): Scorer {
  const scorer = scorers.find((candidate) => candidate.name === name);
  if (scorer) return scorer;
  const names = scorers.map((known) => known.name).join(', ');
  throw new StepvoteError('invalid_request', `no such scorer; the scorers are ${names}`, 'scorer');
}
