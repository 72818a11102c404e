-- A suite that ran whole and to its end, so that its attempts list the tests of one tree. A later
-- run with that tree as its base need not build base to learn them. Only trusted runs have rows.
CREATE TABLE test_lists (
  platform_run_id INTEGER NOT NULL REFERENCES platform_runs ON DELETE CASCADE,
  side INTEGER NOT NULL,
  suite TEXT NOT NULL,
  digest TEXT NOT NULL,  -- Of the tree, the platform's and the suite's commands, and the device.
  PRIMARY KEY (platform_run_id, side, suite)
) STRICT, WITHOUT ROWID;
CREATE INDEX test_lists_by_digest ON test_lists (digest, platform_run_id);
