/** For a Worker of your own: mount `app`, and pass on the queue and cron events. */
export { app } from './server/app';
export { queue, scheduled } from './server/background';
export type { Env } from './server/services';
