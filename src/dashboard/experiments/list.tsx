import type { Experiment } from '../../experiments/definition';
import type { ExperimentList as Reply } from '../../server/routes/experiments';
import { useQuery, type Query } from '../api';
import { NONE, time } from '../format';
import { Page } from '../ui/page';
import { Empty, Loaded } from '../ui/states';
import { Table, type Column } from '../ui/table';
import { InForce } from './in-force';
import { Status } from './status';

const COLUMNS: Column<Experiment>[] = [
  { title: 'Name', cell: ({ name }) => <a href={`#/experiments/${name}`}>{name}</a> },
  { title: 'Status', cell: (experiment) => <Status of={experiment} /> },
  { title: 'Domain', cell: ({ domain }) => domain ?? 'All' },
  { title: 'Arms', cell: ({ arms }) => arms.map(({ name }) => name).join(', ') },
  { title: 'Metric', cell: ({ metric }) => metric },
  { title: 'Winner', cell: ({ winner }) => winner ?? NONE },
  { title: 'Started', cell: ({ started_at }) => time(started_at) },
];

export function useExperiments(): Query<Reply> {
  return useQuery('/experiments');
}

export function ExperimentList() {
  const query = useExperiments();
  return (
    <Page
      title="Experiments"
      lead="Split live traffic between strategies. Callers change nothing."
      actions={
        <a class="button primary" href="#/experiments/+new">
          New experiment
        </a>
      }
    >
      <Loaded query={query}>
        {({ experiments }) =>
          experiments.length > 0 ? (
            <Table label="Experiments" columns={COLUMNS} rows={experiments} />
          ) : (
            <Empty title="No experiments yet">
              <p>
                Start one to compare scorers or ways of voting. <a href="#/replay">Replay</a> can
                show which are worth a trial.
              </p>
            </Empty>
          )
        }
      </Loaded>
      {query.data && <InForce {...query.data} />}
    </Page>
  );
}
