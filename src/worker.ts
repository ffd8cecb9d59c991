import { standalone } from './api/app';
import { configOf, type Env } from './config';
import { consume, type LogMessage } from './store/queue';
import { applyRetention } from './store/retention';

export default {
  fetch: standalone.fetch,

  queue(batch, env) {
    const { db, hash } = configOf(env);
    return consume(batch, db, hash);
  },

  scheduled: ({ scheduledTime }, env) =>
    applyRetention(env.DB, configOf(env).retention, scheduledTime),
} satisfies ExportedHandler<Env, LogMessage>;
