import { Command } from '@commander-js/extra-typings';
import { constants } from 'node:os';
import { version } from '../../package.json';

import { backend } from './backend';
import { evaluate } from './eval';
import { runCommand } from './failure';
import { label } from './label';
import { rerank } from './rerank';
import { serve } from './serve';
import { train } from './train';

const program = new Command('stepvote')
  .description('Rerank LLM answers by step-level reward and weighted vote.')
  .version(version)
  .enablePositionalOptions();
for (const command of [serve, backend, rerank, evaluate, label, train]) program.addCommand(command);

// Exiting, unlike dying of a signal, runs the hooks that end workerd and pip.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  process.on(signal, () => process.exit(128 + constants.signals[signal]));
}

await runCommand(program);
