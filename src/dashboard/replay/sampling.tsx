/** What replay says of how many candidates to sample, from which model, and when to trust the answer. */
import type { Replay } from '../../server/routes/replay';
import { count, decimal, percent, points } from '../format';
import { figure, Table } from '../ui/table';
import { namesToFollow } from './charts';

type Scorer = Replay['scorers'][number];
type Confidence = Scorer['confidence'][number];

export function BySize({ scorer, strategies, by_n }: Scorer) {
  return (
    <>
      <h3>Accuracy by number of candidates</h3>
      <Table<Scorer['by_n'][number]>
        label={`Pool sizes for ${scorer}`}
        rows={by_n}
        columns={[
          { title: 'Candidates', cell: ({ n }) => count(n) },
          ...namesToFollow({ strategies }).map((name) =>
            figure<Scorer['by_n'][number]>(name, ({ accuracy }) => percent(accuracy[name])),
          ),
        ]}
      />
    </>
  );
}

export function Thresholds({ strategy, thresholds, stopping }: Confidence) {
  const rows = thresholds.map((row, at) => ({ ...row, stop: stopping[at]! }));
  return (
    <>
      <h3>Confidence under {strategy}</h3>
      <Table<(typeof rows)[number]>
        label={`Confidence under ${strategy}`}
        rows={rows}
        columns={[
          { title: 'At least', cell: ({ confidence }) => decimal(confidence) },
          figure('Answered', ({ answered }) => percent(answered)),
          figure('Rightly', ({ accuracy }) => percent(accuracy)),
          figure('Samples when stopping', ({ stop }) => decimal(stop.samples)),
          figure('Rounds', ({ stop }) => decimal(stop.rounds)),
          figure('Accuracy when stopping', ({ stop }) => percent(stop.accuracy)),
          figure('Loss, 95% interval', ({ stop }) => stop.loss.interval.map(points).join(' to ')),
        ]}
      />
    </>
  );
}

export function Models({ scorer, models }: Scorer) {
  if (models.length === 0) return null;
  return (
    <>
      <h3>Accuracy by model</h3>
      <Table<Scorer['models'][number]>
        label={`Models for ${scorer}`}
        rows={models}
        columns={[
          { title: 'Model', cell: ({ model }) => model },
          figure('Candidates', ({ candidates }) => count(candidates)),
          figure('Accuracy', ({ accuracy }) => percent(accuracy)),
        ]}
      />
    </>
  );
}
