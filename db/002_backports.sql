-- Backports: what was asked for, what became of it on each branch, and what a branch still lacks.
-- Times are seconds since 1970. Enumerations are those of model/backport.hpp.

-- One pull request, or one set of commits, that somebody asked to backport.
CREATE TABLE changes (
  id INTEGER PRIMARY KEY,
  repository_id INTEGER NOT NULL REFERENCES repositories (id) ON DELETE CASCADE,
  key TEXT NOT NULL,  -- 'pr-123', or a short commit id.
  title TEXT NOT NULL,
  pull_request INTEGER,
  created_at INTEGER NOT NULL,
  UNIQUE (repository_id, key)
) STRICT;

-- A change on one target branch, as of the last time that it was asked for or looked at.
CREATE TABLE backports (
  id INTEGER PRIMARY KEY,
  change_id INTEGER NOT NULL REFERENCES changes (id) ON DELETE CASCADE,
  onto TEXT NOT NULL,
  -- 0 picked, 1 present, 2 conflict, 3 reverted, 4 landed, 5 won't fix, 6 closed.
  status INTEGER NOT NULL,
  base_commit TEXT NOT NULL,
  branch TEXT,
  head_commit TEXT,
  run_id INTEGER REFERENCES runs (id) ON DELETE SET NULL,  -- Of head_commit against base_commit.
  pull_request_url TEXT,
  requested_by TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL,
  UNIQUE (change_id, onto)
) STRICT;
CREATE INDEX backports_by_run ON backports (run_id);
CREATE INDEX backports_by_time ON backports (updated_at);

-- The commits on trunk that a backport involves.
CREATE TABLE backport_commits (
  backport_id INTEGER NOT NULL REFERENCES backports (id) ON DELETE CASCADE,
  role INTEGER NOT NULL,  -- 0 source, 1 prerequisite, 2 follow-up not taken, 3 revert.
  position INTEGER NOT NULL,
  commit_id TEXT NOT NULL,
  subject TEXT NOT NULL,
  PRIMARY KEY (backport_id, role, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX backport_commits_by_commit ON backport_commits (commit_id);

-- The files in which a backport conflicts.
CREATE TABLE backport_conflicts (
  backport_id INTEGER NOT NULL REFERENCES backports (id) ON DELETE CASCADE,
  path TEXT NOT NULL,
  kind TEXT NOT NULL,
  PRIMARY KEY (backport_id, path)
) STRICT, WITHOUT ROWID;

-- A maintainer's word that a branch holds a commit, or is not to get it.
CREATE TABLE marks (
  repository_id INTEGER NOT NULL REFERENCES repositories (id) ON DELETE CASCADE,
  onto TEXT NOT NULL,
  commit_id TEXT NOT NULL,
  mark INTEGER NOT NULL,  -- 0 present, 1 won't fix.
  note TEXT NOT NULL,
  marked_by TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  PRIMARY KEY (repository_id, onto, commit_id)
) STRICT, WITHOUT ROWID;

-- The last answer of `missing` for each branch.
CREATE TABLE missing_commits (
  repository_id INTEGER NOT NULL REFERENCES repositories (id) ON DELETE CASCADE,
  onto TEXT NOT NULL,
  commit_id TEXT NOT NULL,
  subject TEXT NOT NULL,
  reason INTEGER NOT NULL,  -- 0 follow-up, 1 revert, 2 requested.
  of_commit TEXT NOT NULL,
  evidence TEXT NOT NULL,
  applies INTEGER NOT NULL,
  checked_at INTEGER NOT NULL,
  PRIMARY KEY (repository_id, onto, commit_id)
) STRICT, WITHOUT ROWID;
