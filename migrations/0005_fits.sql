CREATE TABLE `fits` (
	`id` text PRIMARY KEY NOT NULL,
	`scorer` text NOT NULL,
	`domain` text,
	`reducer` text NOT NULL,
	`created_at` integer NOT NULL,
	`predictors` text NOT NULL,
	`assessment` text NOT NULL
);
--> statement-breakpoint
DROP INDEX `requests_to_replay`;--> statement-breakpoint
ALTER TABLE `requests` ADD `confidence` real;--> statement-breakpoint
ALTER TABLE `requests` ADD `fit` text;--> statement-breakpoint
CREATE INDEX `requests_labelled` ON `requests` (`id`,`scorer`,`domain`,`scoring`,`search`,`answer_format`,`error`,`degraded`,`scored_steps`,`gold_at`,`reward_at`) WHERE gold_at is not null or reward_at is not null;--> statement-breakpoint
DROP VIEW outcomes;
--> statement-breakpoint
CREATE VIEW outcomes AS
SELECT id, datetime(created_at / 1000, 'unixepoch') AS time, key, domain, scorer, reducer, aggregator,
  experiment, arm, winner, overruled, degraded, error, total_ms, scorer_tokens, correct, reward, confidence
FROM requests;
