/** Why a winner won, in a sentence. */
import type { RerankReply } from '../../client';

export interface Outcome {
  decidedBy: RerankReply['decided_by'];
  aggregator: string | null;
  /** Whether any candidate has a score. */
  scored: boolean;
  degraded: boolean;
}

const BY_VOTE: Record<string, string> = {
  squared: 'the candidates that gave this answer have the highest total of squared scores',
  wmv: 'the candidates that gave this answer have the highest total score',
  logit: 'the candidates that gave this answer have the highest total log-odds',
  fitted: 'the fit gives this answer the best chance of being right',
};

export function reasonFor(outcome: Outcome): string {
  const reason = usualReason(outcome);
  if (!outcome.degraded) return reason;
  return outcome.scored
    ? `Degraded: a fallback scored in place of the planned scorer. ${reason}`
    : `Degraded: nothing could be scored. ${reason}`;
}

function usualReason({ decidedBy, aggregator, scored, degraded }: Outcome): string {
  switch (decidedBy) {
    case 'vote':
      return `It won by vote: ${BY_VOTE[aggregator ?? ''] ?? 'more candidates gave this answer than any other'}.`;
    case 'score':
      return 'It won by having the best score.';
    case 'tie':
      return 'It won a tie, which goes to the answer with more candidates, and then to the earliest.';
    case 'agreement':
      if (scored) return 'All the answers agreed, and this candidate scored best.';
      return degraded ? 'All the answers agreed.' : 'All the answers agreed, so none was scored.';
    case 'order':
      return aggregator === 'first'
        ? 'It is the first complete candidate, which the aggregator first serves unscored.'
        : 'There was nothing to compare it by, so the first complete candidate won.';
  }
}
