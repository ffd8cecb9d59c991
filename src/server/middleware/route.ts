/**
 * A route is one `createRoute` declaration and a handler that is type-checked against it. Its key
 * check, its validation and its part of the OpenAPI document all follow from that declaration.
 */
import type { RouteConfig, RouteHandler } from '@hono/zod-openapi';
import type { Handler, MiddlewareHandler } from 'hono';
import type * as z from 'zod';
import { ErrorReply, type ErrorShape } from '../../lib/errors';
import { validate } from '../../lib/validation';
import { servicesOf } from '../services';
import { readBody } from './body';
import type { AppEnv } from './context';

export const CLIENT_KEY = [{ client: [] }];
export const ADMIN_KEY = [{ admin: [] }];
export const NO_KEY = [];

/** `security` is required, so that no route is open by omission. */
type Declaration = RouteConfig & Required<Pick<RouteConfig, 'security'>>;

export interface Route {
  declaration: Declaration;
  /** Set when the route owes its clients another API's errors. */
  errorShape?: ErrorShape;
  /** The least key that opens it, if it needs one. */
  key?: 'client' | 'admin';
  /** Validation, then the route's own handler. */
  handlers: Handler<AppEnv>[];
}

/**
 * @example
 * const health = route(
 *   createRoute({ method: 'get', path: '/health', security: NO_KEY, responses: replies(Health) }),
 *   (c) => c.json({ status: 'ok' }, 200),
 * );
 */
export function route<R extends Declaration>(
  declaration: R,
  handler: RouteHandler<R, AppEnv>,
): Route {
  const [key] = Object.keys(declaration.security[0] ?? {}) as ('client' | 'admin')[];
  return {
    declaration,
    errorShape: ERROR_SHAPES.get(declaration.responses.default!),
    key,
    handlers: [validating(declaration), handler as Handler],
  };
}

export const json = <T extends z.ZodType>(schema: T) => ({
  content: { 'application/json': { schema } },
});

export const jsonBody = <T extends z.ZodType>(schema: T) => ({ ...json(schema), required: true });

type JsonBody = ReturnType<typeof jsonBody<z.ZodType>>;

/** A route's JSON reply, and its errors. */
export function replies<T extends z.ZodType>(schema: T, errorShape?: ErrorShape) {
  return { 200: { description: 'Success.', ...json(schema) }, default: errors(errorShape) };
}

const ERROR_SHAPES = new WeakMap<object, ErrorShape | undefined>();

export function errors(shape?: ErrorShape) {
  const response = { description: 'An error.', ...json(shape?.schema ?? ErrorReply) };
  ERROR_SHAPES.set(response, shape);
  return response;
}

/** In place of the library's validators, which refuse a body that `curl -d` labels as a form. */
function validating({ request = {} }: RouteConfig): MiddlewareHandler<AppEnv> {
  const { params, query } = request;
  const body = (request.body as JsonBody | undefined)?.content['application/json'].schema;
  return async (c, next) => {
    if (params) c.req.addValidatedData('param', validate(params, c.req.param()) as object);
    if (query) c.req.addValidatedData('query', validate(query, c.req.query()) as object);
    if (!body) return next();

    const context = c.var.requestContext;
    const share = (context.share = servicesOf(c.env).admission.open(context.key));
    const handling = readBody(c, body, share).then((valid) => {
      c.req.addValidatedData('json', valid as object);
      return next();
    });
    share.keepFor(handling);
    // So that the share is given back even if the caller leaves.
    context.waitUntil(handling.catch(() => undefined));
    await handling;
  };
}
