import type { MiddlewareHandler } from 'hono';
import { StepvoteError } from '../../lib/errors';
import { KEY_TOO_SHORT, MIN_KEY_LENGTH } from '../config/variables';
import { accessOf, servicesOf } from '../services';
import type { AppEnv, Context } from './context';

/** Whose key the request has, if it has a known one. */
export function callerOf(
  c: Context,
): { name: string; key: Uint8Array; admin: boolean } | undefined {
  const sent = new TextEncoder().encode(
    /^Bearer +(\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1],
  );
  return accessOf(c.env).keys.find(
    ({ key }) => key.length === sent.length && crypto.subtle.timingSafeEqual(key, sent),
  );
}

/** Lets through a known key that is within its rate limit. With no keys set, that is nobody. */
export function requireKey(needed: 'client' | 'admin'): MiddlewareHandler<AppEnv> {
  return async (c, next) => {
    const caller = callerOf(c);
    if (!caller) {
      c.header('WWW-Authenticate', 'Bearer');
      throw new StepvoteError('unauthorized', 'Send a valid key as "Authorization: Bearer <key>".');
    }
    if (caller.key.length < MIN_KEY_LENGTH)
      throw new StepvoteError(
        'misconfigured',
        KEY_TOO_SHORT,
        caller.admin ? 'ADMIN_KEY' : 'API_KEYS',
      );
    if (needed === 'admin' && !caller.admin)
      throw new StepvoteError('forbidden', 'This route needs the admin key.');
    Object.assign(c.var.requestContext, { key: caller.name, admin: caller.admin });

    const { limiter, ratePeriod } = servicesOf(c.env);
    const allowance = await limiter?.limit({ key: caller.name });
    if (allowance?.success === false) {
      c.header('Retry-After', String(ratePeriod));
      throw new StepvoteError('rate_limited', 'This key has sent too many requests.');
    }
    await next();
  };
}
