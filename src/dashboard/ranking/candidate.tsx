import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { SOUND_THRESHOLD } from '../../ranking/warnings';
import { decimal } from '../format';
import { RichText } from '../text/rich-text';
import { Tag, type Tone } from '../ui/note';

/** Between SOUND_THRESHOLD and this, a step passes but is shown as doubtful. */
const SURE = 0.7;
/** Later candidates start closed, since a pool may have 256 of them. */
const OPEN_AT_FIRST = 6;

export interface Step {
  /** Absent when the log has only the score. */
  text?: string;
  score: number | null;
  analysis?: string;
}

export interface Ranked {
  index: number;
  answer: ComponentChildren;
  score: number | null;
  steps: Step[];
}

export function Candidates({ ranked, winner }: { ranked: Ranked[]; winner: number | null }) {
  return (
    <div class="stack tight">
      {ranked.map((candidate, place) => (
        <Candidate
          key={candidate.index}
          {...candidate}
          won={candidate.index === winner}
          startsOpen={place < OPEN_AT_FIRST}
        />
      ))}
      <small>
        A step under {SOUND_THRESHOLD} is faulty (red), and one under {SURE} is doubtful (amber).
      </small>
    </div>
  );
}

function Candidate(props: Ranked & { won: boolean; startsOpen: boolean }) {
  const { index, answer, score, steps, won } = props;
  const [open, setOpen] = useState(props.startsOpen);
  const firstError = steps.findIndex((step) => toneOf(step.score) === 'bad');
  return (
    <details
      class={won ? 'card candidate won' : 'card candidate'}
      aria-label={`Candidate ${index}`}
      open={open}
      onToggle={({ currentTarget }) => {
        setOpen(currentTarget.open);
      }}
    >
      <summary>
        <strong>Candidate {index}</strong>
        <span class="muted answer">
          {answer} {won && <span class="tag accent">Winner</span>}
        </span>
        <span class="total">{score === null ? 'Not scored' : `Score ${scoreText(score)}`}</span>
      </summary>
      {open && steps.length === 0 && <p class="muted">No steps to show.</p>}
      {open && steps.length > 0 && (
        <ol>
          {steps.map((step, at) => (
            <StepLine {...step} number={at + 1} isFirstError={at === firstError} />
          ))}
        </ol>
      )}
    </details>
  );
}

function StepLine(props: Step & { number: number; isFirstError: boolean }) {
  const { text, score, analysis } = props;
  return (
    <li class={`step ${toneOf(score)}`}>
      <span class="score">{scoreText(score)}</span>
      <div>
        {text === undefined ? `Step ${props.number}` : <RichText>{text}</RichText>}
        {analysis && (
          <details class="analysis" open={props.isFirstError}>
            <summary>Analysis</summary>
            <RichText>{analysis}</RichText>
          </details>
        )}
      </div>
      {props.isFirstError && <Tag tone="bad">First error</Tag>}
    </li>
  );
}

function toneOf(score: number | null): Tone {
  if (score === null) return 'plain';
  return score < SOUND_THRESHOLD ? 'bad' : score < SURE ? 'warn' : 'good';
}

/** A faulty 0.497 must not be rounded up to a sound 0.50. */
function scoreText(score: number | null): string {
  return decimal(
    score !== null && score < SOUND_THRESHOLD ? Math.min(score, SOUND_THRESHOLD - 0.01) : score,
  );
}
