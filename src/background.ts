import { configOf, type Env } from './config';
import { consume, type LogMessage } from './store/queue';
import { applyRetention } from './store/retention';

export function queue(batch: MessageBatch<LogMessage>, env: Env): Promise<void> {
  const { db, hash } = configOf(env);
  return consume(batch, db, hash);
}

export function scheduled({ scheduledTime }: ScheduledController, env: Env): Promise<void> {
  return applyRetention(env.DB, configOf(env).retention, scheduledTime);
}
