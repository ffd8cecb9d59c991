import { useState } from 'preact/hooks';
import type { Replay } from '../../server/routes/replay';
import { useQuery } from '../api';
import { InForce } from '../experiments/in-force';
import { useExperiments } from '../experiments/list';
import { count } from '../format';
import { useKept } from '../kept';
import { Form, Input } from '../ui/fields';
import { Page } from '../ui/page';
import { Empty, Loaded } from '../ui/states';
import { Fits } from './fits';
import { ScorerReplay } from './scorer';

export function ReplayPage() {
  const [{ domain }, setFilters] = useKept('replay', { domain: '' });
  const [typed, setTyped] = useState(domain);
  const experiments = useExperiments();
  const query = useQuery<Replay>(
    `/analytics/replay${domain && `?${new URLSearchParams({ domain }).toString()}`}`,
  );
  const apply = () => {
    setFilters({ domain: typed.trim() });
    query.reload();
  };
  return (
    <Page
      title="Replay"
      lead="Every way of voting, run again on the newest requests that have a gold answer."
      actions={
        <Form class="row" onSubmit={apply}>
          <Input label="Domain" placeholder="All" value={typed} onChange={setTyped} />
          <button aria-disabled={query.loading}>Replay</button>
        </Form>
      }
    >
      <Loaded query={query}>
        {({ scorers }) =>
          scorers.length > 0 ? (
            scorers.map((replay) => <ScorerReplay replay={replay} domain={domain || null} />)
          ) : (
            <Empty title={domain ? `Nothing to replay in ${domain}` : 'Nothing to replay yet'}>
              <p>
                Give the right answer to requests that were scored in full: on{' '}
                <a href="#/requests">their pages</a>, or to <code>POST /feedback</code> as{' '}
                <code>gold</code>.
              </p>
            </Empty>
          )
        }
      </Loaded>
      {query.data && <LeftOut {...query.data} />}
      {experiments.data && <InForce {...experiments.data} />}
      <Fits />
    </Page>
  );
}

const REASONS: Record<string, string> = {
  failed: 'failed',
  degraded: 'degraded',
  unscored: 'served unscored',
  lazy: 'scored lazily',
  open_ended: 'open-ended',
  scores_expired: 'whose step scores are no longer kept',
  over_limit: 'older than the sample',
};

function LeftOut({ left_out }: Replay) {
  const reasons = Object.entries(left_out).map(
    ([reason, many]) => `${count(many)} ${REASONS[reason] ?? reason}`,
  );
  return reasons.length > 0 ? <small>Graded requests left out: {reasons.join(', ')}.</small> : null;
}
