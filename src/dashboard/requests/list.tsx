import { useState } from 'preact/hooks';
import type { Outcome } from '../../server/routes/requests';
import { useQuery } from '../api';
import { count, duration, NONE, time } from '../format';
import { Form, Input } from '../ui/fields';
import { Page } from '../ui/page';
import { Empty, Loaded, Refresh } from '../ui/states';
import { figure, Table, type Column } from '../ui/table';
import { Flags } from './flags';

const PAGE_SIZE = 25;

const COLUMNS: Column<Outcome>[] = [
  { title: 'Time', cell: (row) => <a href={`#/requests/${row.id}`}>{time(row.created_at)}</a> },
  { title: 'Outcome', cell: (row) => <Flags of={row} /> },
  { title: 'Domain', cell: (row) => row.domain ?? NONE },
  { title: 'Scorer', cell: (row) => row.scorer ?? NONE },
  { title: 'Vote', cell: (row) => [row.aggregator ?? NONE, row.reducer].join(' ') },
  { title: 'Arm', cell: (row) => (row.arm ? `${row.experiment!}/${row.arm}` : NONE) },
  { title: 'Key', cell: (row) => row.key },
  figure('Latency', (row) => duration(row.total_ms)),
  figure('Tokens', (row) => count(row.scorer_tokens)),
];

export function RequestList() {
  // The last id of each newer page.
  const [cursors, setCursors] = useState<string[]>([]);
  const before = cursors.length > 0 ? `&before=${cursors.at(-1)!}` : '';
  // One more than is shown says whether there is an older page.
  const query = useQuery<{ requests: Outcome[] }>(`/requests?limit=${PAGE_SIZE + 1}${before}`);
  const rows = query.data?.requests.slice(0, PAGE_SIZE) ?? [];
  const pager = (title: string, possible: boolean, next: () => string[]) => (
    <button
      aria-disabled={!possible}
      onClick={() => {
        if (possible) setCursors(next());
      }}
    >
      {title}
    </button>
  );
  const hasOlder = query.data?.requests[PAGE_SIZE] !== undefined;

  return (
    <Page
      title="Requests"
      lead="The log, newest first."
      actions={
        <>
          <Lookup />
          <Refresh query={query} />
        </>
      }
    >
      <div class="stack">
        <Loaded query={query}>
          {() =>
            rows.length > 0 ? (
              <Table label="Requests" columns={COLUMNS} rows={rows} />
            ) : (
              <Empty title="No requests yet">
                <p>
                  Send one from the <a href="#/">playground</a>, or to <code>POST /rerank</code>.
                </p>
              </Empty>
            )
          }
        </Loaded>
        {(hasOlder || cursors.length > 0) && (
          <div class="row">
            {pager('Newer', cursors.length > 0, () => cursors.slice(0, -1))}
            {pager('Older', hasOlder, () => [...cursors, rows.at(-1)!.id])}
          </div>
        )}
      </div>
    </Page>
  );
}

function Lookup() {
  const [id, setId] = useState('');
  const open = () => {
    location.hash = `/requests/${encodeURIComponent(id.trim().toLowerCase())}`;
  };
  return (
    <Form class="row" onSubmit={open}>
      <Input label="Request id" required value={id} onChange={setId} />
      <button>Open</button>
    </Form>
  );
}
