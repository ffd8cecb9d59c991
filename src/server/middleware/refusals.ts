import type { MiddlewareHandler } from 'hono';
import { servicesOf } from '../services';
import { callerOf } from './auth';
import type { AppEnv } from './context';

/** Counts the errors that get no row in the log. Without this, a broken integration looks healthy. */
export function countRefusals(route: string): MiddlewareHandler<AppEnv> {
  return async (c, next) => {
    await next();
    const { note, logged, waitUntil } = c.var.requestContext;
    if (!note.error || logged) return;
    try {
      const key = callerOf(c)?.name ?? '';
      // Without a key, a call to a route that we lack is a crawler's.
      if (!key && route === 'unknown') return;
      waitUntil(servicesOf(c.env).refusals.add({ key, route, code: note.error }));
    } catch {
      // A misconfigured Worker has nowhere to count, and its reply already says so.
    }
  };
}
