-- Runs, what they executed and what they concluded. Times are seconds since 1970. The numbers of
-- outcomes, sides, verdicts and conclusions are those of orchestrator/model/outcome.hpp.

CREATE TABLE repositories (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE
) STRICT;

-- One comparison of a head with a base, one imported set of reports, or one bisection.
-- A run is undecided until it finishes. It is running only while `finished_at` is NULL and
-- `alive_until`, which its process keeps renewing, lies ahead; so a crash needs no cleaning up.
CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repository_id INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  kind INTEGER NOT NULL,  -- 0 verify, 1 ingest, 2 bisect.
  head TEXT NOT NULL,
  base TEXT NOT NULL,  -- This and the next four may be empty.
  branch TEXT NOT NULL,
  title TEXT NOT NULL,  -- Head's subject.
  url TEXT NOT NULL,    -- The pull request, or the other CI's job.
  config_digest TEXT NOT NULL,
  upload_key TEXT,
  trusted INTEGER NOT NULL,  -- What an untrusted run saw is never used as history.
  narrowed INTEGER NOT NULL,  -- Only some tests or platforms were asked for.
  started_at INTEGER NOT NULL,
  alive_until INTEGER NOT NULL,
  finished_at INTEGER,
  interruption TEXT NOT NULL DEFAULT '',  -- Why it stopped before it had judged everything.
  conclusion INTEGER NOT NULL DEFAULT 2
) STRICT;
CREATE INDEX runs_by_head ON runs (repository_id, head);
CREATE INDEX runs_by_branch ON runs (repository_id, branch);
CREATE UNIQUE INDEX runs_by_upload_key ON runs (repository_id, upload_key)
  WHERE upload_key IS NOT NULL;

-- A runner and the hardware it reported, once for each distinct description.
CREATE TABLE devices (
  id INTEGER PRIMARY KEY,
  runner TEXT NOT NULL,
  vendor TEXT NOT NULL,
  model TEXT NOT NULL,
  architecture TEXT NOT NULL,
  warp_size INTEGER NOT NULL,  -- 0 without a GPU.
  driver TEXT NOT NULL,
  toolkit TEXT NOT NULL,
  UNIQUE (runner, vendor, model, architecture, warp_size, driver, toolkit)
) STRICT;

-- One platform's share of a run, with the number of tests that got each verdict.
CREATE TABLE platform_runs (
  id INTEGER PRIMARY KEY,
  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  platform TEXT NOT NULL,
  emulated INTEGER NOT NULL,
  coverage INTEGER NOT NULL DEFAULT 3,  -- 0 tested, 1 only built, 2 left out, 3 incomplete.
  conclusion INTEGER NOT NULL DEFAULT 2,
  device_id INTEGER REFERENCES devices,  -- The last one used.
  passed INTEGER NOT NULL DEFAULT 0,
  fixed INTEGER NOT NULL DEFAULT 0,
  skipped INTEGER NOT NULL DEFAULT 0,
  flaky INTEGER NOT NULL DEFAULT 0,
  preexisting INTEGER NOT NULL DEFAULT 0,
  regression INTEGER NOT NULL DEFAULT 0,
  infrastructure INTEGER NOT NULL DEFAULT 0,
  inconclusive INTEGER NOT NULL DEFAULT 0,
  UNIQUE (run_id, platform)
) STRICT;

-- What a run left out, and why. An empty platform or suite stands for all of them.
CREATE TABLE omissions (
  id INTEGER PRIMARY KEY,
  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  platform TEXT NOT NULL,
  suite TEXT NOT NULL,
  reason TEXT NOT NULL,
  blocks INTEGER NOT NULL  -- The run cannot pass without it.
) STRICT;
CREATE INDEX omissions_by_run ON omissions (run_id);

-- A build counts as the test "(build)" of the suite "", and a suite's process as its test "(suite)".
CREATE TABLE tests (
  id INTEGER PRIMARY KEY,
  repository_id INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  suite TEXT NOT NULL,
  name TEXT NOT NULL,
  UNIQUE (repository_id, name, suite)
) STRICT;

-- One process: a build, or a suite running all or some of its tests. Its id also names its log.
CREATE TABLE batches (
  id INTEGER PRIMARY KEY,
  platform_run_id INTEGER NOT NULL REFERENCES platform_runs ON DELETE CASCADE,
  kind INTEGER NOT NULL,  -- 0 build, 1 a whole suite, 2 tests by id, 3 imported.
  side INTEGER NOT NULL,
  commit_id TEXT NOT NULL,
  overlaid INTEGER NOT NULL,  -- Head's tests were laid over the commit, so it is not history.
  suite TEXT NOT NULL,
  device_id INTEGER REFERENCES devices,
  started_at INTEGER NOT NULL,
  duration_ms INTEGER,  -- NULL until it ends.
  ending TEXT NOT NULL DEFAULT ''  -- "exit status 1", "timed out".
) STRICT;
CREATE INDEX batches_by_platform_run ON batches (platform_run_id);

