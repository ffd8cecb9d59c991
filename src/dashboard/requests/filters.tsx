import { useState } from 'preact/hooks';
import { binder, Checkbox, Form, Input } from '../ui/fields';

export const NO_FILTERS = { domain: '', user: '', degraded: false, wrong: false, stored: false };

export type Filters = typeof NO_FILTERS;

/** Those that are set. */
export function chosenOf({ domain, user, ...ticks }: Filters): Partial<Filters> {
  const all = Object.entries<string | boolean>({
    domain: domain.trim(),
    user: user.trim(),
    ...ticks,
  });
  return Object.fromEntries(all.filter(([, value]) => value));
}

interface Props {
  value: Filters;
  onChange: (filters: Filters) => void;
}

/** A tick applies at once, and typed text when it is submitted. */
export function FilterForm({ value, onChange }: Props) {
  const [draft, setDraft] = useState(value);
  const apply = (filters: Filters) => {
    setDraft(filters);
    onChange(filters);
  };
  const [typed, ticked] = [binder(draft, setDraft), binder(draft, apply)];
  const submit = () => {
    apply(draft);
  };
  return (
    <Form class="row filters" onSubmit={submit}>
      <Input label="Domain" maxLength={64} {...typed('domain')} />
      <Input label="User" {...typed('user')} />
      <Checkbox label="Degraded" {...ticked('degraded')} />
      <Checkbox label="Wrong" {...ticked('wrong')} />
      <Checkbox label="Text stored" {...ticked('stored')} />
      <button>Filter</button>
    </Form>
  );
}
