import type { RequestList } from '../../server/routes/requests';
import { Tag } from '../ui/note';

export type Listed = RequestList['requests'][number];

/** Null too for an open-ended request, which release 0.1.0 logged as wrong against any gold answer. */
export function wasRight(
  row: Pick<Listed, 'correct' | 'answer_format' | 'winner'>,
): boolean | null {
  return row.answer_format === 'none' && row.winner !== null ? null : row.correct;
}

/** What stands out about a request. */
export function Flags({ of: row }: { of: Listed }) {
  const right = wasRight(row);
  return (
    <span class="flags">
      {row.error && <Tag tone="bad">failed</Tag>}
      {row.degraded && <Tag tone="warn">degraded</Tag>}
      {row.decided_by === 'tie' && <Tag>tie</Tag>}
      {row.overruled && <Tag>overruled</Tag>}
      {right !== null && <Tag tone={right ? 'good' : 'bad'}>{right ? 'right' : 'wrong'}</Tag>}
    </span>
  );
}
