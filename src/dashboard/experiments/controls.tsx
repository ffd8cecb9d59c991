import { useState } from 'preact/hooks';
import type { ExperimentChange } from '../../experiments/definition';
import type { Results } from '../../server/routes/results';
import { useAction } from '../api';
import { Failure } from '../ui/states';
import { EndDialog } from './end-dialog';

/** Pauses, resumes or ends an experiment that has not ended. */
export function Controls({ results, onChanged }: { results: Results; onChanged: () => void }) {
  const { name, status, started_at } = results.experiment;
  const [ending, setEnding] = useState(false);
  const { busy, error, run } = useAction();
  const change = (body: ExperimentChange) => {
    setEnding(false);
    run(async (call) => {
      await call('PUT', `/experiments/${name}`, body);
      onChanged();
    });
  };
  const toggle = () => {
    change({ status: status === 'running' ? 'paused' : 'running' });
  };
  const ask = (open: boolean) => () => {
    setEnding(open);
  };

  return (
    <>
      <button aria-disabled={busy} onClick={toggle}>
        {status === 'running' ? 'Pause' : started_at ? 'Resume' : 'Start'}
      </button>
      <button onClick={ask(true)}>End…</button>
      <Failure error={error} />
      {ending && <EndDialog results={results} onEnd={change} onClose={ask(false)} />}
    </>
  );
}
