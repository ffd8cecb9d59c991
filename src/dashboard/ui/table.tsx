import type { ComponentChildren } from 'preact';

export interface Column<T> {
  title: string;
  cell: (row: T) => ComponentChildren;
  /** `text` is cut short to fit. */
  kind?: 'number' | 'wide' | 'text';
}

export function figure<T>(title: string, cell: (row: T) => string): Column<T> {
  return { title, cell, kind: 'number' };
}

interface Props<T> {
  label: string;
  /** The first names its row. */
  columns: Column<T>[];
  rows: T[];
}

/** On a narrow screen it scrolls by itself, by keyboard too, and each row's name stays in view. */
export function Table<T>({ label, columns, rows }: Props<T>) {
  return (
    <div class="card table" role="group" aria-label={label} tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title, kind }) => (
              <th scope="col" class={kind}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {columns.map(({ cell, kind }, index) =>
                index === 0 ? <th scope="row">{cell(row)}</th> : <td class={kind}>{cell(row)}</td>,
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
