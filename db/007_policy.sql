-- Jobs get typed payloads, and what the service knows of a pull request, a branch or a backport
-- moves out of its job, into tables of its own. Enumerations here are stored by name.

-- The service's standing answer about one subject: policy/check.hpp explains each column.
CREATE TABLE checks (
  repo TEXT NOT NULL,
  subject TEXT NOT NULL,  -- 'pull request #7', 'branch release/1' or 'merge group COMMIT'.
  phase TEXT NOT NULL,
  ticket INTEGER NOT NULL,
  target TEXT NOT NULL,
  head TEXT NOT NULL,
  base TEXT NOT NULL,
  url TEXT NOT NULL,
  author TEXT NOT NULL,
  trusted INTEGER NOT NULL,
  pull_request INTEGER,
  pull_request_head TEXT,
  tip TEXT NOT NULL,
  verdict_run INTEGER REFERENCES runs (id) ON DELETE SET NULL,
  outages INTEGER NOT NULL,
  approved TEXT NOT NULL,
  cancelled TEXT NOT NULL,
  decided TEXT NOT NULL,
  updated_at INTEGER NOT NULL,
  PRIMARY KEY (repo, subject)
) STRICT;
CREATE INDEX checks_by_target ON checks (repo, target);
CREATE INDEX checks_by_head ON checks (repo, head);
CREATE INDEX checks_by_run ON checks (verdict_run);

INSERT INTO checks
SELECT repo, key, phase, 1, branch, head, base, text, requested_by, trusted,
       nullif(pull_request, 0), iif(is_push, NULL, head), iif(is_push, head, base),
       iif(phase = 'finished', run_id, NULL), 0, approved,
       iif(phase = 'cancelled' AND NOT is_push, head, ''),
       CASE WHEN NOT is_push THEN '' WHEN phase = 'finished' AND is_decided THEN head ELSE base END,
       updated_at
FROM (SELECT j.*, j.pull_request = 0 AS is_push, ifnull(f.approved, '') AS approved,
             r.conclusion IN (0, 1) AS is_decided,  -- Passed, or a regression.
             CASE WHEN j.pull_request != 0 AND f.number IS NULL THEN 'closed'
                  WHEN j.state = 'running' THEN ifnull(j.next_state, 'queued')
                  WHEN j.state = 'done' THEN 'finished'
                  ELSE j.state END AS phase
      FROM jobs j LEFT JOIN runs r ON r.id = j.run_id
      LEFT JOIN followed_pull_requests f ON (f.repo, f.number) = (j.repo, j.pull_request)
      WHERE j.kind = 'verify');

-- The pull request whose trial merge a run tested. Its waivers belong to that head.
CREATE TABLE pull_request_runs (
  run_id INTEGER PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
  pull_request INTEGER NOT NULL,
  head TEXT NOT NULL
) STRICT;
INSERT INTO pull_request_runs
SELECT verdict_run, pull_request, head FROM checks WHERE verdict_run NOT NULL AND pull_request NOT NULL;

ALTER TABLE waivers ADD COLUMN pull_request INTEGER;
ALTER TABLE waivers ADD COLUMN pull_request_head TEXT;
UPDATE waivers SET (pull_request, pull_request_head) = (
  SELECT p.pull_request, p.head FROM pull_request_runs p JOIN runs r ON r.id = p.run_id
  JOIN tests t ON t.repository_id = r.repository_id WHERE t.id = test_id AND r.head = waivers.head);

-- A change that the service has been asked to take to a branch, and each request for it.
CREATE TABLE wanted_backports (
  id INTEGER PRIMARY KEY,
  repo TEXT NOT NULL,
  target TEXT NOT NULL,
  changes TEXT NOT NULL,  -- Commit ids and '#123', sorted and separated by spaces.
  ticket INTEGER NOT NULL,
  backport_id INTEGER REFERENCES backports (id) ON DELETE SET NULL,
  published TEXT NOT NULL DEFAULT '',  -- What was said when it last got a pull request.
  UNIQUE (repo, target, changes)
) STRICT;
CREATE INDEX wanted_by_backport ON wanted_backports (backport_id);

CREATE TABLE backport_requests (
  wanted_id INTEGER NOT NULL REFERENCES wanted_backports (id) ON DELETE CASCADE,
  position INTEGER NOT NULL,
  asked_on INTEGER,     -- The pull request or issue; NULL for the API.
  label TEXT NOT NULL,  -- Empty unless a label asks.
  user TEXT NOT NULL,
  asked_at INTEGER NOT NULL,
  with_prerequisites INTEGER NOT NULL,
  with_follow_ups INTEGER NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('open', 'answered', 'withdrawn')),
  PRIMARY KEY (wanted_id, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX requests_by_place ON backport_requests (asked_on);

INSERT INTO wanted_backports (id, repo, target, changes, ticket, backport_id)
SELECT id, repo, branch, substr(key, length(branch) + 2), 1,
       (SELECT b.id FROM backports b JOIN changes c ON c.id = b.change_id
        JOIN repositories o ON o.id = c.repository_id
        WHERE o.name = jobs.repo AND jobs.key = b.onto || ' #' || c.pull_request)
FROM jobs WHERE kind = 'backport';

INSERT INTO backport_requests
SELECT id, 0, nullif(pull_request, 0), label, requested_by, updated_at,
       instr(text, '--with-prerequisites') > 0, instr(text, '--with-follow-ups') > 0,
       CASE WHEN 'cancelled' IN (state, next_state) THEN 'withdrawn'
            WHEN state IN ('done', 'failed') THEN 'answered' ELSE 'open' END
FROM jobs WHERE kind = 'backport';

-- One row for each thing to be done, however often it is asked for. model/job.hpp has the kinds.
ALTER TABLE jobs RENAME TO old_jobs;
CREATE TABLE jobs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repo TEXT NOT NULL,
  kind TEXT NOT NULL,
  key TEXT NOT NULL,
  payload TEXT NOT NULL,  -- JSON, as store/job_payload.cpp writes it for this kind.
  lane TEXT NOT NULL CHECK (lane IN ('git', 'api', 'verify')),
  summary TEXT NOT NULL,  -- This and the next three are only for lists.
  pull_request INTEGER,
  branch TEXT NOT NULL,
  requested_by TEXT NOT NULL,
  state TEXT NOT NULL
    CHECK (state IN ('waiting', 'queued', 'running', 'done', 'failed', 'cancelled')),
  -- What was asked of it while it ran: the state that it takes afterwards, and to stop early.
  next_state TEXT CHECK (next_state IN ('queued', 'cancelled')),
  interrupt INTEGER NOT NULL DEFAULT 0,
  run_id INTEGER REFERENCES runs (id) ON DELETE SET NULL,
  error TEXT NOT NULL DEFAULT '',
  failures INTEGER NOT NULL DEFAULT 0,  -- In a row.
  not_before INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL,
  UNIQUE (repo, kind, key)
) STRICT;

