import type { LoggedRequest } from '../../server/routes/requests';
import { useQuery } from '../api';
import { Candidates } from '../ranking/candidate';
import { Verdict } from '../ranking/verdict';
import { Note } from '../ui/note';
import { Page, Section } from '../ui/page';
import { Loaded } from '../ui/states';
import { RequestFacts } from './facts';
import { FeedbackForm } from './feedback';
import { Question } from './question';
import { rankedIn } from './ranked';

export function RequestPage({ id }: { id: string }) {
  const query = useQuery<LoggedRequest>(`/requests/${id}`);
  return (
    <Page title="Request" lead={<code>{id}</code>}>
      <Loaded query={query}>
        {(request) => <Details request={request} onChanged={query.reload} />}
      </Loaded>
    </Page>
  );
}

function Details({ request, onChanged }: { request: LoggedRequest; onChanged: () => void }) {
  const { error, degraded, text, winner, candidates, decided_by, aggregator } = request;
  const outcome = decided_by && {
    decidedBy: decided_by,
    aggregator,
    scored: candidates.some(({ score }) => score !== null),
    degraded: degraded !== null,
  };
  return (
    <>
      <div class="stack">
        {winner !== null && (
          <Verdict
            winner={winner}
            answer={candidates[winner]!.answer}
            options={text?.options}
            outcome={outcome ?? undefined}
            confidence={request.confidence}
          />
        )}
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
        <RequestFacts request={request} />
      </div>
      {text && (
        <Section title="Question">
          <Question {...text} />
        </Section>
      )}
      <Section title="Feedback">
        <FeedbackForm request={request} onSaved={onChanged} />
      </Section>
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
        <Candidates ranked={rankedIn(request)} winner={winner} scorer={request.scorer} />
      </Section>
    </>
  );
}
