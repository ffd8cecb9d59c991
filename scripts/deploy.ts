/** `npm run deploy`. Each step looks at what is there first, so it is safe to run again. */
import { Command } from '@commander-js/extra-typings';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Failure, runCommand } from '../src/cli/failure';
import { keepSecret } from '../src/cli/local/secrets';
import { readWranglerConfig } from '../src/cli/local/wrangler-config';
import { validate } from '../src/lib/validation';
import { Access, Settings } from '../src/server/config/variables';
import { tryWrangler, wrangler } from './wrangler';

const CONFIG = 'wrangler.toml';
const KEYS_FILE = '.deploy.vars';

/** Each with the prefix of a value that is made for it. */
const KEYS = { ADMIN_KEY: '', API_KEYS: 'app:', LOG_SECRET: '' };

const deploy = new Command('npm run deploy --')
  .description(
    'deploy to Cloudflare, with the SCORERS, GENERATORS and CORS_ORIGINS of the environment',
  )
  .option('--dry-run', 'show the plan; needs no account')
  .action(({ dryRun }) => {
    const { name, d1_databases, queues } = readWranglerConfig(CONFIG);
    const database = d1_databases[0]!.database_name;
    const queueNames = queues.consumers.flatMap(({ queue, dead_letter_queue }) => [
      queue,
      dead_letter_queue,
    ]);
    const settings = Object.fromEntries(
      ['SCORERS', 'GENERATORS', 'CORS_ORIGINS'].flatMap((variable) =>
        process.env[variable] ? [[variable, process.env[variable]]] : [],
      ),
    );
    validate(
      Access.and(Settings.partial({ LOG_SECRET: true })),
      { ...process.env },
      'misconfigured',
    );

    const secrets: Record<string, string> = { ...settings };
    const scorers = settings.SCORERS
      ? 'the SCORERS given'
      : 'the SCORERS that it has, else Workers AI';
    const steps: [string, () => unknown][] = [
      [
        `Create the D1 database ${database} if it is missing, and put its id in ${CONFIG}`,
        () => provideDatabase(database),
      ],
      ...queueNames.map((queue): [string, () => unknown] => [
        `Create the queue ${queue} if it is missing`,
        () => tryWrangler('queues', 'info', queue).ok || wrangler('queues', 'create', queue),
      ]),
      [
        'Apply new migrations, before the new code takes traffic',
        () => wrangler('d1', 'migrations', 'apply', database, '--remote'),
      ],
      [
        `Make the keys that the Worker lacks, and save them in ${KEYS_FILE}`,
        () => Object.assign(secrets, missingKeys()),
      ],
      [
        `Deploy the Worker ${name}, scoring with ${scorers}`,
        () => process.stdout.write(upload(secrets)),
      ],
    ];
    for (const [index, [title, run]] of steps.entries()) {
      console.log(`${index + 1}. ${title}.`);
      if (!dryRun) run();
    }
    if (dryRun) console.log(`\n${wrangler('deploy', '--dry-run')}Nothing was changed.`);
  });

await runCommand(deploy);

function provideDatabase(name: string): string {
  const find = () =>
    (JSON.parse(wrangler('d1', 'list', '--json')) as { name: string; uuid: string }[]).find(
      (db) => db.name === name,
    )?.uuid;
  let id = find();
  if (!id) {
    wrangler('d1', 'create', name, '--update-config=false');
    id = find()!;
  }
  // wrangler's commands on a remote database all need this.
  const config = readFileSync(CONFIG, 'utf8').replace(/^database_id\b.*\r?\n/m, '');
  writeFileSync(CONFIG, config.replace(/^database_name\b.*/m, `$&\ndatabase_id = "${id}"`));
  return id;
}

/** A key that exists is never replaced: a new LOG_SECRET would cut the log off from its feedback. */
function missingKeys(): Record<string, string> {
  const { ok, stdout, stderr } = tryWrangler('secret', 'list');
  if (!ok && !/Worker ".*" not found/.test(stderr))
    throw new Failure(`Could not list the Worker's secrets:\n${stderr}`);
  const present = ok ? (JSON.parse(stdout) as { name: string }[]).map(({ name }) => name) : [];
  const missing = Object.entries(KEYS).filter(([name]) => !present.includes(name));
  return Object.fromEntries(
    missing.map(([name, prefix]) => [name, keepSecret(name, prefix, KEYS_FILE)]),
  );
}

/** Secrets go up with the code, so no version ever runs without them. */
function upload(secrets: Record<string, string>): string {
  const folder = mkdtempSync(join(tmpdir(), 'stepvote-'));
  try {
    writeFileSync(join(folder, 'secrets.json'), JSON.stringify(secrets));
    return wrangler('deploy', '--secrets-file', join(folder, 'secrets.json'));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
