CREATE TABLE `refusals` (
	`period` integer NOT NULL,
	`key` text NOT NULL,
	`route` text NOT NULL,
	`code` text NOT NULL,
	`requests` integer NOT NULL,
	PRIMARY KEY(`period`, `key`, `route`, `code`)
);
--> statement-breakpoint
ALTER TABLE `requests` ADD `decided_by` text;--> statement-breakpoint
ALTER TABLE `requests` ADD `failed_scorer` text;--> statement-breakpoint
ALTER TABLE `texts` ADD `question` text;--> statement-breakpoint
ALTER TABLE `texts` ADD `answer` text;