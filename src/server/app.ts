import { Hono } from 'hono';
import { StepvoteError } from '../lib/errors';
import { groupBy } from '../lib/numbers';
import { requireKey } from './middleware/auth';
import type { AppEnv } from './middleware/context';
import { allowOrigins } from './middleware/cors';
import { errorReply } from './middleware/errors';
import { requestContext } from './middleware/request-context';
import { openApiDocument } from './openapi';
import { ROUTES } from './routes';

/** The whole API. It can be mounted in another Hono app, at any path. */
export const app = new Hono<AppEnv>();

for (const [path, routes] of groupBy(ROUTES, ({ declaration }) => declaration.path)) {
  const pattern = path.replace(/\{(\w+)\}/g, ':$1');
  app.use(pattern, requestContext(path, routes[0]!.errorShape), allowOrigins);
  for (const { declaration, key, handlers } of routes) {
    app.on(declaration.method, [pattern], ...(key ? [requireKey(key)] : []), ...handlers);
  }
  const allowed = routes.map(({ declaration }) => declaration.method.toUpperCase()).join(', ');
  app.all(pattern, (c) => {
    c.header('Allow', allowed);
    throw new StepvoteError('method_not_allowed', `This route takes ${allowed}.`);
  });
}

let document: object | undefined;
app.get('/openapi.json', requestContext('/openapi.json'), allowOrigins, (c) =>
  c.json((document ??= openApiDocument(ROUTES))),
);

app.onError(errorReply);

/** The API as a Worker of its own, which also answers for the routes that it does not have. */
export const standalone = new Hono<AppEnv>({ strict: false })
  .route('/', app)
  .all('*', requestContext('unknown'), (c) =>
    errorReply(new StepvoteError('not_found', 'No such route. /openapi.json lists them.'), c),
  );
