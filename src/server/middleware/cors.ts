import type { MiddlewareHandler } from 'hono';
import { cors } from 'hono/cors';
import { accessOf } from '../services';
import type { AppEnv } from './context';

/** Pages on other origins may call only if CORS_ORIGINS lists them. */
export const allowOrigins: MiddlewareHandler<AppEnv> = (c, next) => {
  if (!c.req.header('origin')) return next();
  const { origins } = accessOf(c.env);
  if (origins.length === 0) return next();
  return cors({
    origin: origins,
    exposeHeaders: ['X-Request-Id', 'Retry-After', 'Server-Timing', 'Link'],
    maxAge: 600,
  })(c, next);
};
