import type { Context as HonoContext } from 'hono';
import type { ErrorShape } from '../../lib/errors';
import type { Env } from '../services';
import type { RequestContext } from '../services/context';

export interface AppEnv {
  Bindings: Env;
  Variables: {
    requestContext: RequestContext;
    errorShape?: ErrorShape;
  };
}

export type Context = HonoContext<AppEnv>;
