-- The commit of refs/regraft/shared that the marks were last merged with. A mark that differs from
-- that commit's was made, changed or cleared here since.
CREATE TABLE shared_states (
  repository_id INTEGER PRIMARY KEY REFERENCES repositories (id) ON DELETE CASCADE,
  commit_id TEXT NOT NULL
) STRICT;