UPDATE old_jobs SET kind = 'rerun', key = substr(key, length('delivery ') + 1)
WHERE kind = 'command' AND pull_request = 0;

INSERT INTO jobs
SELECT id, repo, kind, key,
       CASE kind
         WHEN 'catch_up' THEN json_object()
         WHEN 'branch' THEN json_object('branch', branch)
         WHEN 'pull_request' THEN json_object('number', pull_request)
         WHEN 'command' THEN json_object(
           'id', CAST(key AS INTEGER), 'number', pull_request, 'author', requested_by, 'body', text)
         WHEN 'rerun' THEN json_object('delivery', key, 'commit', head, 'user', requested_by)
         WHEN 'backport' THEN json_object(
           'target', branch, 'changes', substr(key, length(branch) + 2),
           'with_prerequisites', json(iif(instr(text, '--with-prerequisites'), 'true', 'false')),
           'with_follow_ups', json(iif(instr(text, '--with-follow-ups'), 'true', 'false')),
           'ticket', 1, 'requested_by', requested_by, 'asked_on', nullif(pull_request, 0))
         WHEN 'verify' THEN json_object(
           'subject', key, 'target', branch, 'head', head, 'base', base, 'url', text,
           'author', requested_by, 'trusted', json(iif(trusted, 'true', 'false')),
           'pull_request', nullif(pull_request, 0),
           'pull_request_head', iif(pull_request = 0, NULL, head),
           'ticket', 1, 'previous', NULL,
           'approved', json(iif(EXISTS (SELECT 1 FROM checks c WHERE (c.repo, c.subject, c.approved)
                                        = (old_jobs.repo, old_jobs.key, old_jobs.head)),
                                'true', 'false')))
         WHEN 'comment' THEN json_object('number', pull_request, 'name', text)
         WHEN 'statuses' THEN json_object('commit', head)
       END,
       CASE WHEN kind = 'verify' THEN 'verify'
            WHEN kind IN ('command', 'rerun', 'comment', 'statuses') THEN 'api' ELSE 'git' END,
       summary, nullif(pull_request, 0), branch, requested_by, state, next_state, interrupt, run_id,
       error, failures, not_before, created_at, updated_at
FROM old_jobs;

-- An id that the API has given out is never used again.
DELETE FROM sqlite_sequence WHERE name = 'jobs';
UPDATE sqlite_sequence SET name = 'jobs' WHERE name = 'old_jobs';
DROP TABLE old_jobs;
DROP TABLE followed_pull_requests;
CREATE INDEX jobs_by_state ON jobs (state, not_before);
CREATE INDEX jobs_by_pull_request ON jobs (repo, pull_request);
CREATE INDEX jobs_by_run ON jobs (run_id);

-- The statuses that each subject gives commits. The forge is told the gravest.
ALTER TABLE commit_statuses RENAME TO old_statuses;
CREATE TABLE commit_statuses (
  repo TEXT NOT NULL,
  commit_id TEXT NOT NULL,
  context TEXT NOT NULL,
  subject TEXT NOT NULL,
  is_current INTEGER NOT NULL DEFAULT 1,  -- 0 once its pull request is closed or has another head.
  state TEXT NOT NULL CHECK (state IN ('pending', 'success', 'failure', 'error')),
  description TEXT NOT NULL,
  url TEXT NOT NULL,
  details TEXT NOT NULL,
  revision INTEGER NOT NULL DEFAULT 1,
  sent_total INTEGER NOT NULL DEFAULT 0,  -- The sum of all subjects' revisions when it was sent.
  updated_at INTEGER NOT NULL,
  PRIMARY KEY (repo, commit_id, context, subject)
) STRICT;
INSERT INTO commit_statuses
SELECT repo, commit_id, context, owner, standing,
       CASE state WHEN 0 THEN 'pending' WHEN 1 THEN 'success' WHEN 2 THEN 'failure' ELSE 'error' END,
       description, url, details, revision, sent_total, unixepoch()
FROM old_statuses;
DROP TABLE old_statuses;
CREATE INDEX statuses_by_subject ON commit_statuses (repo, subject, state);
CREATE INDEX statuses_by_time ON commit_statuses (updated_at);
