import type { RouteConfig } from '@hono/zod-openapi';
import type { Context as HonoContext } from 'hono';
import type * as z from 'zod';
import type { Env } from '../services';
import type { ErrorShape } from '../../lib/errors';
import type { Visit } from '../services/log-entry';

export interface AppEnv {
  Bindings: Env;
  Variables: {
    visit: Visit;
    /** Added to the request's line in the console. */
    note: { error?: string; degraded?: string; scorer?: string; scorer_ms?: number };
    errorShape?: ErrorShape;
  };
}

export type Context = HonoContext<AppEnv>;

/** A route, its documentation and its guard, in one place so that they cannot drift apart. */
export interface Route {
  method: 'get' | 'post' | 'put' | 'delete';
  /** In OpenAPI's form: `/requests/{id}`. */
  path: string;
  /** The least key that opens it. */
  key: 'none' | 'client' | 'admin';
  operationId: string;
  summary: string;
  params?: NonNullable<RouteConfig['request']>['params'];
  query?: NonNullable<RouteConfig['request']>['query'];
  body?: z.ZodType;
  reply: z.ZodType;
  /** Default: JSON. */
  replyType?: string;
  errorShape?: ErrorShape;
  handle(c: Context): Response | Promise<Response>;
}
