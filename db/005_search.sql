-- Full-text search of failures, and the indexes that the dashboard's pages need.

CREATE INDEX unfinished_runs ON runs (repository_id, alive_until) WHERE finished_at IS NULL;

-- Counts a signature's tests without reading its messages.
CREATE INDEX failures_by_signature_and_test ON failures (signature_id, test_id);

-- The start of each distinct message of a run, under the id of a failure that said it.
CREATE VIRTUAL TABLE failure_search USING fts5 (message, signature_id UNINDEXED);

-- Once a run, not once a failure: FTS5 writes a segment for each statement.
CREATE TRIGGER index_failures AFTER UPDATE OF finished_at ON runs
WHEN old.finished_at IS NULL AND new.finished_at IS NOT NULL
BEGIN
  INSERT INTO failure_search (rowid, message, signature_id)
  SELECT min(f.id), substr(f.message, 1, 4000), f.signature_id
  FROM platform_runs p CROSS JOIN failures f ON f.platform_run_id = p.id
  WHERE p.run_id = new.id
  GROUP BY 3, 2
  ORDER BY 1;
END;

CREATE TRIGGER unindex_failure AFTER DELETE ON failures
BEGIN
  DELETE FROM failure_search WHERE rowid = old.id;
END;
