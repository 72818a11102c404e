PRAGMA application_id = 1380402772;
PRAGMA user_version = 5;
CREATE TABLE api_tokens ( name TEXT PRIMARY KEY, digest TEXT NOT NULL UNIQUE, scopes TEXT NOT NULL, repo TEXT NOT NULL, created_at INTEGER NOT NULL, expires_at INTEGER ) STRICT;
CREATE TABLE attempts ( platform_run_id INTEGER NOT NULL REFERENCES platform_runs ON DELETE CASCADE, test_id INTEGER NOT NULL, side INTEGER NOT NULL, sequence INTEGER NOT NULL, outcome INTEGER NOT NULL, duration_ms INTEGER NOT NULL, batch_id INTEGER NOT NULL, PRIMARY KEY (platform_run_id, test_id, side, sequence) ) STRICT, WITHOUT ROWID;
CREATE TABLE backport_commits ( backport_id INTEGER NOT NULL REFERENCES backports (id) ON DELETE CASCADE, role INTEGER NOT NULL, position INTEGER NOT NULL, commit_id TEXT NOT NULL, subject TEXT NOT NULL, PRIMARY KEY (backport_id, role, position) ) STRICT, WITHOUT ROWID;
CREATE TABLE backport_conflicts ( backport_id INTEGER NOT NULL REFERENCES backports (id) ON DELETE CASCADE, path TEXT NOT NULL, kind TEXT NOT NULL, PRIMARY KEY (backport_id, path) ) STRICT, WITHOUT ROWID;
CREATE TABLE backports ( id INTEGER PRIMARY KEY, change_id INTEGER NOT NULL REFERENCES changes (id) ON DELETE CASCADE, onto TEXT NOT NULL, status INTEGER NOT NULL, base_commit TEXT NOT NULL, branch TEXT, head_commit TEXT, run_id INTEGER REFERENCES runs (id) ON DELETE SET NULL, pull_request_url TEXT, requested_by TEXT NOT NULL, created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL, UNIQUE (change_id, onto) ) STRICT;
CREATE TABLE batches ( id INTEGER PRIMARY KEY, platform_run_id INTEGER NOT NULL REFERENCES platform_runs ON DELETE CASCADE, kind INTEGER NOT NULL, side INTEGER NOT NULL, commit_id TEXT NOT NULL, overlaid INTEGER NOT NULL, suite TEXT NOT NULL, device_id INTEGER REFERENCES devices, started_at INTEGER NOT NULL, duration_ms INTEGER, ending TEXT NOT NULL DEFAULT '' ) STRICT;
CREATE TABLE changes ( id INTEGER PRIMARY KEY, repository_id INTEGER NOT NULL REFERENCES repositories (id) ON DELETE CASCADE, key TEXT NOT NULL, title TEXT NOT NULL, pull_request INTEGER, created_at INTEGER NOT NULL, UNIQUE (repository_id, key) ) STRICT;
CREATE TABLE comment_sections ( repo TEXT NOT NULL, number INTEGER NOT NULL, comment TEXT NOT NULL, section TEXT NOT NULL, markdown TEXT NOT NULL, PRIMARY KEY (repo, number, comment, section) ) STRICT;
CREATE TABLE commit_statuses ( repo TEXT NOT NULL, commit_id TEXT NOT NULL, context TEXT NOT NULL, owner TEXT NOT NULL, standing INTEGER NOT NULL DEFAULT 1, state INTEGER NOT NULL, description TEXT NOT NULL, url TEXT NOT NULL, details TEXT NOT NULL, revision INTEGER NOT NULL DEFAULT 1, sent_total INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (repo, commit_id, context, owner) ) STRICT;
CREATE TABLE devices ( id INTEGER PRIMARY KEY, runner TEXT NOT NULL, vendor TEXT NOT NULL, model TEXT NOT NULL, architecture TEXT NOT NULL, warp_size INTEGER NOT NULL, driver TEXT NOT NULL, toolkit TEXT NOT NULL, UNIQUE (runner, vendor, model, architecture, warp_size, driver, toolkit) ) STRICT;
CREATE VIRTUAL TABLE failure_search USING fts5 (message, signature_id UNINDEXED);
CREATE TABLE failures ( id INTEGER PRIMARY KEY, platform_run_id INTEGER NOT NULL REFERENCES platform_runs ON DELETE CASCADE, test_id INTEGER NOT NULL REFERENCES tests ON DELETE CASCADE, side INTEGER NOT NULL, sequence INTEGER NOT NULL, outcome INTEGER NOT NULL, batch_id INTEGER NOT NULL, signature_id INTEGER NOT NULL REFERENCES signatures, message TEXT NOT NULL, UNIQUE (platform_run_id, test_id, side, sequence) ) STRICT;
CREATE TABLE followed_branches ( repo TEXT NOT NULL, branch TEXT NOT NULL, tip TEXT NOT NULL, PRIMARY KEY (repo, branch) ) STRICT;
CREATE TABLE followed_pull_requests ( repo TEXT NOT NULL, number INTEGER NOT NULL, base_branch TEXT NOT NULL, approved TEXT NOT NULL DEFAULT '', PRIMARY KEY (repo, number) ) STRICT;
CREATE TABLE followed_repos ( repo TEXT PRIMARY KEY, since INTEGER NOT NULL, caught_up_at INTEGER ) STRICT;
CREATE TABLE jobs ( id INTEGER PRIMARY KEY AUTOINCREMENT, repo TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, state TEXT NOT NULL CHECK (state IN ('waiting', 'queued', 'running', 'done', 'failed', 'cancelled')), next_state TEXT CHECK (next_state IN ('queued', 'cancelled')), interrupt INTEGER NOT NULL DEFAULT 0, summary TEXT NOT NULL, requested_by TEXT NOT NULL, pull_request INTEGER NOT NULL, label TEXT NOT NULL, branch TEXT NOT NULL, head TEXT NOT NULL, base TEXT NOT NULL, text TEXT NOT NULL, trusted INTEGER NOT NULL, run_id INTEGER REFERENCES runs (id) ON DELETE SET NULL, error TEXT NOT NULL DEFAULT '', failures INTEGER NOT NULL DEFAULT 0, not_before INTEGER NOT NULL, created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL, UNIQUE (repo, kind, key) ) STRICT;
CREATE TABLE log_chunks ( batch_id INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE, position INTEGER NOT NULL, size INTEGER NOT NULL, data BLOB NOT NULL, PRIMARY KEY (batch_id, position) ) STRICT;
CREATE TABLE marks ( repository_id INTEGER NOT NULL REFERENCES repositories (id) ON DELETE CASCADE, onto TEXT NOT NULL, commit_id TEXT NOT NULL, mark INTEGER NOT NULL, note TEXT NOT NULL, marked_by TEXT NOT NULL, created_at INTEGER NOT NULL, PRIMARY KEY (repository_id, onto, commit_id) ) STRICT, WITHOUT ROWID;
CREATE TABLE missing_commits ( repository_id INTEGER NOT NULL REFERENCES repositories (id) ON DELETE CASCADE, onto TEXT NOT NULL, commit_id TEXT NOT NULL, subject TEXT NOT NULL, reason INTEGER NOT NULL, of_commit TEXT NOT NULL, evidence TEXT NOT NULL, applies INTEGER NOT NULL, checked_at INTEGER NOT NULL, PRIMARY KEY (repository_id, onto, commit_id) ) STRICT, WITHOUT ROWID;
CREATE TABLE omissions ( id INTEGER PRIMARY KEY, run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, platform TEXT NOT NULL, suite TEXT NOT NULL, reason TEXT NOT NULL, blocks INTEGER NOT NULL ) STRICT;
CREATE TABLE platform_runs ( id INTEGER PRIMARY KEY, run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, platform TEXT NOT NULL, emulated INTEGER NOT NULL, coverage INTEGER NOT NULL DEFAULT 3, conclusion INTEGER NOT NULL DEFAULT 2, device_id INTEGER REFERENCES devices, passed INTEGER NOT NULL DEFAULT 0, fixed INTEGER NOT NULL DEFAULT 0, skipped INTEGER NOT NULL DEFAULT 0, flaky INTEGER NOT NULL DEFAULT 0, preexisting INTEGER NOT NULL DEFAULT 0, regression INTEGER NOT NULL DEFAULT 0, infrastructure INTEGER NOT NULL DEFAULT 0, inconclusive INTEGER NOT NULL DEFAULT 0, UNIQUE (run_id, platform) ) STRICT;
CREATE TABLE publications ( backport_id INTEGER PRIMARY KEY REFERENCES backports (id) ON DELETE CASCADE, repo TEXT NOT NULL, pull_request INTEGER NOT NULL ) STRICT;
CREATE TABLE pushed_commits ( repo TEXT NOT NULL, branch TEXT NOT NULL, commit_id TEXT NOT NULL, PRIMARY KEY (repo, branch, commit_id) ) STRICT, WITHOUT ROWID;
CREATE TABLE quarantines ( id INTEGER PRIMARY KEY, test_id INTEGER NOT NULL REFERENCES tests ON DELETE CASCADE, platform TEXT NOT NULL, author TEXT NOT NULL, reason TEXT NOT NULL, created_at INTEGER NOT NULL, expires_at INTEGER NOT NULL ) STRICT;
CREATE TABLE regression_paths ( path TEXT NOT NULL, run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, PRIMARY KEY (path, run_id) ) STRICT, WITHOUT ROWID;
CREATE TABLE repositories ( id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE ) STRICT;
CREATE TABLE runners ( name TEXT PRIMARY KEY, launcher TEXT NOT NULL, labels TEXT NOT NULL, slots INTEGER NOT NULL, host TEXT NOT NULL DEFAULT '', devices TEXT NOT NULL DEFAULT '', seen_at INTEGER, faults INTEGER NOT NULL DEFAULT 0, fault_at INTEGER, problem TEXT NOT NULL DEFAULT '' ) STRICT;
CREATE TABLE runs ( id INTEGER PRIMARY KEY AUTOINCREMENT, repository_id INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE, kind INTEGER NOT NULL, head TEXT NOT NULL, base TEXT NOT NULL, branch TEXT NOT NULL, title TEXT NOT NULL, url TEXT NOT NULL, config_digest TEXT NOT NULL, upload_key TEXT, trusted INTEGER NOT NULL, narrowed INTEGER NOT NULL, started_at INTEGER NOT NULL, alive_until INTEGER NOT NULL, finished_at INTEGER, interruption TEXT NOT NULL DEFAULT '', conclusion INTEGER NOT NULL DEFAULT 2 ) STRICT;
CREATE TABLE signatures ( id INTEGER PRIMARY KEY, repository_id INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE, text TEXT NOT NULL, UNIQUE (repository_id, text) ) STRICT;
CREATE TABLE slurm_jobs ( name TEXT PRIMARY KEY, options TEXT NOT NULL, lock_file TEXT NOT NULL ) STRICT;
CREATE TABLE tests ( id INTEGER PRIMARY KEY, repository_id INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE, suite TEXT NOT NULL, name TEXT NOT NULL, UNIQUE (repository_id, name, suite) ) STRICT;
CREATE TABLE verdicts ( platform_run_id INTEGER NOT NULL REFERENCES platform_runs ON DELETE CASCADE, test_id INTEGER NOT NULL REFERENCES tests ON DELETE CASCADE, verdict INTEGER NOT NULL, reason TEXT NOT NULL, head_runs INTEGER NOT NULL, head_failures INTEGER NOT NULL, base_runs INTEGER NOT NULL, base_failures INTEGER NOT NULL, history_runs INTEGER NOT NULL, history_failures INTEGER NOT NULL, odds REAL, batch_only INTEGER NOT NULL, failure_id INTEGER, reproduce TEXT NOT NULL, quarantine TEXT NOT NULL, excused INTEGER NOT NULL, waiver_id INTEGER REFERENCES waivers, PRIMARY KEY (platform_run_id, test_id) ) STRICT;
CREATE TABLE waivers ( id INTEGER PRIMARY KEY, test_id INTEGER NOT NULL REFERENCES tests ON DELETE CASCADE, head TEXT NOT NULL, platform TEXT NOT NULL, signature TEXT NOT NULL, author TEXT NOT NULL, reason TEXT NOT NULL, created_at INTEGER NOT NULL ) STRICT;
CREATE INDEX backport_commits_by_commit ON backport_commits (commit_id);
CREATE INDEX backports_by_run ON backports (run_id);
CREATE INDEX backports_by_time ON backports (updated_at);
CREATE INDEX batches_by_platform_run ON batches (platform_run_id);
CREATE INDEX failures_by_signature ON failures (signature_id, platform_run_id);
CREATE INDEX failures_by_signature_and_test ON failures (signature_id, test_id);
CREATE INDEX failures_by_test ON failures (test_id, platform_run_id);
CREATE TRIGGER index_failures AFTER UPDATE OF finished_at ON runs WHEN old.finished_at IS NULL AND new.finished_at IS NOT NULL BEGIN INSERT INTO failure_search (rowid, message, signature_id) SELECT min(f.id), substr(f.message, 1, 4000), f.signature_id FROM platform_runs p CROSS JOIN failures f ON f.platform_run_id = p.id WHERE p.run_id = new.id GROUP BY 3, 2 ORDER BY 1; END;
CREATE INDEX jobs_by_pull_request ON jobs (repo, pull_request);
CREATE INDEX jobs_by_run ON jobs (run_id);
CREATE INDEX jobs_by_state ON jobs (state, not_before);
CREATE INDEX omissions_by_run ON omissions (run_id);
CREATE INDEX publications_by_pull_request ON publications (repo, pull_request);
CREATE INDEX quarantines_by_test ON quarantines (test_id);
CREATE INDEX regression_paths_by_run ON regression_paths (run_id);
CREATE INDEX runs_by_branch ON runs (repository_id, branch);
CREATE INDEX runs_by_head ON runs (repository_id, head);
CREATE UNIQUE INDEX runs_by_upload_key ON runs (repository_id, upload_key) WHERE upload_key IS NOT NULL;
CREATE INDEX statuses_by_owner ON commit_statuses (repo, owner, state);
CREATE INDEX unfinished_runs ON runs (repository_id, alive_until) WHERE finished_at IS NULL;
CREATE TRIGGER unindex_failure AFTER DELETE ON failures BEGIN DELETE FROM failure_search WHERE rowid = old.id; END;
CREATE INDEX unsteady_verdicts ON verdicts (platform_run_id, verdict, test_id, head_runs, head_failures, base_runs, base_failures) WHERE verdict IN (3, 7);
CREATE INDEX verdicts_by_test ON verdicts (test_id, platform_run_id, verdict);
CREATE INDEX waivers_by_test ON waivers (test_id, head);
INSERT INTO api_tokens VALUES ('nightly', 'e23c1bcec3d4d0db7e97277232df1b5cfff3b8501840312042d87cb5ab518330', 'upload', '', 1798186297, NULL);
INSERT INTO attempts VALUES (1, 1, 0, 0, 0, 6, 2), (2, 1, 0, 0, 1, 16, 4), (2, 1, 0, 1, 1, 16, 7), (2, 1, 0, 2, 1, 56, 9), (2, 1, 0, 3, 1, 18, 11), (2, 1, 0, 4, 1, 20, 13), (2, 1, 0, 5, 1, 19, 15), (2, 1, 1, 0, 0, 27, 6), (2, 1, 1, 1, 0, 39, 8), (2, 1, 1, 2, 0, 23, 10), (2, 1, 1, 3, 0, 23, 12), (2, 1, 1, 4, 0, 14, 14), (2, 1, 1, 5, 0, 13, 16), (3, 2, 0, 0, 0, 0, 17), (3, 3, 0, 0, 0, 0, 17), (3, 4, 0, 0, 1, 0, 17);
INSERT INTO backport_commits VALUES (1, 0, 0, '369815180b79676ff7f81ce5d2f86c324b6a4317', 'Mend (#1)'), (2, 0, 0, 'e78fda718e2e4ab3d151f63691376cf90c447c73', 'Break (#3)'), (3, 0, 0, 'f01c38a3fc1d213f0bc7f8bd8f1b4f19e6e35b6c', 'Count further'), (3, 1, 0, 'ea6a8ef436f4d4e1abc14e103c9225052d6760dc', 'Count on');
INSERT INTO backport_conflicts VALUES (3, 'value.txt', 'content');
INSERT INTO backports VALUES (1, 1, 'rel', 0, 'ea1fc1e3ea25108c608d8a6a37febe8ad37c07cb', 'backport/rel/pr-1', '058a19b54fec22ade9dbb1eca30c8c6839511844', 1, 'http://127.0.0.1:33999/example/project/pull/2', 'maintainer', 1798186292, 1798186293), (2, 2, 'rel', 0, 'ea1fc1e3ea25108c608d8a6a37febe8ad37c07cb', 'backport/rel/pr-3', '764ab307e8c3cf3bdf784c63944204732ba25bea', 2, 'http://127.0.0.1:33999/example/project/pull/4', 'maintainer', 1798186294, 1798186296), (3, 3, 'rel', 2, 'ea1fc1e3ea25108c608d8a6a37febe8ad37c07cb', NULL, NULL, NULL, NULL, 'Test Maintainer <test@example.com>', 1798186298, 1798186298);
INSERT INTO batches VALUES (1, 1, 0, 0, '058a19b54fec22ade9dbb1eca30c8c6839511844', 0, '', 1, 1798186293, 26, 'built'), (2, 1, 1, 0, '058a19b54fec22ade9dbb1eca30c8c6839511844', 0, 'check', 1, 1798186293, 6, 'exit status 0'), (3, 2, 0, 0, '764ab307e8c3cf3bdf784c63944204732ba25bea', 0, '', 1, 1798186296, 33, 'built'), (4, 2, 1, 0, '764ab307e8c3cf3bdf784c63944204732ba25bea', 0, 'check', 1, 1798186296, 16, 'exit status 1'), (5, 2, 0, 1, 'ea1fc1e3ea25108c608d8a6a37febe8ad37c07cb', 0, '', 1, 1798186296, 26, 'built'), (6, 2, 1, 1, 'ea1fc1e3ea25108c608d8a6a37febe8ad37c07cb', 0, 'check', 1, 1798186296, 27, 'exit status 0'), (7, 2, 1, 0, '764ab307e8c3cf3bdf784c63944204732ba25bea', 0, 'check', 1, 1798186296, 16, 'exit status 1'), (8, 2, 1, 1, 'ea1fc1e3ea25108c608d8a6a37febe8ad37c07cb', 0, 'check', 1, 1798186296, 39, 'exit status 0'), (9, 2, 1, 0, '764ab307e8c3cf3bdf784c63944204732ba25bea', 0, 'check', 1, 1798186296, 56, 'exit status 1'), (10, 2, 1, 1, 'ea1fc1e3ea25108c608d8a6a37febe8ad37c07cb', 0, 'check', 1, 1798186296, 23, 'exit status 0'), (11, 2, 1, 0, '764ab307e8c3cf3bdf784c63944204732ba25bea', 0, 'check', 1, 1798186296, 18, 'exit status 1'), (12, 2, 1, 1, 'ea1fc1e3ea25108c608d8a6a37febe8ad37c07cb', 0, 'check', 1, 1798186296, 23, 'exit status 0'), (13, 2, 1, 0, '764ab307e8c3cf3bdf784c63944204732ba25bea', 0, 'check', 1, 1798186296, 20, 'exit status 1'), (14, 2, 1, 1, 'ea1fc1e3ea25108c608d8a6a37febe8ad37c07cb', 0, 'check', 1, 1798186297, 14, 'exit status 0'), (15, 2, 1, 0, '764ab307e8c3cf3bdf784c63944204732ba25bea', 0, 'check', 1, 1798186297, 19, 'exit status 1'), (16, 2, 1, 1, 'ea1fc1e3ea25108c608d8a6a37febe8ad37c07cb', 0, 'check', 1, 1798186297, 13, 'exit status 0'), (17, 3, 3, 0, 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa', 0, 'imported', NULL, 1798186297, 0, 'imported');
INSERT INTO changes VALUES (1, 1, 'pr-1', 'Mend', 1, 1798186292), (2, 1, 'pr-3', 'Break', 3, 1798186294), (3, 2, 'f01c38a3fc', 'Count further', NULL, 1798186298);
INSERT INTO comment_sections VALUES ('example/project', 1, '', '2 backport rel #1', '**Backported to `rel` in #2.**

- 369815180b79676ff7f81ce5d2f86c324b6a4317 `Mend (#1)`
'), ('example/project', 2, '', '1 verdict', '✅ **Passed**: 1 passed

[Run 1](<https://ci.example.com/runs/1>): `058a19b54f` against `ea1fc1e3ea`

| Platform | Result | Tests | Ran on |
|---|---|---|---|
| `cpu` | passed | 1 passed | `here` |

'), ('example/project', 3, '', '2 backport rel #3', '**Backported to `rel` in #4.**

- e78fda718e2e4ab3d151f63691376cf90c447c73 `Break (#3)`
'), ('example/project', 4, '', '1 verdict', '❌ **Regression**: 1 regression

[Run 2](<https://ci.example.com/runs/2>): `764ab307e8` against `ea1fc1e3ea`

| Platform | Result | Tests | Ran on |
|---|---|---|---|
| `cpu` | regression | 1 regression | `here` |

**regression** `check` on `cpu`, in `check`

Head is worse than base: it failed 6 of 6 runs on head and 0 of 6 on base.

```text
ended with exit status 1
bad.txt:BROKEN
```

To reproduce it:

```text
sh check.sh
```

');
INSERT INTO commit_statuses VALUES ('example/project', '058a19b54fec22ade9dbb1eca30c8c6839511844', 'regraft', 'pull request #2', 1, 1, 'passed against ea1fc1e3ea: 1 passed', 'https://ci.example.com/runs/1', '✅ **Passed**: 1 passed

[Run 1](<https://ci.example.com/runs/1>): `058a19b54f` against `ea1fc1e3ea`

| Platform | Result | Tests | Ran on |
|---|---|---|---|
| `cpu` | passed | 1 passed | `here` |
', 3, 3), ('example/project', '058a19b54fec22ade9dbb1eca30c8c6839511844', 'regraft/cpu', 'pull request #2', 1, 1, '1 passed', 'https://ci.example.com/runs/1', '', 2, 2), ('example/project', '764ab307e8c3cf3bdf784c63944204732ba25bea', 'regraft', 'pull request #4', 1, 2, 'regression against ea1fc1e3ea: 1 regression', 'https://ci.example.com/runs/2', '❌ **Regression**: 1 regression

[Run 2](<https://ci.example.com/runs/2>): `764ab307e8` against `ea1fc1e3ea`

| Platform | Result | Tests | Ran on |
|---|---|---|---|
| `cpu` | regression | 1 regression | `here` |

**regression** `check` on `cpu`, in `check`

Head is worse than base: it failed 6 of 6 runs on head and 0 of 6 on base.

```text
ended with exit status 1
bad.txt:BROKEN
```

To reproduce it:

```text
sh check.sh
```
', 3, 3), ('example/project', '764ab307e8c3cf3bdf784c63944204732ba25bea', 'regraft/cpu', 'pull request #4', 1, 2, '1 regression', 'https://ci.example.com/runs/2', '', 2, 2);
INSERT INTO devices VALUES (1, 'here', '', '', '', 0, '', '');
INSERT INTO failure_search (rowid, "message", "signature_id") VALUES (1, 'ended with exit status 1
bad.txt:BROKEN', 1), (7, 'wrong sum', 2);
INSERT INTO failures VALUES (1, 2, 1, 0, 0, 1, 4, 1, 'ended with exit status 1
bad.txt:BROKEN'), (2, 2, 1, 0, 1, 1, 7, 1, 'ended with exit status 1
bad.txt:BROKEN'), (3, 2, 1, 0, 2, 1, 9, 1, 'ended with exit status 1
bad.txt:BROKEN'), (4, 2, 1, 0, 3, 1, 11, 1, 'ended with exit status 1
bad.txt:BROKEN'), (5, 2, 1, 0, 4, 1, 13, 1, 'ended with exit status 1
bad.txt:BROKEN'), (6, 2, 1, 0, 5, 1, 15, 1, 'ended with exit status 1
bad.txt:BROKEN'), (7, 3, 4, 0, 0, 1, 17, 2, 'wrong sum');
INSERT INTO followed_branches VALUES ('example/project', 'main', 'e78fda718e2e4ab3d151f63691376cf90c447c73');
INSERT INTO followed_pull_requests VALUES ('example/project', 2, 'rel', ''), ('example/project', 4, 'rel', '');
INSERT INTO followed_repos VALUES ('example/project', 1798186290, 1798186290);
INSERT INTO jobs VALUES (1, 'example/project', 'catch_up', '', 'done', NULL, 0, 'Ask the forge what was missed', '', 0, '', '', '', '', '', 1, NULL, '', 0, 1798186290, 1798186290, 1798186290), (2, 'example/project', 'branch', 'topic-1000', 'done', NULL, 0, 'Look at topic-1000', '', 0, '', 'topic-1000', '', '', '', 1, NULL, '', 0, 1798186290, 1798186290, 1798186290), (3, 'example/project', 'pull_request', '1', 'done', NULL, 0, 'Look at #1', '', 1, '', '', '', '', '', 1, NULL, '', 0, 1798186291, 1798186290, 1798186291), (5, 'example/project', 'backport', 'rel #1', 'done', NULL, 0, 'Backport #1 to rel', 'maintainer', 1, 'backport rel', 'rel', '', '', '#1', 1, NULL, '', 0, 1798186292, 1798186290, 1798186292), (6, 'example/project', 'branch', 'main', 'done', NULL, 0, 'Look at main', '', 0, '', 'main', '', '', '', 1, NULL, '', 0, 1798186295, 1798186291, 1798186295), (7, 'example/project', 'comment', '1 ', 'done', NULL, 0, 'Comment on #1', '', 1, '', '', '', '', '', 1, NULL, '', 0, 1798186292, 1798186291, 1798186292), (10, 'example/project', 'branch', 'backport/rel/pr-1', 'done', NULL, 0, 'Look at backport/rel/pr-1', '', 0, '', 'backport/rel/pr-1', '', '', '', 1, NULL, '', 0, 1798186292, 1798186292, 1798186292), (11, 'example/project', 'pull_request', '2', 'done', NULL, 0, 'Look at #2', '', 2, '', '', '', '', '', 1, NULL, '', 0, 1798186293, 1798186292, 1798186293), (15, 'example/project', 'statuses', '058a19b54fec22ade9dbb1eca30c8c6839511844', 'done', NULL, 0, 'Set the statuses of 058a19b54f', '', 0, '', '', '058a19b54fec22ade9dbb1eca30c8c6839511844', '', '', 1, NULL, '', 0, 1798186293, 1798186293, 1798186293), (16, 'example/project', 'comment', '2 ', 'done', NULL, 0, 'Comment on #2', '', 2, '', '', '', '', '', 1, NULL, '', 0, 1798186293, 1798186293, 1798186293), (17, 'example/project', 'verify', 'pull request #2', 'done', NULL, 0, 'Verify #2', 'release-bot', 2, '', 'rel', '058a19b54fec22ade9dbb1eca30c8c6839511844', 'ea1fc1e3ea25108c608d8a6a37febe8ad37c07cb', 'http://127.0.0.1:33999/example/project/pull/2', 1, 1, '', 0, 1798186293, 1798186293, 1798186293), (23, 'example/project', 'branch', 'topic-1003', 'done', NULL, 0, 'Look at topic-1003', '', 0, '', 'topic-1003', '', '', '', 1, NULL, '', 0, 1798186293, 1798186293, 1798186293), (24, 'example/project', 'pull_request', '3', 'done', NULL, 0, 'Look at #3', '', 3, '', '', '', '', '', 1, NULL, '', 0, 1798186295, 1798186293, 1798186295), (26, 'example/project', 'backport', 'rel #3', 'done', NULL, 0, 'Backport #3 to rel', 'maintainer', 3, 'backport rel', 'rel', '', '', '#3', 1, NULL, '', 0, 1798186295, 1798186294, 1798186295), (29, 'example/project', 'branch', 'backport/rel/pr-3', 'done', NULL, 0, 'Look at backport/rel/pr-3', '', 0, '', 'backport/rel/pr-3', '', '', '', 1, NULL, '', 0, 1798186295, 1798186295, 1798186295), (30, 'example/project', 'pull_request', '4', 'done', NULL, 0, 'Look at #4', '', 4, '', '', '', '', '', 1, NULL, '', 0, 1798186296, 1798186295, 1798186296), (33, 'example/project', 'comment', '3 ', 'done', NULL, 0, 'Comment on #3', '', 3, '', '', '', '', '', 1, NULL, '', 0, 1798186296, 1798186295, 1798186296), (34, 'example/project', 'statuses', '764ab307e8c3cf3bdf784c63944204732ba25bea', 'done', NULL, 0, 'Set the statuses of 764ab307e8', '', 0, '', '', '764ab307e8c3cf3bdf784c63944204732ba25bea', '', '', 1, NULL, '', 0, 1798186297, 1798186296, 1798186297), (35, 'example/project', 'comment', '4 ', 'done', NULL, 0, 'Comment on #4', '', 4, '', '', '', '', '', 1, NULL, '', 0, 1798186297, 1798186296, 1798186297), (36, 'example/project', 'verify', 'pull request #4', 'done', NULL, 0, 'Verify #4', 'release-bot', 4, '', 'rel', '764ab307e8c3cf3bdf784c63944204732ba25bea', 'ea1fc1e3ea25108c608d8a6a37febe8ad37c07cb', 'http://127.0.0.1:33999/example/project/pull/4', 1, 2, '', 0, 1798186297, 1798186296, 1798186297);
INSERT INTO log_chunks VALUES (4, 0, 15, X'28B52FFD200F7900006261642E7478743A42524F4B454E0A'), (7, 0, 15, X'28B52FFD200F7900006261642E7478743A42524F4B454E0A'), (9, 0, 15, X'28B52FFD200F7900006261642E7478743A42524F4B454E0A'), (11, 0, 15, X'28B52FFD200F7900006261642E7478743A42524F4B454E0A'), (13, 0, 15, X'28B52FFD200F7900006261642E7478743A42524F4B454E0A'), (15, 0, 15, X'28B52FFD200F7900006261642E7478743A42524F4B454E0A');
INSERT INTO marks VALUES (2, 'rel', 'ea6a8ef436f4d4e1abc14e103c9225052d6760dc', 1, 'Risky', 'Test Maintainer <test@example.com>', 1798186298);
INSERT INTO missing_commits VALUES (2, 'rel', 'f01c38a3fc1d213f0bc7f8bd8f1b4f19e6e35b6c', 'Count further', 2, 'f01c38a3fc1d213f0bc7f8bd8f1b4f19e6e35b6c', 'Asked for by Test Maintainer <test@example.com>; it conflicted.', 0, 1798186298);
INSERT INTO platform_runs VALUES (1, 1, 'cpu', 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0), (2, 2, 'cpu', 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0), (3, 3, 'cuda', 0, 0, 2, NULL, 2, 0, 0, 0, 0, 0, 0, 1);
INSERT INTO publications VALUES (1, 'example/project', 2), (2, 'example/project', 4);
INSERT INTO pushed_commits VALUES ('example/project', 'backport/rel/pr-1', '058a19b54fec22ade9dbb1eca30c8c6839511844'), ('example/project', 'backport/rel/pr-3', '764ab307e8c3cf3bdf784c63944204732ba25bea');
INSERT INTO quarantines VALUES (1, 4, '', 'maintainer', 'Tolerated: it''s «known»', 1798186297, 2113546297);
INSERT INTO regression_paths VALUES ('bad.txt', 2);
INSERT INTO repositories VALUES (1, 'example/project'), (2, 'repo');
INSERT INTO runners VALUES ('here', 'local', 'nvcc hipcc', 2, 'vm', '', 1798186296, 0, NULL, '');
INSERT INTO runs VALUES (1, 1, 0, '058a19b54fec22ade9dbb1eca30c8c6839511844', 'ea1fc1e3ea25108c608d8a6a37febe8ad37c07cb', '', 'Mend (#1)', 'http://127.0.0.1:33999/example/project/pull/2', '96df3dff4f456e6730412f314eb8806d0122d28f0fdfa4e30e845ec14770d019', NULL, 1, 0, 1798186293, 1798186383, 1798186293, '', 0), (2, 1, 0, '764ab307e8c3cf3bdf784c63944204732ba25bea', 'ea1fc1e3ea25108c608d8a6a37febe8ad37c07cb', '', 'Break (#3)', 'http://127.0.0.1:33999/example/project/pull/4', '96df3dff4f456e6730412f314eb8806d0122d28f0fdfa4e30e845ec14770d019', NULL, 1, 0, 1798186296, 1798186387, 1798186297, '', 0), (3, 1, 1, 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa', '', 'rel', '', '', '', 'k', 1, 0, 1798186297, 1798186387, 1798186297, '', 2);
INSERT INTO signatures VALUES (1, 1, 'ended with exit status 1 bad.txt:BROKEN'), (2, 1, 'wrong sum');
INSERT INTO tests VALUES (1, 1, 'check', 'check'), (2, 1, 'imported', 'T.passes0'), (3, 1, 'imported', 'T.passes1'), (4, 1, 'imported', 'T.fails0');
INSERT INTO verdicts VALUES (2, 1, 5, 'Head is worse than base: it failed 6 of 6 runs on head and 0 of 6 on base.', 6, 6, 6, 0, 0, 0, 1.87729499008549282736e+03, 0, 6, 'sh check.sh', '', 1, 1), (3, 4, 7, 'Only a rerun can show whose fault it is: it failed 1 of 1 runs on head.', 1, 1, 0, 0, 0, 0, NULL, 0, 7, '', '', 0, NULL);
INSERT INTO waivers VALUES (1, 1, '764ab307e8c3cf3bdf784c63944204732ba25bea', 'cpu', 'ended with exit status 1 bad.txt:BROKEN', 'maintainer', 'Tolerated: it''s «known»', 1798186297);
