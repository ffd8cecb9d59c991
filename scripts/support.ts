/** What the benchmarks share: the built Worker on loopback, and a way to time things. */
import { once } from 'node:events';
import { Agent, request, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { openSource, type PoolRow } from '../src/cli/eval/source';
import { newSecret } from '../src/cli/local/secrets';
import { startWorker, type WorkerSetup } from '../src/cli/local/worker';
import { Stepvote, type RerankReply, type RerankRequest } from '../src/client';
import { planRanking } from '../src/ranking/plan';
import { readPool } from '../src/ranking/pool';
import { toReply } from '../src/ranking/reply';
import { rerank } from '../src/ranking/rerank';
import type { Scorer } from '../src/scorers/scorer';

export const KEY = newSecret();

export async function benchWorker({ variables, ...setup }: Partial<WorkerSetup> = {}) {
  const worker = await startWorker({
    ...setup,
    variables: { ADMIN_KEY: KEY, LOG_SECRET: newSecret(), ...variables },
  });

  return { ...worker, client: new Stepvote({ url: worker.url, key: KEY }) };
}

export async function readPools(file: string | undefined): Promise<PoolRow[]> {
  if (!file) throw new Error('Give a pool file.');
  const rows: PoolRow[] = [];
  for await (const row of (await openSource(file, { gradeBy: 'gold' })).rows())
    rows.push(row as PoolRow);
  return rows;
}

/** The four stages, without the Worker around them. */
export async function rankInProcess(
  request: RerankRequest,
  scorers: Scorer[] = [],
): Promise<RerankReply> {
  const pool = readPool(request);
  const plan = planRanking({ asked: request, scorers, supplied: pool.supplied });
  return toReply('', await rerank(pool, plan));
}

const agent = new Agent({ keepAlive: true });

/** Lighter than `fetch`, whose own cost would blur a comparison. */
export async function post(url: string, body: string): Promise<{ status: number; body: string }> {
  const sent = request(url, {
    method: 'POST',
    agent,
    headers: { authorization: `Bearer ${KEY}` },
  }).end(body);
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  return { status: response.statusCode!, body: await text(response) };
}

/** In milliseconds. */
export async function time(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}
