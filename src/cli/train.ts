import { Command } from '@commander-js/extra-typings';
import { once } from 'node:events';
import { preparePython, spawnPython } from './local/python';

const MORE = `
Stages:
  prm   VersaPRM's loss, on a step file
  sft   R-PRM's first stage, on the output of \`label analyses\`
  dpo   R-PRM's second stage, on the output of \`label pairs\`

Example: stepvote train prm steps.jsonl --out my-prm
\`stepvote train STAGE --help\` lists a stage's options, once PyTorch and TRL are installed.`;

export const train = new Command('train')
  .description('train a PRM')
  .argument('<stage>', 'prm, sft or dpo')
  .argument('[arguments...]', 'the data file, --out FOLDER, and other options')
  .passThroughOptions()
  .addHelpText('after', MORE)
  .action(async (stage, rest) => {
    await preparePython('train');
    const child = spawnPython(['-m', 'stepvote_backend.training', stage, ...rest], 'inherit');
    process.once('exit', () => child.kill());
    const [code] = (await once(child, 'exit')) as [number | null];
    process.exitCode = code ?? 1;
  });
