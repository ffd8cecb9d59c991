import { Hono } from 'hono';
import { v7 as uuid } from 'uuid';
import { StepvoteError } from '../errors';
import { requireKey } from './auth';

import { errorReply } from './errors';
import { describe } from './openapi';
import type { AppEnv } from './route';
import { ROUTES } from './routes';

export const app = new Hono<AppEnv>({ strict: false });

app.use(async (c, next) => {
  const started = Date.now();
  c.set('visit', { id: uuid({ msecs: started }), key: '', started });
  c.header('X-Request-Id', c.var.visit.id);
  await next();
  c.res.headers.append('Server-Timing', `total;dur=${Date.now() - started}`);
});

for (const route of ROUTES) {
  if (route.key !== 'none') app.on(route.method, honoPath(route.path), requireKey(route.key));
  app.on(route.method, honoPath(route.path), (c) => route.handle(c));
}

for (const [path, routes] of Map.groupBy(ROUTES, (route) => route.path)) {
  const allowed = routes.map(({ method }) => method.toUpperCase()).join(', ');
  app.all(honoPath(path), (c) => {
    c.header('Allow', allowed);
    throw new StepvoteError('method_not_allowed', `This route takes ${allowed}.`);
  });
}

let document: object | undefined;
app.get('/openapi.json', (c) => c.json((document ??= describe(ROUTES))));

app.notFound((c) =>
  errorReply(new StepvoteError('not_found', 'No such route. /openapi.json lists them.'), c),
);
app.onError(errorReply);

function honoPath(path: string): string {
  return path.replace(/\{(\w+)\}/g, ':$1');
}
