/** Migrations that move data, on rows that the recorded logs happen not to have. */
import Database from 'libsql';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

test("chat requests that were summed before generators were told apart move to their generator's sums", () => {
  const db = new Database(':memory:');
  const files = readdirSync('migrations').filter((file) => file.endsWith('.sql'));
  const migrate = (some: string[]) =>
    some.forEach((file) => db.exec(readFileSync(`migrations/${file}`, 'utf8')));
  const insert = (table: string, values: object) => {
    const required = (db.prepare(`pragma table_info(${table})`).all() as any[]).filter(
      ({ notnull }) => notnull,
    );
    const row = {
      ...Object.fromEntries(required.map(({ name, type }) => [name, type === 'TEXT' ? '' : 0])),
      ...values,
    };
    const names = Object.keys(row);
    db.prepare(`insert into ${table} (${names}) values (${names.map(() => '?')})`).run(
      Object.values(row),
    );
  };

  migrate(files.slice(0, 2));
  insert('requests', { id: 'a', generator: 'llm', generator_tokens: 70, correct: 1, total_ms: 9 });
  insert('requests', { id: 'b', total_ms: 2 });
  // The hourly sums are past their retention.
  const latencies = { total_ms: 11, within_2ms: 1, within_10ms: 2 };
  insert('traffic', { grain: 'day', requests: 2, graded: 1, correct: 1, ...latencies });
  migrate(files.slice(2));

  expect(db.prepare('select * from traffic order by generator').all()).toMatchObject([
    { generator: '', requests: 1, correct: 0, generator_tokens: 0, total_ms: 2, within_10ms: 1 },
    { generator: 'llm', requests: 1, correct: 1, generator_tokens: 70, total_ms: 9, within_2ms: 0 },
  ]);
});
