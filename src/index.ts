/** For a Worker of your own: mount `app`, and pass on the queue and cron events. */
export { app } from './api/app';
export { queue, scheduled } from './background';
export type { Env } from './config';
