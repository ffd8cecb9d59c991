import type { Outcome } from '../../server/routes/requests';
import { Tag } from '../ui/note';

/** What stands out about a request. */
export function Flags({ of: { error, degraded, overruled, correct } }: { of: Outcome }) {
  return (
    <span class="flags">
      {error && <Tag tone="bad">failed</Tag>}
      {degraded && <Tag tone="warn">degraded</Tag>}
      {overruled && <Tag>overruled</Tag>}
      {correct !== null && <Tag tone={correct ? 'good' : 'bad'}>{correct ? 'right' : 'wrong'}</Tag>}
    </span>
  );
}
