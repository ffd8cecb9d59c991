import type { Difference } from '../../experiments/intervals';
import { points } from '../format';
import { figure, type Column } from './table';

/** `unproven` keeps an interval grey though it excludes zero. */
type Drawn = (Difference & { unproven?: boolean }) | null;

/** A difference in figures, and drawn on a scale that all the rows share. */
export function differenceColumns<T>(
  title: string,
  rows: T[],
  differenceOf: (row: T) => Drawn,
): Column<T>[] {
  const bounds = rows.flatMap((row) => differenceOf(row)?.interval ?? []);
  const reach = Math.max(0.01, ...bounds.map(Math.abs));
  return [
    figure(title, (row) => points(differenceOf(row)?.estimate)),
    {
      title: 'Interval',
      kind: 'wide',
      cell: (row) => <Interval difference={differenceOf(row)} reach={reach} />,
    },
  ];
}

function Interval({ difference, reach }: { difference: Drawn; reach: number }) {
  const x = (value: number) => `${50 + (value / reach) * 47}%`;
  const [low, high] = difference?.interval ?? [0, 0];
  const tone = difference?.unproven || (low <= 0 && high >= 0) ? 'plain' : low > 0 ? 'good' : 'bad';
  return (
    <div class={`interval ${tone}`}>
      <svg aria-hidden="true">
        <line class="zero" x1="50%" x2="50%" y1="0" y2="100%" />
        {difference && (
          <>
            <line x1={x(low)} x2={x(high)} y1="50%" y2="50%" />
            <circle cx={x(difference.estimate)} cy="50%" r="4.5" />
          </>
        )}
      </svg>
      <span>{difference && `${points(low)} to ${points(high)}`}</span>
    </div>
  );
}
