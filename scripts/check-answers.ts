/**
 * Measures how answers are read and compared, on a file of labelled rows. A row is one of:
 *
 *     { gold, answer, same }                    two bare answers, and whether they are equal
 *     { question, options?, a, b, same }        two replies, and whether they vote together
 *     { question, options?, text, answer }      a reply, and its answer or null
 *     { body, winners }                         a /rerank body, and the candidates that may win
 *     { body, expect }                          the same, with `winners`, `open_ended`, and the pairs
 *                                               that must vote `together` or `apart`
 *
 * Rows are counted by their `set`, if they have one.
 * Usage: npx tsx scripts/check-answers.ts FILE [--verbose]
 */
import { Command } from '@commander-js/extra-typings';
import * as z from 'zod';
import { runCommand } from '../src/cli/failure';
import { readRows } from '../src/cli/rows';
import { oneLine, table } from '../src/cli/terminal';
import { Answer } from '../src/lib/fields';
import { validate } from '../src/lib/validation';
import { readPool } from '../src/ranking/pool';
import { RerankRequest } from '../src/ranking/request';
import { rankInProcess } from './support';

const Asked = z.object({
  set: z.string().optional(),
  question: z.string().default('What is it?'),
  options: z.array(z.string()).optional(),
});
const Pairs = z.array(z.tuple([z.int(), z.int()])).default([]);
const Expected = z.object({
  winners: z.array(z.int()).optional(),
  open_ended: z.boolean().optional(),
  together: Pairs,
  apart: Pairs,
});
const Row = z.union([
  Asked.extend({ gold: Answer, answer: Answer, same: z.boolean() }),
  Asked.extend({ a: z.string(), b: z.string(), same: z.boolean() }),
  Asked.extend({ text: z.string(), answer: Answer.nullable() }),
  Asked.extend({ body: RerankRequest, winners: z.array(z.int()) }),
  Asked.extend({ body: RerankRequest, expect: Expected }),
]);

/** What a row is counted under, whether it came out as labelled, and what was read. */
async function check(row: z.infer<typeof Row>): Promise<[string, boolean, unknown]> {
  if ('body' in row) {
    const { winners, open_ended, together, apart } =
      'expect' in row ? row.expect : Expected.parse(row);
    const { winner, results, groups, strategy } = await rankInProcess(row.body);
    const voteTogether = (pair: number[]) =>
      groups.some(({ members }) => pair.every((index) => members.includes(index)));
    const passed =
      (winners?.includes(winner) ?? true) &&
      (open_ended === undefined || open_ended === (strategy.answer_format === 'none')) &&
      together.every(voteTogether) &&
      !apart.some(voteTogether);
    return ['right vote', passed, results.map(({ index, answer }) => [index, answer])];
  }
  const given = (answer: string | number) => ({ text: 'As given.', answer });
  const candidates =
    'gold' in row
      ? [given(row.gold), given(row.answer)]
      : 'a' in row
        ? [row.a, row.b]
        : [row.text, given(row.answer ?? 'A')];
  const [first, second] = readPool({
    question: row.question,
    options: row.options,
    candidates,
  }).candidates;
  const together = first!.group !== null && first!.group === second!.group;
  const read = [first!.answer, second!.answer];
  if ('same' in row)
    return [row.same ? 'equal, merged' : 'different, apart', together === row.same, read];
  return [row.set ?? 'answer read', row.answer === null ? first!.answer === null : together, read];
}

await runCommand(
  new Command('check-answers')
    .argument('<file>', 'JSON Lines')
    .option('--verbose', 'list the rows that did not come out as labelled')
    .action(async (file, { verbose }) => {
      const outcomes: { name: string; passed: boolean }[] = [];
      for await (const row of readRows(file, (json) => validate(Row, json))) {
        const [name, passed, read] = await check(row);
        if (verbose && !passed)
          console.log(`row ${outcomes.length + 1}, ${name}: ${oneLine(JSON.stringify(read), 200)}`);
        outcomes.push({ name, passed });
      }
      const sets = [...new Set(outcomes.map(({ name }) => name)), null];
      const lines = sets.map((set) => {
        const rows = outcomes.filter(({ name }) => (set ?? name) === name);
        const passed = rows.filter((row) => row.passed).length;
        return [
          set ?? 'all',
          String(passed),
          String(rows.length),
          ((100 * passed) / rows.length).toFixed(1),
        ];
      });
      console.log(table([['Rows', 'As labelled', 'Of', '%'], ...lines]));
    }),
);
