import type { ComponentChildren } from 'preact';
import { SEARCH_NAMES } from '../../search';
import { StrategyFields, type StrategyDraft } from '../ranking/strategy';
import { binder, Input } from '../ui/fields';

const SEARCHES = { search: SEARCH_NAMES };

export interface ArmDraft {
  name: string;
  weight: string;
  strategy: StrategyDraft;
}

interface Props {
  label: string;
  action: ComponentChildren;
  value: ArmDraft;
  onChange: (arm: ArmDraft) => void;
  isControl: boolean;
  scorers: string[];
}

export function ArmFields({ label, action, value, onChange, isControl, scorers }: Props) {
  const bind = binder(value, onChange);
  return (
    <div class="card stack tight" role="group" aria-label={label}>
      <div class="row spread">
        <strong>
          {label} {isControl && <span class="muted">is the control</span>}
        </strong>
        {action}
      </div>
      <div class="fields">
        <Input label="Name" required maxLength={64} {...bind('name')} />
        <Input label="Weight" type="number" required min={0} step="any" {...bind('weight')} />
        <StrategyFields scorers={scorers} more={SEARCHES} {...bind('strategy')} />
      </div>
    </div>
  );
}
