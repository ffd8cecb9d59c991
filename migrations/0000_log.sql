CREATE TABLE `requests` (
	`id` text PRIMARY KEY NOT NULL,
	`created_at` integer NOT NULL,
	`key` text NOT NULL,
	`domain` text,
	`user` text,
	`scorer` text,
	`reducer` text,
	`aggregator` text,
	`b` real,
	`scoring` text,
	`answer_format` text NOT NULL,
	`winner` integer,
	`error` text,
	`degraded` text,
	`total_ms` integer NOT NULL,
	`scorer_ms` integer NOT NULL,
	`scored_candidates` integer NOT NULL,
	`scorer_calls` integer NOT NULL,
	`scorer_tokens` integer NOT NULL,
	`candidates` text NOT NULL,
	`answers` text NOT NULL,
	`options` text
);
--> statement-breakpoint
CREATE TABLE `texts` (
	`id` text PRIMARY KEY NOT NULL,
	`body` text NOT NULL
);
