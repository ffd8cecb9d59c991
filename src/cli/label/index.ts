import { Argument, Command } from '@commander-js/extra-typings';
import { existsSync, readFileSync, renameSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { gradeByGold } from '../../evaluation/grading';
import { readRecord, requestOf } from '../../evaluation/records';
import { analyseSteps, dpoRows, sftRows } from '../../labelling/analyses';
import { labelSteps } from '../../labelling/solutions';
import { decodeText } from '../../lib/validation';
import { readPool } from '../../ranking/pool';
import { templateFor } from '../../scorers/generative/prompt';
import { Failure } from '../failure';
import { Journal } from '../journal';
import { concurrencyOption, jsonOption, limitOption, numberIn } from '../options';
import { mapWithProgress } from '../progress';
import { countRows, firstRows, readRows } from '../rows';
import { labellerOf, modelNamed } from './models';

export const label = new Command('label')
  .description('make model-labelled training data with a judge from GENERATORS')
  .addArgument(
    new Argument(
      '<kind>',
      "steps for VersaPRM's loss, analyses for R-PRM's SFT, pairs for its DPO",
    ).choices(['steps', 'analyses', 'pairs'] as const),
  )
  .argument(
    '<file>',
    'a pool file; for analyses and pairs, a step file saves labelling the steps again',
  )
  .requiredOption('--out <file>', 'where to write JSON Lines')
  .option('--judge <name>', 'which of GENERATORS judges (default: the first)')
  .option(
    '--generator <name>',
    'which writes chains for questions that have none (default: the judge)',
  )
  .option('--chains <number>', 'chains to sample for such a question', numberIn(1, 256), 16)
  .option('--samples <number>', 'analyses to sample for each step', numberIn(1, 64), 4)
  .option('--max-tokens <number>', 'the longest reply', numberIn(1, Infinity), 2048)
  .option('--template <file>', "the generative scorer's template, if not the default")
  .addOption(limitOption())
  .addOption(concurrencyOption())
  .addOption(jsonOption())
  .action(async (kind, file, options) => {
    const { out, concurrency } = options;
    const judge = modelNamed(options.judge);
    const generator = options.generator ? modelNamed(options.generator) : judge;
    const template = templateFor(
      'steps',
      options.template && decodeText(readFileSync(options.template), options.template),
    );
    const journalFile = `${out}.journal`;
    if (existsSync(out) && !existsSync(journalFile))
      throw new Failure(`${out} exists. Remove it, or choose another --out.`);

    const records = () =>
      firstRows(
        readRows(file, (row, index) => readInput(row, index, kind)),
        options.limit,
      );
    const total = await countRows(file, records());
    const journal = await Journal.open(journalFile);
    const { labeller, usage, dropped } = labellerOf({ ...options, judge, generator, journal });
    const pace = { verb: 'Labelled', total, concurrency, detail: () => `${usage.tokens} tokens` };

    const results = await mapWithProgress(records(), pace, async (record) => {
      const solutions =
        record.kind === 'pool' ? await labelSteps(record, record.id, labeller) : [record];
      if (kind === 'steps') return solutions;
      const steps = await analyseSteps(solutions, template, options.samples, labeller);
      return steps.flatMap((step) => (kind === 'analyses' ? sftRows : dpoRows)(step, labeller));
    });

    // The file appears whole or not at all.
    const lines = results
      .flat()
      .map(
        (row) => `${JSON.stringify({ ...row, labels: 'model-labelled', judge: judge.model })}\n`,
      );
    await writeFile(`${out}.partial`, lines);
    renameSync(`${out}.partial`, out);
    journal.remove();

    const report = {
      file: out,
      rows: lines.length,
      judge: judge.model,
      calls: usage.calls,
      tokens: usage.tokens,
      dropped,
    };
    const summary = [
      `Wrote ${report.rows} rows to ${out}, model-labelled by ${judge.model}. This run spent ${usage.tokens} tokens in ${usage.calls} calls.`,
      ...Object.entries(dropped).map(([what, count]) => `Dropped ${what}: ${count}`),
    ];
    console.log(options.json ? JSON.stringify(report, null, 2) : summary.join('\n'));
  });

/** Checks all that can be checked without a model, so that a bad row costs no tokens. */
function readInput(row: unknown, index: number, kind: string) {
  const record = readRecord(row);
  if (record.kind === 'steps' && kind === 'steps')
    throw new Failure('This is a step file, so its steps are labelled already.');
  if (record.kind === 'pool') {
    const pool = readPool(requestOf({ ...record, candidates: record.candidates ?? [''] }));
    if (record.gold != null) gradeByGold(pool, record.gold);
  }
  return { ...record, id: record.id ?? String(index + 1) };
}
