"""`backup` and `prune`."""

import pytest
from support.jobs import Project, project
from support.sandbox import REGRESSION
from support.survival import assert_sound, rows

DAY = 86400


@pytest.fixture
def repo(box):
    """Three runs of 100 days ago: a regression, a backport's, and main's newest. One is recent."""
    repo = Project(box, project("cat value; grep -q good value"), {"value": "good\n"})
    repo.verify({"value": "bad\n"}, REGRESSION)
    repo.commit("Mend", {"value": "good\n"})
    fix = repo.commit("Fix", {"fix": "1\n"})
    repo.regraft(*repo.options, "backport", fix, "--onto", "rel").json()
    repo.verify()
    rows(repo.database, f"UPDATE runs SET started_at = started_at - {100 * DAY}")
    repo.regraft(*repo.options, "verify", fix, "--base", "rel", "--branch", "other").json()
    return repo


def runs_with_logs(repo):
    return repo.query(
        "SELECT DISTINCT run_id FROM platform_runs p JOIN batches b ON platform_run_id = p.id "
        "JOIN log_chunks ON batch_id = b.id ORDER BY 1"
    )


def test_prune_keeps_what_is_recent_or_still_evidence(repo):
    prune = (*repo.options, "prune", "--logs", "30d", "--runs", "90d")
    assert repo.regraft(*prune, "--dry-run").json() == {"runs": 1, "logs": 2}
    assert runs_with_logs(repo) == [(1,), (2,), (3,), (4,)]

    assert repo.regraft(*prune).json() == {"runs": 1, "logs": 2}
    assert repo.query("SELECT id FROM runs") == [(2,), (3,), (4,)]
    assert runs_with_logs(repo) == [(4,)]
    assert repo.query("SELECT count(*) FROM attempts") == [(3,)]
    assert repo.query("SELECT * FROM signatures") == []
    assert repo.regraft(*repo.options, "show", "2").json()["conclusion"] == "passed"
    assert repo.regraft(*prune).json() == {"runs": 0, "logs": 0}
    assert_sound(repo.database)


def test_a_backup_opens_whole_and_replaces_nothing(box, repo):
    repo.regraft(*repo.options, "backup", "copy.db").json()
    shown = repo.regraft(*repo.options, "show", "1")
    assert repo.regraft("--db", "copy.db", "show", "1") == shown
    assert "exists already" in repo.regraft(*repo.options, "backup", repo.database).error()
    assert_sound(box.dir / "copy.db")


def test_a_mistake_changes_nothing(box):
    assert "no database" in box.regraft("--db", "typo.db", "backup", "copy.db").error()
    assert "--logs" in box.regraft("--db", "typo.db", "prune").error()
    assert list(box.dir.glob("*.db")) == []
