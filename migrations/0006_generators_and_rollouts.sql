-- The key of `traffic` changes. It is copied and not renamed, since a rename fails while any view reads it.
CREATE TABLE `old_traffic` AS SELECT * FROM `traffic`;--> statement-breakpoint
DROP TABLE `traffic`;--> statement-breakpoint
CREATE TABLE `traffic` (
	`grain` text NOT NULL,
	`period` integer NOT NULL,
	`domain` text NOT NULL,
	`scorer` text NOT NULL,
	`aggregator` text NOT NULL,
	`experiment` text NOT NULL,
	`arm` text NOT NULL,
	`key` text NOT NULL,
	`generator` text DEFAULT '' NOT NULL,
	`requests` integer NOT NULL,
	`failed` integer NOT NULL,
	`degraded` integer NOT NULL,
	`left_overridden` integer NOT NULL,
	`left_unavailable` integer NOT NULL,
	`diverged` integer NOT NULL,
	`scorer_tokens` integer NOT NULL,
	`generator_tokens` integer DEFAULT 0 NOT NULL,
	`total_ms` integer NOT NULL,
	`overruled` integer NOT NULL,
	`overruled_graded` integer NOT NULL,
	`overruled_rightly` integer NOT NULL,
	`overruled_wrongly` integer NOT NULL,
	`graded` integer NOT NULL,
	`correct` integer NOT NULL,
	`rewarded` integer NOT NULL,
	`reward_sum` real NOT NULL,
	`outcomes` integer NOT NULL,
	`outcome_sum` real NOT NULL,
	`within_1ms` integer NOT NULL,
	`within_2ms` integer NOT NULL,
	`within_3ms` integer NOT NULL,
	`within_5ms` integer NOT NULL,
	`within_7ms` integer NOT NULL,
	`within_10ms` integer NOT NULL,
	`within_15ms` integer NOT NULL,
	`within_20ms` integer NOT NULL,
	`within_30ms` integer NOT NULL,
	`within_50ms` integer NOT NULL,
	`within_70ms` integer NOT NULL,
	`within_100ms` integer NOT NULL,
	`within_150ms` integer NOT NULL,
	`within_200ms` integer NOT NULL,
	`within_300ms` integer NOT NULL,
	`within_500ms` integer NOT NULL,
	`within_700ms` integer NOT NULL,
	`within_1000ms` integer NOT NULL,
	`within_1500ms` integer NOT NULL,
	`within_2000ms` integer NOT NULL,
	`within_3000ms` integer NOT NULL,
	`within_5000ms` integer NOT NULL,
	`within_7000ms` integer NOT NULL,
	`within_10000ms` integer NOT NULL,
	`within_15000ms` integer NOT NULL,
	`within_20000ms` integer NOT NULL,
	`within_30000ms` integer NOT NULL,
	`within_60000ms` integer NOT NULL,
	`within_300000ms` integer NOT NULL,
	PRIMARY KEY(`grain`, `period`, `domain`, `scorer`, `aggregator`, `experiment`, `arm`, `key`, `generator`)
);
--> statement-breakpoint
INSERT INTO `traffic`("grain", "period", "domain", "scorer", "aggregator", "experiment", "arm", "key", "generator", "requests", "failed", "degraded", "left_overridden", "left_unavailable", "diverged", "scorer_tokens", "generator_tokens", "total_ms", "overruled", "overruled_graded", "overruled_rightly", "overruled_wrongly", "graded", "correct", "rewarded", "reward_sum", "outcomes", "outcome_sum", "within_1ms", "within_2ms", "within_3ms", "within_5ms", "within_7ms", "within_10ms", "within_15ms", "within_20ms", "within_30ms", "within_50ms", "within_70ms", "within_100ms", "within_150ms", "within_200ms", "within_300ms", "within_500ms", "within_700ms", "within_1000ms", "within_1500ms", "within_2000ms", "within_3000ms", "within_5000ms", "within_7000ms", "within_10000ms", "within_15000ms", "within_20000ms", "within_30000ms", "within_60000ms", "within_300000ms") SELECT "grain", "period", "domain", "scorer", "aggregator", "experiment", "arm", "key", '', "requests", "failed", "degraded", "left_overridden", "left_unavailable", "diverged", "scorer_tokens", 0, "total_ms", "overruled", "overruled_graded", "overruled_rightly", "overruled_wrongly", "graded", "correct", "rewarded", "reward_sum", "outcomes", "outcome_sum", "within_1ms", "within_2ms", "within_3ms", "within_5ms", "within_7ms", "within_10ms", "within_15ms", "within_20ms", "within_30ms", "within_50ms", "within_70ms", "within_100ms", "within_150ms", "within_200ms", "within_300ms", "within_500ms", "within_700ms", "within_1000ms", "within_1500ms", "within_2000ms", "within_3000ms", "within_5000ms", "within_7000ms", "within_10000ms", "within_15000ms", "within_20000ms", "within_30000ms", "within_60000ms", "within_300000ms" FROM `old_traffic`;--> statement-breakpoint
DROP TABLE `old_traffic`;--> statement-breakpoint
ALTER TABLE `experiments` ADD `traffic` real DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE `experiments` ADD `base` text;--> statement-breakpoint
ALTER TABLE `requests` ADD `gold_withdrawn_at` integer;--> statement-breakpoint
ALTER TABLE `requests` ADD `reward_withdrawn_at` integer;--> statement-breakpoint
-- Moves the chat requests that the log still has from the sums without a generator to those with one.
INSERT INTO traffic (
  grain, period, domain, scorer, aggregator, experiment, arm, key, generator, generator_tokens, requests, failed, degraded,
  left_overridden, left_unavailable, diverged, scorer_tokens, total_ms, overruled, overruled_graded, overruled_rightly,
  overruled_wrongly, graded, correct, rewarded, reward_sum, outcomes, outcome_sum, within_1ms, within_2ms, within_3ms, within_5ms,
  within_7ms, within_10ms, within_15ms, within_20ms, within_30ms, within_50ms, within_70ms, within_100ms, within_150ms,
  within_200ms, within_300ms, within_500ms, within_700ms, within_1000ms, within_1500ms, within_2000ms, within_3000ms,
  within_5000ms, within_7000ms, within_10000ms, within_15000ms, within_20000ms, within_30000ms, within_60000ms, within_300000ms)
