import type { RerankReply } from '../../client';
import { decimal, percent, plural } from '../format';
import { Candidates } from '../ranking/candidate';
import { Strategy } from '../ranking/strategy';
import { Answer, RichText } from '../text/rich-text';
import { Meter } from '../ui/facts';
import { Note } from '../ui/note';
import { figure, Table, type Column } from '../ui/table';

const GROUP_COLUMNS: Column<RerankReply['groups'][number]>[] = [
  { title: 'Answer', cell: ({ answer }) => <Answer>{answer}</Answer> },
  { title: 'Candidates', cell: ({ members }) => members.join(', ') },
  figure('Weight', ({ weight }) => decimal(weight)),
  {
    title: 'Share',
    kind: 'wide',
    cell: ({ share }) => (
      <div class="share">
        <Meter share={share} /> {percent(share)}
      </div>
    ),
  },
];

export function Result({ question, reply }: { question: string; reply: RerankReply }) {
  const { id, answer, winner, groups, degraded, warnings, experiment, usage } = reply;
  const ranked = reply.results.map((result) => ({
    ...result,
    answer: result.answer !== null && (
      <>
        answers <Answer>{result.answer}</Answer>
      </>
    ),
  }));
  return (
    <>
      <div class="verdict" role="status">
        <p>
          <RichText>{question}</RichText>
        </p>
        <h2>
          {answer === null ? (
            `Candidate ${winner} wins`
          ) : (
            <>
              <span class="muted">Answer</span> <Answer>{answer}</Answer>
            </>
          )}
        </h2>
        <Strategy of={reply.strategy} />
      </div>
      {degraded && (
        <Note tone="bad" title="Degraded">
          {degraded.message}
        </Note>
      )}
      {warnings.map(({ message }) => (
        <Note tone="warn" title="Warning">
          {message}
        </Note>
      ))}
      {groups.length > 0 && <Table label="Groups" columns={GROUP_COLUMNS} rows={groups} />}
      <Candidates ranked={ranked} winner={winner} />
      <small>
        {reply.strategy.scorer === 'starter' &&
          'The starter is no PRM: it only notices slips in easy arithmetic. '}
        {plural(usage.scorer_calls, 'scorer call')}, {plural(usage.scorer_tokens, 'token')}.{' '}
        {experiment && `In arm ${experiment.arm} of ${experiment.name}. `}
        <a href={`#/requests/${id}`}>See it in the log</a>
      </small>
    </>
  );
}
