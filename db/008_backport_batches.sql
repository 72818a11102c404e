-- A row for each commit of a backport, and what a named batch remembers between two requests.
-- `backports.status` gains 7, retired. A batch's key in `changes` is 'batch/NAME'.

CREATE TABLE backport_items (
  backport_id INTEGER NOT NULL REFERENCES backports (id) ON DELETE CASCADE,
  position INTEGER NOT NULL,
  commit_id TEXT NOT NULL,
  subject TEXT NOT NULL,
  change TEXT NOT NULL,  -- Commits with the same one are taken, or set aside, together.
  status TEXT NOT NULL,  -- By name: model/backport.hpp explains this and the rest.
  reason TEXT NOT NULL,
  picked_as TEXT NOT NULL,
  force INTEGER NOT NULL,
  with_resolutions INTEGER NOT NULL,
  adapt INTEGER NOT NULL,
  blame TEXT NOT NULL,
  is_culprit INTEGER NOT NULL,
  PRIMARY KEY (backport_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE backport_batches (
  backport_id INTEGER PRIMARY KEY REFERENCES backports (id) ON DELETE CASCADE,
  trunk TEXT NOT NULL,  -- One a line, the latest last. Empty: the default.
  sign_off INTEGER NOT NULL
) STRICT;

-- What a batch's tracker issue is to say.
CREATE TABLE trackers (
  backport_id INTEGER PRIMARY KEY REFERENCES backports (id) ON DELETE CASCADE,
  repo TEXT NOT NULL,
  issue INTEGER,  -- NULL until it is known to exist.
  title TEXT NOT NULL,
  body TEXT NOT NULL,
  is_open INTEGER NOT NULL,
  created_at INTEGER NOT NULL
) STRICT;
