import type { Summary } from '../../server/routes/summary';
import { count } from '../format';
import { Section } from '../ui/page';
import { figure, Table } from '../ui/table';

export function Refused({ refused }: Summary) {
  if (refused.length === 0) return null;
  return (
    <Section
      title="Refused requests"
      lead="These got an error before any ranking, and are in none of the other figures."
    >
      <Table<Summary['refused'][number]>
        label="Refused requests"
        rows={refused}
        columns={[
          { title: 'Key', cell: ({ key }) => key ?? <span class="muted">No valid key</span> },
          { title: 'Route', cell: ({ route }) => <code>{route}</code> },
          { title: 'Code', cell: ({ code }) => <code>{code}</code> },
          figure('Requests', ({ requests }) => count(requests)),
        ]}
      />
    </Section>
  );
}
