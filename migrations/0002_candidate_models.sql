ALTER TABLE `requests` ADD `candidate_models` text;
--> statement-breakpoint
DROP VIEW candidates;
--> statement-breakpoint
CREATE VIEW candidates AS
SELECT requests.id AS request_id, entry.key AS candidate, nullif(entry.value, -1) AS answer_group,
  entry.value IS NOT -1 AS complete, candidate_scores ->> entry.key AS score, entry.key = winner AS served,
  iif(gold_groups IS NULL, NULL, coalesce(entry.value IN (SELECT value FROM json_each(gold_groups)), 0)) AS correct,
  candidate_models ->> entry.key AS model
FROM requests, json_each(candidate_groups) AS entry;
