import type { MiddlewareHandler } from 'hono';
import { v7 as uuid } from 'uuid';
import type { ErrorShape } from '../../lib/errors';
import type { AppEnv } from '../routes/route';

/**
 * Gives a request its id and its one line in the console. The line names the route and not the
 * URL, and holds nothing else that a caller wrote.
 */
export function visit(route: string, errorShape?: ErrorShape): MiddlewareHandler<AppEnv> {
  return async (c, next) => {
    const started = Date.now();
    const id = uuid({ msecs: started });
    c.set('visit', { id, key: '', started });
    c.set('note', {});
    c.set('errorShape', errorShape);
    await next();

    const ms = Date.now() - started;
    const { scorer_ms } = c.var.note;
    const { headers, status } = c.res;
    headers.set('X-Request-Id', id);
    headers.set('X-Content-Type-Options', 'nosniff');
    headers.set('Cache-Control', 'no-store');
    headers.set(
      'Server-Timing',
      `${scorer_ms === undefined ? '' : `scorer;dur=${scorer_ms}, `}total;dur=${ms}`,
    );
    const key = c.var.visit.key || undefined;
    console.log(
      JSON.stringify({
        event: 'request',
        request_id: id,
        method: c.req.method,
        route,
        status,
        ms,
        key,
        ...c.var.note,
      }),
    );
  };
}
