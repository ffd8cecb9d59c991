/**
 * One key's ordinary requests, first alone and then beside a key that sends refused, huge and slow
 * ones. The scorer is the real local one. The generator is a stand-in, which can be made to fail.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { startBackend } from '../../src/cli/local/backend';
import { newSecret } from '../../src/cli/local/secrets';
import { table } from '../../src/cli/terminal';
import { Stepvote, type RerankReply } from '../../src/client';
import { quantile, range, sum } from '../../src/lib/numbers';
import type { ChatCompletion } from '../../src/server/routes/chat/schema';
import { benchWorker, KEY, post, time } from '../support';
import { pool, SHAPES, textOf } from './shapes';
import { FAULTS, standIn } from './stand-in';

const [REQUESTS, CONNECTIONS, PAUSE_MS] = [300, 4, 100];

const chat = (content: string, stepvote?: object) => ({
  model: 'llm',
  messages: [{ role: 'user', content }],
  stepvote,
});

/** Each of these is sent again and again, on a connection of its own. */
const nuisances = (): Record<string, [path: string, body: string]> => {
  const chatting = (...request: Parameters<typeof chat>): [string, string] => [
    '/v1/chat/completions',
    JSON.stringify(chat(...request)),
  ];
  const ranking = (candidates: string[], timeout_ms: number): [string, string] => [
    '/rerank',
    JSON.stringify({ question: 'Q?', candidates, timeout_ms }),
  ];
  return {
    'refused by the generator': chatting(FAULTS.refused),
    'fails the generator': chatting(FAULTS.crashes),
    'hangs the generator': chatting(FAULTS.slow, { timeout_ms: 1_000 }),
    '1 MB that times out': ranking(pool(128, 40, 1_000_000), 2_000),
    '5.7 MB that times out': ranking(pool(256, 100, 5_700_000), 3_000),
    'one candidate of 2 MB': ranking(pool(1, 100, 2_000_000), 30_000),
    '8 MB of [[[…': ['/rerank', textOf(SHAPES['8 MB of [[[…']!)],
  };
};

/** No two are alike, in this round or another, so the scorer's cache is of no help. */
async function ordinary(client: Stepvote, index: number, round: number) {
  const [a, b] = [index + 11, round + 3];
  const question = `A crate holds ${a} pencils. How many are in ${b} crates?`;
  if (index % 3 === 0) {
    const path = '/v1/chat/completions';
    const { stepvote } = await client.call<ChatCompletion>('POST', path, chat(question));
    return { ...stepvote, calls: stepvote.usage.scorer_calls + stepvote.generator_calls };
  }
  const candidates = range(2 + (index % 7)).map((candidate) => {
    const product = a * b + (candidate % 3);
    const checks = range(index % 4).map((check) => `${a} + ${check} = ${a + check}.`);
    return [...checks, `${a} × ${b} = ${product}.`, `There are **${product}** pencils.`].join(
      '\n\n',
    );
  });
  const messages = [
    { role: 'system' as const, content: 'You are a patient tutor.' },
    { role: 'user' as const, content: question },
  ];
  const reply: RerankReply = await client.rerank({ messages, candidates, store: index % 5 === 0 });
  return { ...reply, calls: reply.usage.scorer_calls };
}

async function round(client: Stepvote, number: number) {
  const [calls, times] = [[] as number[], [] as number[]];
  let harmed = 0;
  await pLimit(CONNECTIONS).map(range(REQUESTS), async (index) => {
    const asking = async () => {
      const reply = await ordinary(client, index, number).catch(() => undefined);
      calls.push(reply?.calls ?? 0);
      if (reply?.degraded !== null) harmed++;
    };
    times.push(await time(asking));
  });
  return { harmed, calls: sum(calls), median: quantile(times, 0.5), p99: quantile(times, 0.99) };
}

export async function neighbours(): Promise<boolean> {
  const backend = await startBackend('serve', KEY, { model: 'starter' });
  const [upstream, key] = [await standIn(), newSecret()];
  const SCORERS = JSON.stringify({ starter: { kind: 'triton', url: backend.url, token: KEY } });
  const worker = await benchWorker({
    variables: { ...upstream.variables, SCORERS, API_KEYS: `quiet:${key}` },
  });
  const client = new Stepvote({ url: worker.url, key });
  const alone = await round(client, 0);

  const outcomes = new Map<string, number>();
  const quietIsDone = new AbortController();
  const pestering = Object.entries(nuisances()).map(async ([name, [path, body]]) => {
    while (!quietIsDone.signal.aborted) {
      const outcome = `${name}: ${(await post(worker.url + path, body)).status}`;
      outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);
      await sleep(PAUSE_MS);
    }
  });
  const beside = await round(client, 1);
  quietIsDone.abort();
  await Promise.all(pestering);
  await Promise.all([worker.stop(), backend.stop(), upstream.stop()]);

  console.log(table([...outcomes].sort().map(([outcome, count]) => [outcome, String(count)])));
  console.log(
    table([
      [`${REQUESTS} requests`, 'Degraded or failed', 'Upstream calls', 'Median ms', 'p99 ms'],
      ...Object.entries({ alone, beside }).map(([name, figures]) => [
        name,
        ...Object.values(figures).map((figure) => figure.toFixed(0)),
      ]),
    ]),
  );
  return alone.harmed + beside.harmed === 0 && alone.calls === beside.calls;
}
