import type { Results } from '../../server/routes/results';
import { useQuery } from '../api';
import { count, time } from '../format';
import { Facts } from '../ui/facts';
import { Note } from '../ui/note';
import { Page, Section } from '../ui/page';
import { Loaded, Refresh } from '../ui/states';
import { Arms, Comparisons } from './arms';
import { Controls } from './controls';
import { Status } from './status';

export function ExperimentPage({ name }: { name: string }) {
  const query = useQuery<Results>(`/experiments/${name}/results`);
  const actions = query.data && (
    <>
      <Refresh query={query} />
      {query.data.experiment.status !== 'ended' && (
        <Controls results={query.data} onChanged={query.reload} />
      )}
    </>
  );
  return (
    <Page title={name} actions={actions}>
      <Loaded query={query}>{(results) => <Report results={results} />}</Loaded>
    </Page>
  );
}

function Report({ results }: { results: Results }) {
  const { experiment, winner, summary, left_out } = results;
  return (
    <>
      <div class="stack">
        {results.sample_ratio_mismatch ? (
          <Note tone="bad" title="Sample-ratio mismatch">
            {summary}
          </Note>
        ) : (
          <Note tone={winner ? 'good' : 'plain'} title="Verdict">
            {summary}
          </Note>
        )}
        <Facts
          of={{
            Status: <Status of={experiment} />,
            Domain: experiment.domain ?? 'All',
            Metric: experiment.metric,
            Started: time(experiment.started_at),
            Ended: experiment.ended_at && time(experiment.ended_at),
            'Chosen winner': experiment.winner,
          }}
        />
      </div>
      <Comparisons results={results} />
      <Arms results={results} />
      <Section
        title="Left out"
        lead="Requests in no arm, because they set a field that the arms vary or could not be assigned."
      >
        <Facts
          of={{
            'Chose for themselves': count(left_out.overridden),
            'D1 was down': count(left_out.unavailable),
          }}
        />
      </Section>
    </>
  );
}
