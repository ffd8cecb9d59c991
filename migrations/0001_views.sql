-- Views for people. The Worker reads none of them. See docs/queries.md.
CREATE VIEW outcomes AS
SELECT id, datetime(created_at / 1000, 'unixepoch') AS time, key, domain, scorer, reducer, aggregator,
  experiment, arm, winner, overruled, degraded, error, total_ms, scorer_tokens, correct, reward
FROM requests;
--> statement-breakpoint
CREATE VIEW candidates AS
SELECT requests.id AS request_id, entry.key AS candidate, nullif(entry.value, -1) AS answer_group,
  entry.value IS NOT -1 AS complete, candidate_scores ->> entry.key AS score, entry.key = winner AS served,
  iif(gold_groups IS NULL, NULL, coalesce(entry.value IN (SELECT value FROM json_each(gold_groups)), 0)) AS correct
FROM requests, json_each(candidate_groups) AS entry;
--> statement-breakpoint
CREATE VIEW daily AS
SELECT date(period / 1000, 'unixepoch') AS day, domain, scorer, aggregator, experiment, arm, key,
  requests, failed, degraded, scorer_tokens, total_ms, overruled, overruled_rightly, overruled_wrongly,
  graded, correct, rewarded, reward_sum
FROM traffic WHERE grain = 'day';
