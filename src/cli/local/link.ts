/** HTTP to workerd, on connections that it is not about to close. */
import { Agent, request, type ClientRequest, type RequestOptions } from 'node:http';

/**
 * workerd closes a connection that has been idle for 5 seconds, without warning, and a request
 * that crosses the close is reset. So no pool is used for longer than this. The clock is read
 * for each request, since an idle timer fires late in a busy process.
 */
const POOL_MS = 2_000;

export type Link = (options: RequestOptions) => ClientRequest;

export function linkTo({ hostname, port }: URL): Link {
  let pool: { agent: Agent; until: number } | undefined;
  return (options) => {
    if (!pool || Date.now() > pool.until) {
      pool = { agent: new Agent({ keepAlive: true }), until: Date.now() + POOL_MS };
    }
    return request({ ...options, hostname, port, agent: pool.agent });
  };
}
