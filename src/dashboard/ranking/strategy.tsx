import type { ArmStrategy } from '../../experiments/arms';
import { AGGREGATOR_NAMES } from '../../ranking/aggregators';
import { REDUCER_NAMES } from '../../ranking/reducers';
import { useQuery } from '../api';
import { Input, Select } from '../ui/fields';

/** A strategy as it is typed. A blank field is left to the server's default. */
export type StrategyDraft = Record<string, string>;

export function strategyFrom({ b, ...names }: StrategyDraft): ArmStrategy {
  const chosen = Object.fromEntries(Object.entries(names).filter(([, value]) => value));
  return b && names.aggregator === 'logit' ? { ...chosen, b: Number(b) } : chosen;
}

/** Every field that is set, whatever its name. */
export function Strategy({ of }: { of: Record<string, string | number | null | undefined> }) {
  const fields = Object.entries(of).filter(([, value]) => value != null);
  if (fields.length === 0) return <span class="muted">The defaults</span>;
  return (
    <span class="strategy">
      {fields.map(([name, value]) => (
        <span>
          <span class="muted">{name.replaceAll('_', ' ')}</span> {value}{' '}
        </span>
      ))}
    </span>
  );
}

export function useScorerNames(): string[] {
  const { data } = useQuery<{ scorers: { name: string }[] }>('/scorers');
  return data?.scorers.map(({ name }) => name) ?? [];
}

interface Props {
  value: StrategyDraft;
  onChange: (draft: StrategyDraft) => void;
  scorers: string[];
  /** Further fields, each with its choices. */
  more: Record<string, string[]>;
}

export function StrategyFields({ value, onChange, scorers, more }: Props) {
  const fields = {
    scorer: scorers,
    reducer: REDUCER_NAMES,
    aggregator: AGGREGATOR_NAMES,
    scoring: ['full', 'lazy'],
    ...more,
  };
  const bind = (name: string) => ({
    value: value[name] ?? '',
    onChange(typed: string) {
      onChange({ ...value, [name]: typed });
    },
  });
  return (
    <>
      {Object.entries(fields).map(([name, choices]) => (
        <Select
          label={name[0]!.toUpperCase() + name.slice(1).replaceAll('_', ' ')}
          choices={[['', 'Default'], ...choices]}
          {...bind(name)}
        />
      ))}
      {value.aggregator === 'logit' && (
        <Input
          label="b"
          hint="Replay fits it."
          type="number"
          min={0.01}
          max={0.99}
          step="any"
          {...bind('b')}
        />
      )}
    </>
  );
}
