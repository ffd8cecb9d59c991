import { OpenAPIHono } from '@hono/zod-openapi';
import type * as z from 'zod';
import { version } from '../../package.json';
import { ErrorReply } from '../lib/errors';
import type { Route } from './routes/route';

const contentOf = (schema: z.ZodType, type = 'application/json') => ({
  content: { [type]: { schema } },
});

/** The OpenAPI document, generated from the schemas that the routes validate with. */
export function describe(routes: Route[]): object {
  const app = new OpenAPIHono();
  const bearer = { type: 'http', scheme: 'bearer' } as const;
  app.openAPIRegistry.registerComponent('securitySchemes', 'client', {
    ...bearer,
    description: 'One of API_KEYS, or ADMIN_KEY.',
  });
  app.openAPIRegistry.registerComponent('securitySchemes', 'admin', {
    ...bearer,
    description: 'ADMIN_KEY.',
  });
  for (const {
    method,
    path,
    key,
    operationId,
    summary,
    params,
    query,
    body,
    reply,
    replyType,
    errorShape,
  } of routes) {
    app.openAPIRegistry.registerPath({
      method,
      path,
      operationId,
      summary,
      security: key === 'none' ? [] : [{ [key]: [] }],
      request: { params, query, body: body && { ...contentOf(body), required: true } },
      responses: {
        200: { description: 'Success.', ...contentOf(reply, replyType) },
        default: { description: 'An error.', ...contentOf(errorShape?.schema ?? ErrorReply) },
      },
    });
  }
  return app.getOpenAPI31Document({ openapi: '3.1.0', info: { title: 'stepvote', version } });
}
