import type { ComponentChildren } from 'preact';
import { useRef } from 'preact/hooks';

interface Item<T> {
  value: T;
  onChange: (item: T) => void;
  /** Such as "Candidate 2". */
  label: string;
  /** Its remove button, unless the list is as short as it may be. */
  action: ComponentChildren;
}

interface Props<T> {
  noun: string;
  value: T[];
  onChange: (items: T[]) => void;
  blank: T;
  least: number;
  children: (item: Item<T>, index: number) => ComponentChildren;
}

/** Fields that can be added and removed. They are counted from 0, as in the API and its errors. */
export function ListEditor<T>({ noun, value, onChange, blank, least, children }: Props<T>) {
  const add = useRef<HTMLButtonElement>(null);
  const itemAt = (index: number): Item<T> => {
    const label = `${noun} ${index}`;
    const remove = () => {
      onChange(value.toSpliced(index, 1));
      // The pressed button may be about to vanish, and the keyboard's place with it.
      add.current!.focus({ preventScroll: true });
    };
    return {
      label,
      value: value[index]!,
      onChange(item) {
        onChange(value.with(index, item));
      },
      action: value.length > least && (
        <button type="button" class="quiet" aria-label={`Remove ${label}`} onClick={remove}>
          Remove
        </button>
      ),
    };
  };
  return (
    <>
      {value.map((_, index) => children(itemAt(index), index))}
      <button
        type="button"
        ref={add}
        onClick={() => {
          onChange([...value, blank]);
        }}
      >
        Add {noun.toLowerCase()}
      </button>
    </>
  );
}
