import { Command } from '@commander-js/extra-typings';
import { Failure } from './failure';
import { startBackend } from './local/backend';
import { keepSecret } from './local/secrets';
import { formatOption, modelOption, numberIn, portOption } from './options';

export const backend = new Command('backend')
  .description('run the Triton server for a GPU box, without Docker (Linux only)')
  .addOption(modelOption())
  .addOption(formatOption())
  .option('--host <address>', 'the address to listen on', '127.0.0.1')
  .addOption(portOption(8000))
  .option(
    '--max-tokens <number>',
    'the most tokens that one call may ask for',
    numberIn(1, Infinity),
  )
  .action(async (options) => {
    if (process.platform !== 'linux') {
      throw new Failure(
        'Triton runs only on Linux. `stepvote serve` runs the same engine anywhere.',
      );
    }
    const { url, name, device, ended } = await startBackend(
      'triton',
      keepSecret('STEPVOTE_BACKEND_TOKEN'),
      options,
    );
    const scorers = { [name]: { kind: 'triton', url, token: '…' } };
    console.log(`Triton is serving ${name} on ${device} at ${url}.`);
    console.log(`Give the Worker SCORERS=${JSON.stringify(scorers)}`);
    console.log('The token is STEPVOTE_BACKEND_TOKEN, from the environment or else .dev.vars.');
    await ended;
    throw new Failure('Triton stopped.');
  });
