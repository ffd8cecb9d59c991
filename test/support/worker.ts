/** The built bundle in workerd. */
import { expect } from 'vitest';
import { startWorker } from '../../src/cli/local/worker';

export const ADMIN_KEY = 'admin-key-for-tests';
export const CLIENT_KEY = 'client-key-for-tests';

export async function testWorker(variables: Record<string, unknown> = {}, setup = {}) {
  const output: string[] = [];
  const all = {
    ADMIN_KEY,
    API_KEYS: `app:${CLIENT_KEY}`,
    LOG_SECRET: 'log-secret-for-tests',
    ...variables,
  };
  const worker = await startWorker({
    variables: Object.fromEntries(
      Object.entries(all).map(([name, value]) => [
        name,
        typeof value === 'string' ? value : JSON.stringify(value),
      ]),
    ),
    onOutput: (line) => output.push(line),
    ...setup,
  });

  async function send(method: string, path: string, body?: unknown, key = ADMIN_KEY, init = {}) {
    const raw =
      typeof body === 'string' || body instanceof Uint8Array || body instanceof ReadableStream;
    const response = await fetch(worker.url + path, {
      method,
      headers: key ? { authorization: `Bearer ${key}` } : {},
      body: raw ? body : JSON.stringify(body),
      duplex: 'half',
      ...init,
    });
    return {
      status: response.status,
      headers: response.headers,
      body: JSON.parse((await response.text()) || 'null'),
    };
  }

  const get = (path: string, key = ADMIN_KEY) => send('GET', path, undefined, key);

  return {
    ...worker,
    output,
    send,
    get,
    rerank: (body: unknown, init = {}) => send('POST', '/rerank', body, CLIENT_KEY, init),
    sql: async (query: string, ...values: unknown[]) =>
      (await worker.sql([query, ...values]))[0].results as any[],
    /** A request's row, which is written just after its reply. */
    async row(id: string) {
      await expect.poll(async () => (await get(`/requests/${id}`)).status).toBe(200);
      return (await get(`/requests/${id}`)).body;
    },
  };
}

export type TestWorker = Awaited<ReturnType<typeof testWorker>>;

/** Binds workerd's real Workers AI client to a stand-in for the service behind it. */
export const withWorkersAi = (url: string) => ({
  overrides: { ai: { binding: 'AI', remoteProxyConnectionString: new URL(url) } },
});
