-- The service's work, what it has to tell the forge, and its tokens. `repo` is OWNER/NAME as the
-- site file writes it. Times are seconds since 1970.

-- One row for each thing to be done, however often it is asked for. store/jobs.hpp has the kinds.
CREATE TABLE jobs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repo TEXT NOT NULL,
  kind TEXT NOT NULL,
  key TEXT NOT NULL,
  state TEXT NOT NULL
    CHECK (state IN ('waiting', 'queued', 'running', 'done', 'failed', 'cancelled')),
  -- What was asked of it while it ran: the state that it takes afterwards, and to stop early.
  next_state TEXT CHECK (next_state IN ('queued', 'cancelled')),
  interrupt INTEGER NOT NULL DEFAULT 0,
  summary TEXT NOT NULL,
  requested_by TEXT NOT NULL,
  pull_request INTEGER NOT NULL,  -- Or the issue that asked; 0 for neither.
  label TEXT NOT NULL,  -- This and the next four are empty where the kind has no use for them.
  branch TEXT NOT NULL,
  head TEXT NOT NULL,
  base TEXT NOT NULL,
  text TEXT NOT NULL,
  trusted INTEGER NOT NULL,
  run_id INTEGER REFERENCES runs (id) ON DELETE SET NULL,
  error TEXT NOT NULL DEFAULT '',
  failures INTEGER NOT NULL DEFAULT 0,  -- In a row.
  not_before INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL,
  UNIQUE (repo, kind, key)
) STRICT;
CREATE INDEX jobs_by_state ON jobs (state, not_before);
CREATE INDEX jobs_by_pull_request ON jobs (repo, pull_request);
CREATE INDEX jobs_by_run ON jobs (run_id);

-- The parts of our comments. A comment on the forge is made to match its parts.
CREATE TABLE comment_sections (
  repo TEXT NOT NULL,
  number INTEGER NOT NULL,
  comment TEXT NOT NULL,  -- Which of ours on that pull request; empty for the main one.
  section TEXT NOT NULL,  -- They appear in this order.
  markdown TEXT NOT NULL,
  PRIMARY KEY (repo, number, comment, section)
) STRICT;

-- The statuses that commits should have on the forge.
CREATE TABLE commit_statuses (
  repo TEXT NOT NULL,
  commit_id TEXT NOT NULL,
  context TEXT NOT NULL,
  owner TEXT NOT NULL,  -- The key of the verification's job. Of several, the gravest is sent.
  standing INTEGER NOT NULL DEFAULT 1,  -- 0 once its pull request is closed or has moved on.
  state INTEGER NOT NULL,  -- 0 pending, 1 success, 2 failure, 3 error.
  description TEXT NOT NULL,
  url TEXT NOT NULL,
  details TEXT NOT NULL,
  revision INTEGER NOT NULL DEFAULT 1,
  sent_total INTEGER NOT NULL DEFAULT 0,  -- The sum of all owners' revisions when it was sent.
  PRIMARY KEY (repo, commit_id, context, owner)
) STRICT;
CREATE INDEX statuses_by_owner ON commit_statuses (repo, owner, state);

-- Since when the service has looked after a repository, and when it last asked what it missed.
CREATE TABLE followed_repos (
  repo TEXT PRIMARY KEY,
  since INTEGER NOT NULL,
  caught_up_at INTEGER
) STRICT;

-- Where a branch stood when it was last looked at.
CREATE TABLE followed_branches (
  repo TEXT NOT NULL,
  branch TEXT NOT NULL,
  tip TEXT NOT NULL,
  PRIMARY KEY (repo, branch)
) STRICT;

-- Open pull requests that are verified.
CREATE TABLE followed_pull_requests (
  repo TEXT NOT NULL,
  number INTEGER NOT NULL,
  base_branch TEXT NOT NULL,
  approved TEXT NOT NULL DEFAULT '',  -- The one commit that a maintainer vouched for.
  PRIMARY KEY (repo, number)
) STRICT;

-- Commits that we pushed, or were about to. Only these are ever replaced on the remote.
CREATE TABLE pushed_commits (
  repo TEXT NOT NULL,
  branch TEXT NOT NULL,
  commit_id TEXT NOT NULL,
  PRIMARY KEY (repo, branch, commit_id)
) STRICT, WITHOUT ROWID;

-- The pull request that was opened for a backport.
CREATE TABLE publications (
  backport_id INTEGER PRIMARY KEY REFERENCES backports (id) ON DELETE CASCADE,
  repo TEXT NOT NULL,
  pull_request INTEGER NOT NULL
) STRICT;
CREATE INDEX publications_by_pull_request ON publications (repo, pull_request);

-- Tokens for the API. Only their SHA-256 is kept.
CREATE TABLE api_tokens (
  name TEXT PRIMARY KEY,
  digest TEXT NOT NULL UNIQUE,
  scopes TEXT NOT NULL,  -- Separated by spaces.
  repo TEXT NOT NULL,  -- Empty: all of them.
  created_at INTEGER NOT NULL,
  expires_at INTEGER
) STRICT;
