import type { FitList } from '../../server/routes/fits';
import { useAction, useQuery } from '../api';
import { count, percent, time } from '../format';
import { Section } from '../ui/page';
import { Failure } from '../ui/states';
import { figure, Table } from '../ui/table';

type Fit = FitList['fits'][number];

function scopeOf({ withheld, scorer_version, kinds }: Fit): string {
  if (withheld) return 'Nothing, since a user was erased. Fit again.';
  const origins = kinds.map(({ key = 'any key', generator }) =>
    generator ? `${key} on ${generator}` : key,
  );
  return [...new Set(origins)].join(', ') + (scorer_version ? `; version ${scorer_version}` : '');
}

/** The fits in force, if there are any. */
export function Fits() {
  const { data, reload } = useQuery<FitList>('/fits');
  const { busy, error, run } = useAction();
  if (!data?.fits.length) return null;
  const remove =
    ({ id }: Fit) =>
    () => {
      run((call) => call<undefined>('DELETE', `/fits/${id}`).finally(reload));
    };
  return (
    <Section
      title="Fits in force"
      lead="Fit again when the calibration error since a fit grows past the one that it was made with."
    >
      <Table<Fit>
        label="Fits"
        rows={data.fits}
        columns={[
          { title: 'Scorer', cell: ({ scorer }) => scorer },
          { title: 'Domain', cell: ({ domain }) => domain ?? 'All' },
          { title: 'Applies to', kind: 'text', cell: scopeOf },
          { title: 'Made', cell: ({ created_at }) => time(created_at) },
          figure('Labels', ({ labels }) => count(labels)),
          figure('Calibration error', ({ calibration_error }) => percent(calibration_error)),
          figure('Labels since', ({ since }) => count(since.labels)),
          figure('Error since', ({ since }) => percent(since.calibration_error)),
          {
            title: 'Action',
            cell: (fit) => (
              <button class="quiet" aria-disabled={busy} onClick={remove(fit)}>
                Remove
              </button>
            ),
          },
        ]}
      />
      <Failure error={error} />
    </Section>
  );
}
