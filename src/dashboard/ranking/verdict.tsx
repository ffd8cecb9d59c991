import type { ComponentChildren } from 'preact';
import { letterAt, withoutOwnLetters } from '../../conversations/options';
import { percent } from '../format';
import { Answer, RichText } from '../text/rich-text';
import { reasonFor, type Outcome } from './reason';

interface Props {
  winner: number;
  /** Absent when there is none, or the log has no text. */
  answer?: string | null;
  options?: readonly string[] | null;
  /** Absent for a request that was logged before reasons were. */
  outcome?: Outcome;
  confidence: number | null;
  children?: ComponentChildren;
}

/** What was served, why, and how sure that is. */
export function Verdict({ winner, answer, options, outcome, confidence, children }: Props) {
  const letters = answer?.split(', ') ?? [];
  const chosen = withoutOwnLetters(options ?? []).filter((_, at) => letters.includes(letterAt(at)));
  return (
    <div class="verdict" role="status">
      <h2>
        {answer == null ? (
          `Candidate ${winner} wins`
        ) : (
          <>
            <span class="muted">Answer</span> <Answer>{answer}</Answer>
            {chosen.length > 0 && <RichText>{`: ${chosen.join('; ')}`}</RichText>}
          </>
        )}
      </h2>
      <p>
        {outcome && `${reasonFor(outcome)} `}
        {confidence !== null ? (
          <strong>Confidence {percent(confidence)}.</strong>
        ) : (
          !outcome?.degraded && (
            <span class="muted">
              A confidence needs a <a href="#/replay">fit</a> on requests like this one.
            </span>
          )
        )}
      </p>
      {children}
    </div>
  );
}
