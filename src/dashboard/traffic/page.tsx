import { useState } from 'preact/hooks';
import type { Summary } from '../../server/routes/summary';
import { useQuery } from '../api';
import { compact, count, duration, percent } from '../format';
import { Facts } from '../ui/facts';
import { Select } from '../ui/fields';
import { Page } from '../ui/page';
import { Empty, Loaded } from '../ui/states';
import { Breakdown } from './breakdown';
import { Headroom } from './headroom';
import { Timeline } from './timeline';

const DAY_MS = 86_400_000;

const PERIODS: [days: string, title: string][] = [
  ['1', 'Last 24 hours'],
  ['7', 'Last 7 days'],
  ['30', 'Last 30 days'],
  ['90', 'Last 90 days'],
];

const periodOf = (days: string) => ({
  days,
  since: new Date(Date.now() - Number(days) * DAY_MS).toISOString(),
});

export function TrafficPage() {
  const [{ days, since }, setPeriod] = useState(() => periodOf('1'));
  const [by, setBy] = useState('domain');
  const query = useQuery<Summary>(`/analytics/summary?since=${since}`);
  const choose = (chosen: string) => {
    setPeriod(periodOf(chosen));
  };
  return (
    <Page
      title="Traffic"
      lead="Volume, latency and outcomes. Hours and days are in UTC."
      actions={<Select label="Period" choices={PERIODS} value={days} onChange={choose} />}
    >
      <Loaded query={query}>
        {(summary) =>
          summary.total.requests > 0 ? (
            <>
              <div class="stack">
                <Totals {...summary.total} />
                <Timeline summary={summary} />
              </div>
              <Breakdown since={since} by={by} onChange={setBy} />
            </>
          ) : (
            <Empty title="No requests in this period">
              <p>
                Send one from the <a href="#/">playground</a>, or choose a longer period.
              </p>
            </Empty>
          )
        }
      </Loaded>
      <Headroom />
    </Page>
  );
}

function Totals(total: Summary['total']) {
  const { rightly, wrongly, graded, share } = total.overruled;
  const withDetail = (figure: string, detail: string) => (
    <>
      {figure} <small>{detail}</small>
    </>
  );
  return (
    <Facts
      large
      of={{
        Requests: withDetail(count(total.requests), `${percent(total.failed_share)} failed`),
        'Median latency': withDetail(
          duration(total.latency_ms.p50),
          `p99 ${duration(total.latency_ms.p99)}`,
        ),
        Degraded: percent(total.degraded_share),
        'Majority overruled': withDetail(
          percent(share),
          graded > 0 ? `${count(rightly)} rightly, ${count(wrongly)} wrongly` : 'none graded',
        ),
        Accuracy: withDetail(percent(total.accuracy), `${count(total.graded)} graded`),
        'Scorer tokens': compact(total.scorer_tokens),
      }}
    />
  );
}
