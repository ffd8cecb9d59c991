/** Finds the server that a command should talk to. */
import { Stepvote } from '../client';
import { validate } from '../lib/validation';
import { Access } from '../server/config/variables';
import { Url } from '../upstream/config';
import { Failure, say } from './failure';
import { newSecret, readVariables } from './local/secrets';
import { startStack } from './local/stack';
import { DEFAULT_PORT } from './options';

export interface Target {
  url?: string;
  key?: string;
  model?: string;
  format?: string;
}

/** Uses the server at `--url`, else the one that `npm start` runs, else one of its own. */
export async function withServer<T>(
  target: Target,
  needsScorer: boolean,
  work: (client: Stepvote) => Promise<T>,
): Promise<T> {
  const { model, format } = target;
  const localKey = validate(Access, readVariables(['ADMIN_KEY']), 'misconfigured').ADMIN_KEY?.[0];
  if (target.url) {
    if (model ?? format)
      throw new Failure(
        '--model and --format choose a local scorer, so they cannot go with --url.',
      );
    if (!Url.safeParse(target.url).success)
      throw new Failure('--url must be like https://stepvote.example.com.');
    // The local key is never offered to another machine.
    const key =
      target.key ??
      (['127.0.0.1', 'localhost'].includes(new URL(target.url).hostname) ? localKey : undefined);
    if (!key) throw new Failure('Give the key for that server with --key or STEPVOTE_KEY.');
    return work(new Stepvote({ url: target.url, key }));
  }

  const url = `http://127.0.0.1:${DEFAULT_PORT}`;
  const key = target.key ?? localKey;
  if (key && !(model ?? format) && (await isStepvote(url))) return work(new Stepvote({ url, key }));

  if (needsScorer)
    say('Starting a server for this command. Keep one running with `npm start` to save the wait.');
  const secrets = { ADMIN_KEY: newSecret(), LOG_SECRET: newSecret() };
  const stack = await startStack({ secrets, needsScorer, model, format });
  try {
    return await work(new Stepvote({ url: stack.url, key: secrets.ADMIN_KEY }));
  } finally {
    await stack.stop();
  }
}

async function isStepvote(url: string): Promise<boolean> {
  const health = new Stepvote({ url, key: '' }).call<{ service?: string }>(
    'GET',
    '/health',
    undefined,
    { timeoutMs: 2_000 },
  );
  return health.then(
    ({ service }) => service === 'stepvote',
    () => false,
  );
}
