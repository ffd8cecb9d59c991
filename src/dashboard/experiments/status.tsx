import type { Experiment } from '../../experiments/definition';
import { Tag } from '../ui/note';

const TONES = { running: 'good', paused: 'warn', ended: 'plain' } as const;

export function Status({ of: { status } }: { of: Experiment }) {
  return <Tag tone={TONES[status]}>{status}</Tag>;
}
