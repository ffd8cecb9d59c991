import { Hono } from 'hono';
import { StepvoteError } from '../lib/errors';
import { requireKey } from './middleware/auth';
import { allowOrigins } from './middleware/cors';
import { errorReply } from './middleware/errors';
import { describe } from './openapi';
import type { AppEnv } from './routes/route';
import { ROUTES } from './routes';
import { visit } from './middleware/request-context';

/** The whole API. It can be mounted in another Hono app, at any path. */
export const app = new Hono<AppEnv>();

for (const [path, routes] of Map.groupBy(ROUTES, (route) => route.path)) {
  const pattern = path.replace(/\{(\w+)\}/g, ':$1');
  app.use(pattern, visit(path, routes[0]!.errorShape), allowOrigins);
  for (const route of routes) {
    if (route.key !== 'none') app.on(route.method, pattern, requireKey(route.key));
    app.on(route.method, pattern, (c) => route.handle(c));
  }
  const allowed = routes.map(({ method }) => method.toUpperCase()).join(', ');
  app.all(pattern, (c) => {
    c.header('Allow', allowed);
    throw new StepvoteError('method_not_allowed', `This route takes ${allowed}.`);
  });
}

let document: object | undefined;
app.get('/openapi.json', visit('/openapi.json'), allowOrigins, (c) =>
  c.json((document ??= describe(ROUTES))),
);

app.onError(errorReply);

/** The API as a Worker of its own, which also answers for the routes that it does not have. */
export const standalone = new Hono<AppEnv>({ strict: false })
  .route('/', app)
  .all('*', visit('unknown'), (c) =>
    errorReply(new StepvoteError('not_found', 'No such route. /openapi.json lists them.'), c),
  );
