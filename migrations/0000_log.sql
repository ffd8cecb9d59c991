CREATE TABLE `arm_totals` (
	`experiment` text NOT NULL,
	`arm` text NOT NULL,
	`scope` text NOT NULL,
	`units` integer NOT NULL,
	`accuracy_n` integer NOT NULL,
	`accuracy_sum` real NOT NULL,
	`accuracy_squares` real NOT NULL,
	`reward_n` integer NOT NULL,
	`reward_sum` real NOT NULL,
	`reward_squares` real NOT NULL,
	`outcome_n` integer NOT NULL,
	`outcome_sum` real NOT NULL,
	`outcome_squares` real NOT NULL,
	PRIMARY KEY(`experiment`, `arm`, `scope`)
);
--> statement-breakpoint
CREATE TABLE `experiments` (
	`name` text PRIMARY KEY NOT NULL,
	`status` text NOT NULL,
	`domain` text,
	`arms` text NOT NULL,
	`metric` text NOT NULL,
	`winner` text,
	`created_at` integer NOT NULL,
	`started_at` integer,
	`ended_at` integer,
	`revision` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `parts` (
	`id` text NOT NULL,
	`part` integer NOT NULL,
	`text` text NOT NULL,
	PRIMARY KEY(`id`, `part`)
);
--> statement-breakpoint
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
	`generator` text,
	`search` text,
	`generator_tokens` integer,
	`experiment` text,
	`arm` text,
	`left_out` text,
	`diverged` integer,
	`winner` integer,
	`overruled` integer NOT NULL,
	`error` text,
	`degraded` text,
	`total_ms` integer NOT NULL,
	`scorer_ms` integer NOT NULL,
	`scored_candidates` integer NOT NULL,
	`scorer_calls` integer NOT NULL,
	`scorer_tokens` integer NOT NULL,
	`scored_steps` integer NOT NULL,
	`candidate_groups` text NOT NULL,
	`candidate_scores` text NOT NULL,
	`answers` text NOT NULL,
	`options` text,
	`gold_groups` text,
	`correct` integer,
	`majority_correct` integer,
	`gold_at` integer,
	`reward` real,
	`reward_at` integer
);
--> statement-breakpoint
CREATE INDEX `requests_by_user` ON `requests` (`user`) WHERE user is not null;--> statement-breakpoint
CREATE INDEX `requests_to_replay` ON `requests` (`id`,`scorer`,`domain`,`scored_steps`) WHERE gold_at is not null and scoring = 'full' and error is null;--> statement-breakpoint
CREATE TABLE `step_scores` (
	`id` text PRIMARY KEY NOT NULL,
	`scores` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `texts` (
	`id` text PRIMARY KEY NOT NULL,
	`bytes` integer NOT NULL,
	`gold` text,
	`body` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `traffic` (
	`grain` text NOT NULL,
	`period` integer NOT NULL,
	`domain` text NOT NULL,
	`scorer` text NOT NULL,
	`aggregator` text NOT NULL,
	`experiment` text NOT NULL,
	`arm` text NOT NULL,
	`key` text NOT NULL,
	`requests` integer NOT NULL,
	`failed` integer NOT NULL,
	`degraded` integer NOT NULL,
	`left_overridden` integer NOT NULL,
	`left_unavailable` integer NOT NULL,
	`diverged` integer NOT NULL,
	`scorer_tokens` integer NOT NULL,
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
	PRIMARY KEY(`grain`, `period`, `domain`, `scorer`, `aggregator`, `experiment`, `arm`, `key`)
);
--> statement-breakpoint
CREATE TABLE `units` (
	`experiment` text NOT NULL,
	`unit` text NOT NULL,
	`scope` text NOT NULL,
	`arm` text NOT NULL,
	`graded` integer NOT NULL,
	`correct` integer NOT NULL,
	`rewarded` integer NOT NULL,
	`reward_sum` real NOT NULL,
	`outcomes` integer NOT NULL,
	`outcome_sum` real NOT NULL,
	PRIMARY KEY(`experiment`, `unit`, `scope`)
);
