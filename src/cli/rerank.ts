import { Command } from '@commander-js/extra-typings';
import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { parseJson, validate } from '../lib/validation';
import { readPool } from '../ranking/pool';
import type { RerankReply } from '../ranking/reply';
import { RerankRequest } from '../ranking/request';
import { withServer } from './connect';
import { formatOption, jsonOption, keyOption, modelOption, urlOption } from './options';
import { oneLine, table } from './terminal';

export const rerank = new Command('rerank')
  .description("send one request; print the winner, the groups and each step's score")
  .argument('<file>', 'a /rerank body as JSON, or - for standard input')
  .addOption(urlOption())
  .addOption(keyOption())
  .addOption(modelOption())
  .addOption(formatOption())
  .addOption(jsonOption())
  .action(async (file, options) => {
    const bytes = await buffer(file === '-' ? process.stdin : createReadStream(file));
    const request = validate(RerankRequest, parseJson(bytes, file));
    const reply = await withServer(options, !readPool(request).supplied, (client) =>
      client.rerank(request),
    );
    console.log(options.json ? JSON.stringify(reply, null, 2) : describe(reply));
  });

function describe({
  answer,
  winner,
  groups,
  results,
  strategy,
  confidence,
  degraded,
  warnings,
}: RerankReply): string {
  const ran = [strategy.scorer, strategy.reducer, strategy.aggregator].filter(Boolean).join(', ');
  const sure = confidence === null ? '' : `, confidence ${confidence.toFixed(2)}`;
  const headline = `Winner: candidate ${winner}${answer === null ? '' : `, answer ${oneLine(answer)}`}${ran && ` (${ran})`}${sure}`;
  const notices = [...(degraded ? [degraded] : []), ...warnings].map(
    ({ code, message }) => `${code}: ${message}`,
  );
  const tally = table([
    ['Answer', 'Weight', 'Share', 'Candidates'],
    ...groups.map((group) => [
      oneLine(group.answer, 40),
      group.weight.toFixed(2),
      `${Math.round(group.share * 100)}%`,
      group.members.join(', '),
    ]),
  ]);
  return [
    [headline, ...notices].join('\n'),
    ...(groups.length > 0 ? [tally] : []),
    ...results.map(describeResult),
  ].join('\n\n');
}

function describeResult({
  index,
  id,
  answer,
  score,
  first_error,
  steps,
}: RerankReply['results'][number]): string {
  const figure = (value: number | null) => value?.toFixed(2) ?? '   -';
  const width = process.stdout.isTTY ? Math.max(20, process.stdout.columns - 9) : Infinity;
  const name = `Candidate ${index}${id === undefined ? '' : ` (${oneLine(String(id))})`}`;
  return [
    `${name}: ${score === null ? 'not scored' : `score ${figure(score)}`}${answer === null ? '' : `, answer ${oneLine(answer)}`}`,
    ...steps.map(
      (step, number) =>
        `${number === first_error ? '✗' : ' '} ${figure(step.score)}  ${oneLine(step.text, width)}`,
    ),
  ].join('\n');
}
