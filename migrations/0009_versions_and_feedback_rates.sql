ALTER TABLE `arm_totals` ADD `counted` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `arm_totals` ADD `accuracy_rate_sum` real DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `arm_totals` ADD `accuracy_rate_squares` real DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `arm_totals` ADD `accuracy_per_request_sum` real DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `arm_totals` ADD `accuracy_per_request_squares` real DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `arm_totals` ADD `reward_rate_sum` real DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `arm_totals` ADD `reward_rate_squares` real DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `arm_totals` ADD `reward_per_request_sum` real DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `arm_totals` ADD `reward_per_request_squares` real DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `arm_totals` ADD `outcome_rate_sum` real DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `arm_totals` ADD `outcome_rate_squares` real DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `arm_totals` ADD `outcome_per_request_sum` real DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `arm_totals` ADD `outcome_per_request_squares` real DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `fits` ADD `scorer_version` text;--> statement-breakpoint
ALTER TABLE `fits` ADD `withheld` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `requests` ADD `other_user` text;--> statement-breakpoint
ALTER TABLE `requests` ADD `question_hash` text;--> statement-breakpoint
ALTER TABLE `requests` ADD `scorer_version` text;--> statement-breakpoint
CREATE INDEX `requests_by_other_user` ON `requests` (`other_user`) WHERE other_user is not null;--> statement-breakpoint
ALTER TABLE `units` ADD `requests` integer DEFAULT 1 NOT NULL;--> statement-breakpoint
-- A unit without a user is one request, which is the default.
UPDATE units SET requests = counts.requests
FROM (
  SELECT experiment, user, scope, count(*) AS requests
  FROM requests, (SELECT 'all' AS scope UNION ALL SELECT 'diverged')
  WHERE arm IS NOT NULL AND user IS NOT NULL AND (scope = 'all' OR diverged)
  GROUP BY experiment, user, scope HAVING count(*) > 1
) AS counts
WHERE units.experiment = counts.experiment AND unit = user AND units.scope = counts.scope;
--> statement-breakpoint
-- Retention may have taken some of a user's rows.
UPDATE units SET requests = outcomes WHERE outcomes > requests;
--> statement-breakpoint
UPDATE arm_totals SET (counted,
  accuracy_rate_sum, accuracy_rate_squares,
  accuracy_per_request_sum, accuracy_per_request_squares,
  reward_rate_sum, reward_rate_squares,
  reward_per_request_sum, reward_per_request_squares,
  outcome_rate_sum, outcome_rate_squares,
  outcome_per_request_sum, outcome_per_request_squares
) = (SELECT count(*),
  total(1.0 * graded / requests), total(1.0 * graded * graded / requests / requests),
  total(1.0 * correct / requests), total(1.0 * correct * correct / requests / requests),
  total(1.0 * rewarded / requests), total(1.0 * rewarded * rewarded / requests / requests),
  total(1.0 * reward_sum / requests), total(1.0 * reward_sum * reward_sum / requests / requests),
  total(1.0 * outcomes / requests), total(1.0 * outcomes * outcomes / requests / requests),
  total(1.0 * outcome_sum / requests), total(1.0 * outcome_sum * outcome_sum / requests / requests)
  FROM units
  WHERE units.experiment = arm_totals.experiment AND units.arm = arm_totals.arm AND units.scope = arm_totals.scope
);
--> statement-breakpoint
DROP VIEW outcomes;
--> statement-breakpoint
CREATE VIEW outcomes AS
SELECT id, datetime(created_at / 1000, 'unixepoch') AS time, key, domain, scorer, reducer, aggregator,
  experiment, arm, winner, overruled, degraded, error, total_ms, scorer_tokens, correct, reward, confidence,
  scorer_version
FROM requests;
