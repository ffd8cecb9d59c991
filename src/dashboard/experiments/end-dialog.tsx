import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Experiment, ExperimentChange } from '../../experiments/definition';
import { Form, Select } from '../ui/fields';
import { Note } from '../ui/note';

interface Props {
  experiment: Experiment;
  favourite?: string | null;
  onEnd: (change: ExperimentChange) => void;
  onClose: () => void;
}

export function EndDialog({ experiment, favourite, onEnd, onClose }: Props) {
  const { name, domain, arms } = experiment;
  const [winner, setWinner] = useState(favourite ?? '');
  const dialog = useRef<HTMLDialogElement>(null);
  const title = useId();
  useLayoutEffect(() => {
    dialog.current!.showModal();
  }, []);
  const close = () => {
    dialog.current!.close();
  };
  const end = () => {
    close();
    onEnd({ status: 'ended', winner: winner || null });
  };

  return (
    <dialog class="card" ref={dialog} aria-labelledby={title} onClose={onClose}>
      <Form class="stack" onSubmit={end}>
        <h2 id={title}>End {name}?</h2>
        <p>An ended experiment cannot start again.</p>
        <Select
          label="Winner"
          hint={
            winner
              ? `Its strategy becomes the default for ${domain === null ? 'all requests' : `the domain ${domain}`}.`
              : 'The defaults stay as they are.'
          }
          choices={[['', 'No winner'], ...arms.map((arm) => arm.name)]}
          value={winner}
          onChange={setWinner}
        />
        {winner && winner !== favourite && (
          <Note tone="warn">
            {favourite === undefined
              ? 'The results could not be read, so nothing here speaks for this choice.'
              : `The evidence does not name ${winner} as the winner.`}
          </Note>
        )}
        <div class="row">
          <button class="primary">End experiment</button>
          <button type="button" onClick={close}>
            Cancel
          </button>
        </div>
      </Form>
    </dialog>
  );
}
