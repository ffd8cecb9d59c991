import { Command } from '@commander-js/extra-typings';
import { version } from '../../package.json';
import { check } from './check';

import { backend } from './backend';
import { evaluate } from './eval';
import { runCommand } from './failure';
import { label } from './label';
import { precision } from './precision';
import { rerank } from './rerank';
import { serve } from './serve';
import { exitOnSignals } from './signals';
import { train } from './train';

const program = new Command('stepvote')
  .description('Rerank LLM answers by step-level reward and weighted vote.')
  .version(version)
  .enablePositionalOptions();
for (const command of [serve, backend, precision, check, rerank, evaluate, label, train])
  program.addCommand(command);

// `--model` asks for a local scorer, which a server that merely sits in the environment must not override.
program.hook('preAction', (_, command) => {
  if (!(command.getOptionValue('model') ?? command.getOptionValue('format'))) return;
  for (const name of ['url', 'key'])
    if (command.getOptionValueSource(name) === 'env') command.setOptionValue(name, undefined);
});

exitOnSignals();
await runCommand(program);