SELECT
  grain, created_at - created_at % grain_ms, coalesce(domain, ''), coalesce(scorer, ''), coalesce(aggregator, ''),
  coalesce(experiment, ''), coalesce(arm, ''), coalesce(key, ''), iif(sign > 0, generator, ''), total(iif(sign > 0,
  generator_tokens, 0)), sign * total(1), sign * total(error IS NOT NULL), sign * total(degraded IS NOT NULL), sign *
  total(left_out = 'overridden'), sign * total(left_out = 'unavailable'), sign * total(diverged), sign * total(scorer_tokens),
  sign * total(total_ms), sign * total(overruled), sign * total(overruled AND correct IS NOT NULL), sign * total(overruled AND
  correct AND NOT majority_correct), sign * total(overruled AND majority_correct AND NOT correct), sign * total(correct IS NOT
  NULL), sign * total(correct), sign * total(reward IS NOT NULL), sign * total(reward), sign * total(coalesce(reward, correct) IS
  NOT NULL), sign * total(coalesce(reward, correct)), sign * total(total_ms <= 1), sign * total(total_ms <= 2), sign *
  total(total_ms <= 3), sign * total(total_ms <= 5), sign * total(total_ms <= 7), sign * total(total_ms <= 10), sign *
  total(total_ms <= 15), sign * total(total_ms <= 20), sign * total(total_ms <= 30), sign * total(total_ms <= 50), sign *
  total(total_ms <= 70), sign * total(total_ms <= 100), sign * total(total_ms <= 150), sign * total(total_ms <= 200), sign *
  total(total_ms <= 300), sign * total(total_ms <= 500), sign * total(total_ms <= 700), sign * total(total_ms <= 1000), sign *
  total(total_ms <= 1500), sign * total(total_ms <= 2000), sign * total(total_ms <= 3000), sign * total(total_ms <= 5000), sign *
  total(total_ms <= 7000), sign * total(total_ms <= 10000), sign * total(total_ms <= 15000), sign * total(total_ms <= 20000), sign
  * total(total_ms <= 30000), sign * total(total_ms <= 60000), sign * total(total_ms <= 300000)
