import type { LoggedRequest } from '../../server/routes/requests';
import { useQuery } from '../api';
import { count, decimal, duration, time, yesNo } from '../format';
import { Candidates } from '../ranking/candidate';
import { Answer } from '../text/rich-text';
import { Facts } from '../ui/facts';
import { Note } from '../ui/note';
import { Page, Section } from '../ui/page';
import { Loaded } from '../ui/states';
import { Question } from './question';
import { rankedIn } from './ranked';

export function RequestPage({ id }: { id: string }) {
  return (
    <Page title="Request" lead={<code>{id}</code>}>
      <Loaded query={useQuery<LoggedRequest>(`/requests/${id}`)}>
        {(request) => <Details request={request} />}
      </Loaded>
    </Page>
  );
}

function Details({ request }: { request: LoggedRequest }) {
  const { error, degraded, text, winner } = request;
  return (
    <>
      <div class="stack">
        {error && (
          <Note tone="bad" title="Failed">
            The caller got the error <code>{error}</code>.
          </Note>
        )}
        {degraded && (
          <Note tone="warn" title="Degraded">
            The planned scorer did not decide: <code>{degraded}</code>.
          </Note>
        )}
        <Facts of={factsOf(request)} />
      </div>
      {text && (
        <Section title="Question">
          <Question {...text} />
        </Section>
      )}
      <Section
        title="Candidates"
        lead={
          !text && (
            <>
              The log has no text for this request. It keeps text only with <code>store: true</code>
              .
            </>
          )
        }
      >
        <Candidates ranked={rankedIn(request)} winner={winner} />
      </Section>
    </>
  );
}

/** The row's fields that are shown as they are, where it has them. */
const PLAIN = {
  key: 'Key',
  domain: 'Domain',
  scorer: 'Scorer',
  reducer: 'Reducer',
  aggregator: 'Aggregator',
  b: 'b',
  scoring: 'Scoring',
  answer_format: 'Answer format',
  search: 'Search',
  generator: 'Generator',
  generator_tokens: 'Generator tokens',
  arm: 'Arm',
  left_out: 'Left out',
};

function factsOf(request: LoggedRequest) {
  const { experiment, gold, reward } = request;
  const row: Record<string, unknown> = request;
  return {
    Time: time(request.created_at),
    ...Object.fromEntries(Object.entries(PLAIN).map(([field, title]) => [title, row[field]])),
    Experiment: experiment && <a href={`#/experiments/${experiment}`}>{experiment}</a>,
    'Arms disagreed': yesNo(request.diverged),
    Latency: duration(request.total_ms),
    'In the scorer': duration(request.scorer_ms),
    'Scorer calls': count(request.scorer_calls),
    'Scorer tokens': count(request.scorer_tokens),
    'Majority overruled': yesNo(request.overruled),
    'Gold answer': gold && <Answer>{gold}</Answer>,
    Right: yesNo(request.correct),
    'Majority right': yesNo(request.majority_correct),
    Reward: reward === null ? null : decimal(reward),
  };
}
