/** For a Worker of your own: mount `app`, and pass on the queue and cron events. */
import { Hono } from 'hono';
import { api } from './server/app';
import type { AppEnv } from './server/middleware/context';
import { servePages, type Pages } from './server/pages';

/** Filled in by scripts/build.ts. */
declare const PAGES: Pages;

/**
 * The API, the dashboard and `/docs`, at any path.
 *
 * @example
 * export default { fetch: new Hono().route('/stepvote', app).fetch, queue, scheduled };
 */
export const app = new Hono<AppEnv>();
app.route('/', api).get('/*', servePages(PAGES));

export { queue, scheduled } from './server/background';
export type { Env } from './server/services';