FROM requests, (SELECT 'hour' grain, 3600000 grain_ms UNION ALL SELECT 'day', 86400000), (SELECT 1 sign UNION ALL SELECT -1)
WHERE generator IS NOT NULL AND (grain, created_at - created_at % grain_ms) IN (SELECT grain, period FROM traffic)
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, sign
ON CONFLICT DO UPDATE SET
  requests = requests + excluded.requests, failed = failed + excluded.failed, degraded = degraded + excluded.degraded,
  left_overridden = left_overridden + excluded.left_overridden, left_unavailable = left_unavailable + excluded.left_unavailable,
  diverged = diverged + excluded.diverged, scorer_tokens = scorer_tokens + excluded.scorer_tokens, total_ms = total_ms +
  excluded.total_ms, overruled = overruled + excluded.overruled, overruled_graded = overruled_graded + excluded.overruled_graded,
  overruled_rightly = overruled_rightly + excluded.overruled_rightly, overruled_wrongly = overruled_wrongly +
  excluded.overruled_wrongly, graded = graded + excluded.graded, correct = correct + excluded.correct, rewarded = rewarded +
  excluded.rewarded, reward_sum = reward_sum + excluded.reward_sum, outcomes = outcomes + excluded.outcomes, outcome_sum =
  outcome_sum + excluded.outcome_sum, within_1ms = within_1ms + excluded.within_1ms, within_2ms = within_2ms +
  excluded.within_2ms, within_3ms = within_3ms + excluded.within_3ms, within_5ms = within_5ms + excluded.within_5ms, within_7ms =
  within_7ms + excluded.within_7ms, within_10ms = within_10ms + excluded.within_10ms, within_15ms = within_15ms +
  excluded.within_15ms, within_20ms = within_20ms + excluded.within_20ms, within_30ms = within_30ms + excluded.within_30ms,
  within_50ms = within_50ms + excluded.within_50ms, within_70ms = within_70ms + excluded.within_70ms, within_100ms = within_100ms
  + excluded.within_100ms, within_150ms = within_150ms + excluded.within_150ms, within_200ms = within_200ms +
  excluded.within_200ms, within_300ms = within_300ms + excluded.within_300ms, within_500ms = within_500ms + excluded.within_500ms,
  within_700ms = within_700ms + excluded.within_700ms, within_1000ms = within_1000ms + excluded.within_1000ms, within_1500ms =
  within_1500ms + excluded.within_1500ms, within_2000ms = within_2000ms + excluded.within_2000ms, within_3000ms = within_3000ms +
  excluded.within_3000ms, within_5000ms = within_5000ms + excluded.within_5000ms, within_7000ms = within_7000ms +
  excluded.within_7000ms, within_10000ms = within_10000ms + excluded.within_10000ms, within_15000ms = within_15000ms +
  excluded.within_15000ms, within_20000ms = within_20000ms + excluded.within_20000ms, within_30000ms = within_30000ms +
  excluded.within_30000ms, within_60000ms = within_60000ms + excluded.within_60000ms, within_300000ms = within_300000ms +
  excluded.within_300000ms;--> statement-breakpoint
DELETE FROM traffic WHERE requests = 0;
