CREATE TABLE `erasures` (
	`subject` text PRIMARY KEY NOT NULL,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `erasures_by_time` ON `erasures` (`at`);--> statement-breakpoint
CREATE TABLE `fingerprints` (
	`fingerprint` text PRIMARY KEY NOT NULL,
	`last_day` integer NOT NULL
);
--> statement-breakpoint
ALTER TABLE `requests` ADD `fingerprint` text;