import type { LogStatus as Status } from '../server/routes/storage';
import { useQuery } from './api';
import { plural } from './format';
import { Note } from './ui/note';

/** Says when the page below may be missing requests, and else nothing. */
export function LogStatus() {
  const { data } = useQuery<Status>('/analytics/log');
  if (!data || (data.readable && !data.queued)) return null;
  return (
    <div class="banner">
      <Note
        tone={data.readable ? 'warn' : 'bad'}
        title={data.readable ? 'The log is behind' : 'The log cannot be read'}
      >
        {!data.readable && 'D1 is down or not migrated. Requests are still answered. '}
        {data.queued
          ? `The queue holds ${plural(data.queued, 'message')} of requests and feedback, which these pages do not show yet.`
          : 'Their rows will wait in the queue.'}
      </Note>
    </div>
  );
}
