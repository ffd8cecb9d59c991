import { Command, Option } from '@commander-js/extra-typings';
import { Failure } from './failure';
import { startBackend } from './local/backend';
import { keepSecret } from './local/secrets';
import { formatOption, modelOption, numberIn, portOption } from './options';

export const backend = new Command('backend')
  .description('serve a reward model on a GPU box, without Docker')
  .addOption(modelOption())
  .addOption(formatOption())
  .option('--host <address>', 'the address to listen on', '127.0.0.1')
  .addOption(portOption(8000))
  .option(
    '--max-tokens <number>',
    'the most tokens that one call may ask for',
    numberIn(1, Infinity),
  )
  .addOption(
    new Option(
      '--precision <name>',
      'fp8 is faster and moves scores; `stepvote precision` shows by how much',
    )
      .choices(['bf16', 'fp8'] as const)
      .default('bf16' as const),
  )
  .option(
    '--cache-gb <number>',
    "the most memory for cached prefixes (default: most of a GPU's spare memory)",
    numberIn(0, 4096),
  )
  .option('--plain', 'on a GPU, do not compile the fast path')
  .option('--triton', "run it in PyTriton's old Triton, for tests (Linux and loopback only)")
  .action(async ({ triton, ...options }) => {
    if (triton && process.platform !== 'linux')
      throw new Failure('Triton runs only on Linux. Without --triton, this runs anywhere.');
    const { url, name, device, ended } = await startBackend(
      triton ? 'triton' : 'serve',
      keepSecret('STEPVOTE_BACKEND_TOKEN'),
      options,
    );
    const scorers = { [name]: { kind: 'triton', url, token: '…' } };
    console.log(`Serving ${name} on ${device} at ${url}.`);
    console.log(`Give the Worker SCORERS=${JSON.stringify(scorers)}`);
    console.log('The token is STEPVOTE_BACKEND_TOKEN, from the environment or else .dev.vars.');
    await ended;
    throw new Failure('The back end stopped.');
  });
