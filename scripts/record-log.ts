/**
 * Fills a log through the built Worker, and saves it with the Worker's own readings of it.
 * Run it at each release that changes what is stored: test/upgrade opens every saved log.
 * Usage: npx tsx scripts/record-log.ts test/upgrade/logs/VERSION
 */
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startWorker } from '../src/cli/local/worker';
import { Stepvote, type RerankRequest } from '../src/client';
import { MIN_LABELS } from '../src/fitting/learn';

const folder = process.argv[2];
if (!folder) throw new Error('Give a folder.');

const variables = { ADMIN_KEY: 'recorded-admin-key', LOG_SECRET: 'recorded-log-secret' };
const stateDir = mkdtempSync(join(tmpdir(), 'stepvote-'));
const worker = await startWorker({ variables, stateDir });
const client = new Stepvote({ url: worker.url, key: variables.ADMIN_KEY });

/** Earlier answers score higher, so the first is served unless the others outvote it. */
function pool(answers: string[], more: Partial<RerankRequest> = {}): RerankRequest {
  const candidates = answers.map((answer, index) => ({
    text: `Work it out.\n\nThe answer is ${answer}.`,
    step_scores: [0.95, 0.9 - index / 5],
  }));
  return { question: 'What is it?', candidates, ...more };
}

const arms = ['wmv', 'bon'].map((aggregator) => ({ name: aggregator, strategy: { aggregator } }));
const users: { user: string; domain: string; arm?: string }[] = [];
for (const domain of ['ended', 'running']) {
  await client.call('PUT', `/experiments/${domain}`, { status: 'running', domain, arms });
  for (let number = 0; number < 12; number++) {
    const user = `user-${number}`;
    const { id, experiment } = await client.rerank(pool(['1', '2', '2'], { domain, user }));
    users.push({ user, domain, arm: experiment?.arm });
    if (number % 3 > 0) await client.feedback({ id, gold: 2, reward: number % 2 });
  }
}
await client.call('PUT', '/experiments/ended', { status: 'ended', winner: 'bon' });

// These arms name no aggregator, so they rest on the release's default.
const reducers = ['min', 'last'].map((reducer) => ({ name: reducer, strategy: { reducer } }));
for (const domain of ['reducer-won', 'reducer-running'])
  await client.call('PUT', `/experiments/${domain}`, { status: 'running', domain, arms: reducers });
await client.call('PUT', '/experiments/reducer-won', { status: 'ended', winner: 'min' });

const FITTED_POOLS = [
  ['1', '1', '2'],
  ['1', '2', '2'],
  ['1', '2', '3'],
];
for (let number = 0; number < MIN_LABELS; number++) {
  const { id } = await client.rerank(
    pool(FITTED_POOLS[number % 3]!, { domain: 'fitted', question: `Q${number}?` }),
  );
  await client.feedback({ id, gold: number % 4 > 0 ? 1 : 2 });
}
await client.call('POST', '/fits', { domain: 'fitted' });

// What the winner, the running experiment and the fit make of a request must outlast an upgrade.
const served = [];
for (const request of [
  pool(['1', '2', '2'], { domain: 'reducer-won' }),
  pool(['1', '2', '2'], { domain: 'reducer-running', user: 'ann' }),
  pool(['1', '1', '2'], { domain: 'fitted' }),
  pool(['1', '2', '2'], { domain: 'fitted', aggregator: 'fitted' }),
]) {
  const { winner, confidence, experiment, strategy } = await client.rerank(request);
  const isDefault = request.domain === 'fitted' && !request.aggregator;
  served.push({
    request,
    reply: { winner, confidence, experiment, ...(!isDefault && { strategy }) },
  });
}

const conversation: Partial<RerankRequest> = {
  question: undefined,
  messages: [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: [{ type: 'text', text: 'Wie groß ist es? 😀' }] },
    { role: 'tool', content: '12 cm' },
  ],
};
const stored: Partial<RerankRequest>[] = [
  {},
  conversation,
  { options: ['12 cm', '12 m'] },
  { candidates: [{ id: 'a', steps: ['One.', 'Two.'], score: 0.4 }, ''] },
  { candidates: [{ text: '{\n"a": 1,\n"b": 2\n}', step_scores: [0.9] }] },
];
for (const more of stored) {
  const { id } = await client.rerank(pool(['12 cm', '12 m'], { store: true, ...more }));
  await client.feedback({ id, gold: '12 cm' });
}

// These get no feedback here, so that a later version can be the one to grade them.
const ungraded = [];
for (const [answers, more] of [
  [['1/2', '0.6']],
  [['12 cm', '12']],
  [['Paris', 'Lyon']],
  [['5 wins', '6 wins']],
  [['x = 4', 'x = 5']],
  [['3, 1, 2', '4, 5']],
  [['3 March 2024', '4 March 2024']],
  [['B', 'A'], { options: ['Red', 'Blue'] }],
  [['Blue whale', 'Orca'], { answer_format: 'text' }],
  [['{"a": 1, "b": 2}', '{"a": 2}'], { answer_format: 'exact' }],
  [['6/4', '6/5']],
  [['{"team": "billing", "reasoning": "A charge."}', '{"team": "sales"}']],
] as [string[], Partial<RerankRequest>?][]) {
  const { id, answer } = await client.rerank(pool(answers, more));
  ungraded.push({ id, answer, answers });
}

await new Promise((resolve) => setTimeout(resolve, 1000));
const rowsOf = async (query: string) => (await worker.sql([query]))[0]!.results;
const tables: Record<string, unknown> = {};
for (const { name } of await rowsOf(
  "select name from sqlite_master where type in ('table', 'view') and name not glob '[_]*' and name not in ('d1_migrations', 'sqlite_sequence')",
)) {
  tables[String(name)] = await rowsOf(`select * from ${String(name)}`);
}

const day = (offset: number) => new Date(Date.now() + offset * 864e5).toISOString().slice(0, 10);
const replies: Record<string, unknown> = {};
for (const path of [
  '/experiments',
  '/experiments/running/results',
  '/experiments/ended/results',
  '/analytics/replay',
  `/analytics/summary?by=domain&since=${day(-2)}&until=${day(2)}`,
  ...(await rowsOf('select id from requests')).map(({ id }) => `/requests/${String(id)}`),
]) {
  replies[path] = await client.call('GET', path);
}

await worker.stop();
mkdirSync(folder, { recursive: true });
execFileSync('tar', ['-czf', join(folder, 'state.tgz'), '-C', stateDir, 'd1']);
rmSync(stateDir, { recursive: true });
writeFileSync(
  join(folder, 'recorded.json'),
  `${JSON.stringify({ variables, users, ungraded, served, tables, replies })}\n`,
);
