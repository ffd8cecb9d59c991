import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { Command, Option } from '@commander-js/extra-typings';
import { chartOf } from '../../evaluation/chart';
import { withServer } from '../connect';
import { Failure } from '../failure';
import { Journal } from '../journal';
import {
  concurrencyOption,
  formatOption,
  jsonOption,
  keyOption,
  limitOption,
  modelOption,
  numberIn,
  seedOption,
  urlOption,
} from '../options';
import { liveScorer } from './live';
import { measurePools, measureProbes, measureSteps } from './measure';
import { describe, headlineNames } from './print';
import { openSource } from './source';

export const evaluate = new Command('eval')
  .description('measure accuracy on a pool file, or how well faulty steps are found in a step file')
  .argument('<file>', 'JSON Lines or a JSON array')
  .option(
    '--live',
    "score with a live scorer, in place of the file's scores (implied by the next four)",
  )
  .option('--scorer <name>', "one of the server's scorers")
  .addOption(modelOption())
  .addOption(urlOption())
  .option(
    '--probe',
    'corrupt a middle step of each sound solution, and see whether its score falls',
  )
  .addOption(keyOption())
  .addOption(formatOption())
  .option('--threshold <score>', 'a step under this is faulty', numberIn(0, 1, 'number'), 0.5)
  .addOption(
    new Option('--grade-by <field>', 'what makes a candidate right')
      .choices(['gold', 'correct'] as const)
      .default('gold' as const),
  )
  .option('--only <name>', 'only rows of this domain or category')
  .option('--close', 'only pools whose two most common answers are within one vote')
  .addOption(limitOption())
  .option('--chart <file>', 'write accuracy against N as SVG')
  .option(
    '--journal <file>',
    'keep live scores here for later runs (default: only until this run completes)',
  )
  .addOption(concurrencyOption(4))
  .addOption(seedOption())
  .addOption(jsonOption())
  .action(async (file, options, command) => {
    const source = await openSource(file, options);
    const measure = options.probe
      ? measureProbes
      : source.kind === 'pool'
        ? measurePools
        : measureSteps;
    if (options.chart && measure !== measurePools)
      throw new Failure('--chart draws accuracy against N, which needs a pool file.');

    // A URL that merely sits in the environment is no request to score again.
    const urlGiven = command.getOptionValueSource('url') === 'cli';
    const asked =
      urlGiven || [options.live, options.probe, options.scorer, options.model].some(Boolean);
    const live = asked || (source.kind === 'steps' && source.scored === 0);
    if (!live && source.scored > 0 && source.scored < source.count) {
      throw new Failure(
        `Only ${source.scored} of the ${source.count} rows in ${file} have scores. Add --live to score them all.`,
      );
    }

    const journal = live
      ? await Journal.open(options.journal ?? `${basename(file)}.eval-journal`)
      : undefined;
    const report = journal
      ? await withServer(options, true, async (client) => {
          const { scorer, score } = await liveScorer(client, journal, options);
          return { scorer, ...(await measure({ ...options, source, score })) };
        })
      : {
          scorer: source.scored > 0 ? 'recorded' : null,
          ...(await measure({ ...options, source })),
        };

    console.log(
      options.json
        ? JSON.stringify(report, null, 2)
        : `${basename(file)}, scores: ${report.scorer ?? 'none'}\n${describe(report)}`,
    );
    if (options.chart && report.kind === 'pools')
      writeFileSync(options.chart, chartOf(report.by_n, headlineNames(report)));
    if (!options.journal) journal?.remove();
  });
