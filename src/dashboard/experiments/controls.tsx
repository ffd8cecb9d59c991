import { useState } from 'preact/hooks';
import type { Experiment, ExperimentChange } from '../../experiments/definition';
import { useAction } from '../api';
import { Form, Input } from '../ui/fields';
import { Failure } from '../ui/states';
import { EndDialog } from './end-dialog';

interface Props {
  experiment: Experiment;
  /** The arm that the evidence names. Undefined while the results are unknown. */
  favourite?: string | null;
  onChanged: () => void;
}

/** Pauses, resumes, widens or ends an experiment that has not ended. It needs no results. */
export function Controls({ experiment, favourite, onChanged }: Props) {
  const { name, status, started_at, traffic, revision } = experiment;
  const [ending, setEnding] = useState(false);
  const [percent, setPercent] = useState('100');
  const { busy, error, run } = useAction();
  const change = (body: ExperimentChange) => {
    setEnding(false);
    run((call) => call<undefined>('PUT', `/experiments/${name}`, body).finally(onChanged));
  };
  const toggle = () => {
    change({ status: status === 'running' ? 'paused' : 'running' });
  };
  const widen = () => {
    // With its revision, so that a stale page cannot undo someone else's pause.
    change({ status, traffic: Number(percent) / 100, revision });
  };
  const ask = (open: boolean) => () => {
    setEnding(open);
  };

  return (
    <>
      {traffic < 1 && (
        <Form class="row" onSubmit={widen}>
          <Input
            label="Traffic, %"
            type="number"
            required
            min={0}
            max={100}
            step="any"
            value={percent}
            onChange={setPercent}
          />
          <button aria-disabled={busy}>Raise</button>
        </Form>
      )}
      <button aria-disabled={busy} onClick={toggle}>
        {status === 'running' ? 'Pause' : started_at ? 'Resume' : 'Start'}
      </button>
      <button onClick={ask(true)}>End…</button>
      <Failure error={error} />
      {ending && (
        <EndDialog
          experiment={experiment}
          favourite={favourite}
          onEnd={change}
          onClose={ask(false)}
        />
      )}
    </>
  );
}
