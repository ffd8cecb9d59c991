/** Two real Triton servers behind one scorer. One is killed under load, and no reply may be degraded. */
import example from '../../examples/pencils.json';
import { startBackend } from '../../src/cli/local/backend';
import { quantile, range } from '../../src/lib/numbers';
import { benchWorker, KEY, time } from '../support';

const [REQUESTS, CONNECTIONS, QUESTIONS] = [2_000, 16, 40];

export async function replicas(): Promise<boolean> {
  const backends = await Promise.all(
    range(2).map(() => startBackend('triton', KEY, { model: 'starter' })),
  );
  const url = backends.map((backend) => backend.url);
  const SCORERS = JSON.stringify({ starter: { kind: 'triton', url, token: KEY } });
  const worker = await benchWorker({ variables: { SCORERS } });
  const times: number[] = [];
  let [sent, degraded, moved] = [0, 0, 0];

  async function send(index: number): Promise<void> {
    const question = `${index % QUESTIONS}. ${example.question}`;
    const reply = await worker.client.rerank({ ...example, question });
    degraded += Number(reply.degraded !== null);
    moved += Number(reply.usage.scorer_calls > 1);
  }

  await Promise.all(
    range(CONNECTIONS).map(async () => {
      while (sent < REQUESTS) {
        const index = sent++;
        if (index === REQUESTS / 2) backends[0]!.kill();
        times.push(await time(() => send(index)));
      }
    }),
  );
  await Promise.all([worker.stop(), backends[1]!.stop()]);

  console.log(
    `${times.length} replies, ${degraded} degraded. ${moved} first met the dead replica.`,
  );
  const ms = (share: number) => `${quantile(times, share).toFixed(0)} ms`;
  console.log(`Latency: median ${ms(0.5)}, slowest ${ms(1)}.`);
  return degraded === 0 && moved > 0;
}
