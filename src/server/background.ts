import { servicesOf, type Env } from './services';
import { consume, type LogMessage } from './services/log-queue';
import { applyRetention } from './store/retention';

export function queue(batch: MessageBatch<LogMessage>, env: Env): Promise<void> {
  const { db, hash } = servicesOf(env);
  return consume(batch, db, hash);
}

export function scheduled({ scheduledTime }: ScheduledController, env: Env): Promise<void> {
  return applyRetention(env.DB, servicesOf(env).retention, scheduledTime);
}