-- A batch's output as Zstandard frames. Where a position is past the end of the chunk before it,
-- the middle of an overlong log was dropped.
CREATE TABLE log_chunks (
  batch_id INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
  position INTEGER NOT NULL,  -- In the whole output, in bytes.
  size INTEGER NOT NULL,      -- Before compression.
  data BLOB NOT NULL,
  PRIMARY KEY (batch_id, position)
) STRICT;

-- One execution of one test; never rewritten. The table has no second index, which would double
-- its size: reach a test's history by `platform_runs CROSS JOIN attempts`. For the same reason
-- `batch_id` and `test_id` are not declared as references.
CREATE TABLE attempts (
  platform_run_id INTEGER NOT NULL REFERENCES platform_runs ON DELETE CASCADE,
  test_id INTEGER NOT NULL,
  side INTEGER NOT NULL,
  sequence INTEGER NOT NULL,  -- From 0, for each test and side.
  outcome INTEGER NOT NULL,
  duration_ms INTEGER NOT NULL,
  batch_id INTEGER NOT NULL,  -- Gives the commit, the device and the log.
  PRIMARY KEY (platform_run_id, test_id, side, sequence)
) STRICT, WITHOUT ROWID;

-- A failure's message with addresses, sizes and times masked.
CREATE TABLE signatures (
  id INTEGER PRIMARY KEY,
  repository_id INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  text TEXT NOT NULL,
  UNIQUE (repository_id, text)
) STRICT;

-- What each attempt with the outcome `failed` or `infrastructure` said.
CREATE TABLE failures (
  id INTEGER PRIMARY KEY,
  platform_run_id INTEGER NOT NULL REFERENCES platform_runs ON DELETE CASCADE,
  test_id INTEGER NOT NULL REFERENCES tests ON DELETE CASCADE,
  side INTEGER NOT NULL,
  sequence INTEGER NOT NULL,
  outcome INTEGER NOT NULL,
  batch_id INTEGER NOT NULL,
  signature_id INTEGER NOT NULL REFERENCES signatures,
  message TEXT NOT NULL,
  UNIQUE (platform_run_id, test_id, side, sequence)
) STRICT;
CREATE INDEX failures_by_test ON failures (test_id, platform_run_id);
CREATE INDEX failures_by_signature ON failures (signature_id, platform_run_id);

-- Every verdict but `passed`, and but `skipped` in an imported run: those are only counted.
CREATE TABLE verdicts (
  platform_run_id INTEGER NOT NULL REFERENCES platform_runs ON DELETE CASCADE,
  test_id INTEGER NOT NULL REFERENCES tests ON DELETE CASCADE,
  verdict INTEGER NOT NULL,
  reason TEXT NOT NULL,
  head_runs INTEGER NOT NULL,
  head_failures INTEGER NOT NULL,
  base_runs INTEGER NOT NULL,
  base_failures INTEGER NOT NULL,
  history_runs INTEGER NOT NULL,
  history_failures INTEGER NOT NULL,
  odds REAL,  -- That head is worse.
  batch_only INTEGER NOT NULL,
  failure_id INTEGER,  -- The row of `failures` that shows it best.
  reproduce TEXT NOT NULL,
  quarantine TEXT NOT NULL,  -- The reason of a quarantine that was in force.
  excused INTEGER NOT NULL,  -- By that quarantine or by a waiver: it does not block.
  waiver_id INTEGER REFERENCES waivers,
  PRIMARY KEY (platform_run_id, test_id)
) STRICT;
CREATE INDEX verdicts_by_test ON verdicts (test_id, platform_run_id, verdict);
-- Flaky and inconclusive ones, with all that ranking flaky tests reads of them.
CREATE INDEX unsteady_verdicts
  ON verdicts (platform_run_id, verdict, test_id, head_runs, head_failures, base_runs, base_failures)
  WHERE verdict IN (3, 7);

-- The paths changed by runs that found a regression; they select its suite when they change again.
CREATE TABLE regression_paths (
  path TEXT NOT NULL,
  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  PRIMARY KEY (path, run_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX regression_paths_by_run ON regression_paths (run_id);

-- One failure that somebody accepted: this test, failing this way, on this commit and platform.
-- It outlives its run, as the record of who decided what.
CREATE TABLE waivers (
  id INTEGER PRIMARY KEY,
  test_id INTEGER NOT NULL REFERENCES tests ON DELETE CASCADE,
  head TEXT NOT NULL,
  platform TEXT NOT NULL,
  signature TEXT NOT NULL,
  author TEXT NOT NULL,
  reason TEXT NOT NULL,
  created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX waivers_by_test ON waivers (test_id, head);

-- Tests known to be unreliable. Lifting a quarantine moves its expiry to that moment.
CREATE TABLE quarantines (
  id INTEGER PRIMARY KEY,
  test_id INTEGER NOT NULL REFERENCES tests ON DELETE CASCADE,
  platform TEXT NOT NULL,  -- Empty: all.
  author TEXT NOT NULL,
  reason TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX quarantines_by_test ON quarantines (test_id);
