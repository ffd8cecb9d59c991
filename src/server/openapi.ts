import { OpenAPIHono } from '@hono/zod-openapi';
import { version } from '../../package.json';
import type { Route } from './middleware/route';

const KEYS = { client: 'One of API_KEYS, or ADMIN_KEY.', admin: 'ADMIN_KEY.' };

export function openApiDocument(routes: readonly Route[]): { paths?: Record<string, unknown> } {
  const app = new OpenAPIHono();
  for (const [name, description] of Object.entries(KEYS)) {
    const scheme = { type: 'http', scheme: 'bearer', description } as const;
    app.openAPIRegistry.registerComponent('securitySchemes', name, scheme);
  }
  for (const { declaration } of routes) app.openAPIRegistry.registerPath(declaration);
  return app.getOpenAPI31Document({ openapi: '3.1.0', info: { title: 'stepvote', version } });
}
