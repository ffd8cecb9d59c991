import type { Replay } from '../../server/routes/replay';
import { count, decimal, NONE, percent, plural } from '../format';
import { differenceColumns } from '../ui/interval';
import { Note } from '../ui/note';
import { Section } from '../ui/page';
import { figure, Table } from '../ui/table';

type Scorer = Replay['scorers'][number];
type Strategy = Scorer['strategies'][number];
type Domain = Scorer['domains'][number];

export function ScorerReplay({ replay }: { replay: Scorer }) {
  const { scorer, requests, any_right, summary } = replay;
  return (
    <Section
      title={`Scorer ${scorer}`}
      lead={`${plural(requests, 'request')}. Some candidate was right in ${percent(any_right)} of them, which no strategy can beat.`}
    >
      <Note title="Verdict">{summary}</Note>
      <Strategies {...replay} />
      <small>
        Gains are in points over majority, with 95% intervals. Won and lost count the requests where
        only one of the two was right. A logit vote’s accuracy is cross-validated, and an arm can
        use its fitted b.
      </small>
      <Domains {...replay} />
    </Section>
  );
}

function Strategies({ scorer, strategies }: Scorer) {
  return (
    <Table<Strategy>
      label={`Strategies for ${scorer}`}
      rows={strategies}
      columns={[
        {
          title: 'Strategy',
          cell: ({ aggregator, reducer }) => (
            <>
              {aggregator} <span class="muted">{reducer}</span>
            </>
          ),
        },
        figure('Accuracy', ({ accuracy }) => percent(accuracy)),
        ...differenceColumns(
          'Gain',
          strategies,
          // A bootstrap of a few requests that agree looks certain, where McNemar's test does not.
          ({ gain }) =>
            gain && { estimate: gain.mean, interval: gain.interval, unproven: gain.p >= 0.05 },
        ),
        figure('Won', ({ gain }) => count(gain?.wins)),
        figure('Lost', ({ gain }) => count(gain?.losses)),
        figure('p', ({ gain }) => (!gain ? NONE : gain.p < 0.001 ? '<0.001' : gain.p.toFixed(3))),
        figure('Fitted b', ({ b }) => decimal(b)),
      ]}
    />
  );
}

function Domains({ scorer, domains }: Scorer) {
  if (domains.length === 0) return null;
  return (
    <>
      <h3>Accuracy by domain</h3>
      <Table<Domain>
        label={`Domains for ${scorer}`}
        rows={domains}
        columns={[
          { title: 'Domain', cell: ({ domain }) => domain },
          figure('Requests', ({ questions }) => count(questions)),
          ...Object.keys(domains[0]!.accuracy).map((name) =>
            figure<Domain>(name, ({ accuracy }) => percent(accuracy[name])),
          ),
        ]}
      />
    </>
  );
}
