import { Hono } from 'hono';
import { basePath } from 'hono/route';
import { StepvoteError } from '../lib/errors';
import { groupBy } from '../lib/numbers';
import { requireKey } from './middleware/auth';
import type { AppEnv } from './middleware/context';
import { allowOrigins } from './middleware/cors';
import { errorReply } from './middleware/errors';
import { countRefusals } from './middleware/refusals';
import { requestContext } from './middleware/request-context';
import { openApiDocument } from './openapi';
import { ROUTES } from './routes';

/** The whole API. It can be mounted in another Hono app, at any path. */
export const api = new Hono<AppEnv>();

for (const [path, routes] of groupBy(ROUTES, ({ declaration }) => declaration.path)) {
  const pattern = path.replace(/\{(\w+)\}/g, ':$1');
  api.use(pattern, requestContext(path, routes[0]!.errorShape), allowOrigins);
  // A probe's 503, and the admin's own mistakes, say nothing of an integration.
  if (routes[0]!.key === 'client' && path !== '/ready') api.use(pattern, countRefusals(path));
  for (const { declaration, key, handlers } of routes) {
    api.on(declaration.method, [pattern], ...(key ? [requireKey(key)] : []), ...handlers);
  }
  const allowed = routes.map(({ declaration }) => declaration.method.toUpperCase()).join(', ');
  api.all(pattern, (c) => {
    c.header('Allow', allowed);
    throw new StepvoteError('method_not_allowed', `This route takes ${allowed}.`);
  });
}

let document: ReturnType<typeof openApiDocument> | undefined;
api.get('/openapi.json', requestContext('/openapi.json'), allowOrigins, (c) => {
  document ??= openApiDocument(ROUTES);
  const prefix = basePath(c).replace(/\/$/, '');
  const paths = Object.entries(document.paths ?? {}).map(
    ([path, item]) => [prefix + path, item] as const,
  );
  return c.json({ ...document, paths: Object.fromEntries(paths) });
});

api.onError(errorReply);

/** The API as a Worker of its own, which also answers for the routes that it does not have. */
export const standalone = new Hono<AppEnv>({ strict: false })
  .route('/', api)
  .all('*', requestContext('unknown'), countRefusals('unknown'), (c) =>
    errorReply(new StepvoteError('not_found', 'No such route. /openapi.json lists them.'), c),
  );
