import { nameOf } from '../../evaluation/names';
import type { Replay } from '../../server/routes/replay';
import { decimal, percent } from '../format';
import { Chart } from '../ui/chart';

type Scorer = Replay['scorers'][number];

/** The best strategy, the one in use, and the most that any could reach. */
export function namesToFollow({ strategies }: Pick<Scorer, 'strategies'>): string[] {
  return [
    ...strategies.filter(({ in_use }, rank) => in_use || rank === 0).map(nameOf),
    'any right',
  ];
}

export function ReplayCharts({ by_n, confidence, strategies }: Scorer) {
  const accuracies = namesToFollow({ strategies }).map(
    (name) => [name, by_n.map(({ accuracy }) => accuracy[name] ?? null)] as const,
  );
  return (
    <div class="charts">
      <Chart
        title="Accuracy against candidates sampled"
        level="h3"
        type="line"
        zoomed
        labels={by_n.map(({ n }) => String(n))}
        format={percent}
        series={Object.fromEntries(accuracies)}
      />
      {confidence.map(({ strategy, thresholds }) => (
        <Chart
          title={`Answering only above a confidence, under ${strategy}`}
          level="h3"
          type="line"
          labels={thresholds.map((row) => decimal(row.confidence))}
          format={percent}
          series={{
            'Answered rightly': thresholds.map(({ accuracy }) => accuracy),
            'Share answered': thresholds.map(({ answered }) => answered),
          }}
        />
      ))}
    </div>
  );
}
