/** The write path runs for every request, so its SQL is built once and not by the query builder. */
import { getTableColumns, getTableName, sql, type SQL, type Table } from 'drizzle-orm';

/** Selects whole rows of `table` from `?1`, a JSON array of objects. D1 binds only 100 values. */
export function rowsFromJson(table: Table): string {
  const names = Object.keys(getTableColumns(table));
  const columns = names.map((name) => `"${name}"`).join(', ');
  const values = names.map((name) => `value ->> '${name}'`).join(', ');
  return `${getTableName(table)} (${columns}) select ${values} from json_each(?1)`;
}

/** Adds `?2` times the sum of each measure over `source` to the row that has the same dimensions. */
export function addTo(
  table: Table,
  dimensions: Record<string, string>,
  measures: Record<string, string>,
  source: string,
): string {
  const names = Object.keys(measures);
  const keys = Object.values(dimensions).join(', ');
  return `insert into ${getTableName(table)} (${[...Object.keys(dimensions), ...names].join(', ')})
    select ${keys}, ${Object.values(measures)
      .map((measure) => `?2 * total(${measure})`)
      .join(', ')}
    from ${source} group by ${keys}
    on conflict do update set ${names.map((name) => `${name} = ${name} + excluded.${name}`).join(', ')}`;
}

/** What follows `in`, for any number of values, since it binds them as one. */
export function sqlList(values: readonly unknown[]): SQL {
  return sql`(select value from json_each(${JSON.stringify(values)}))`;
}

/** The ids of requests made before `time` sort under this. */
export function idAt(time: number): string {
  const hex = Math.max(0, Math.floor(time)).toString(16).padStart(12, '0');
  return `${hex.slice(0, 8)}-${hex.slice(8)}`;
}
