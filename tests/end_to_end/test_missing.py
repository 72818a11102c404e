"""`missing`, `mark`, `status` and `init`."""

import pytest
from support.picking import BETTER, FIX, START, backport, copied, fixing, reverting
from support.repo import Repo, numbered
from support.sandbox import CONFLICT


@pytest.fixture
def repo(box):
    return Repo(box, START)


def report(repo):
    return repo.regraft("missing", "--onto", "rel").json()["missing"]


def rows(repo):
    return [(row["commit"], row["reason"], row["of"]) for row in report(repo)]


def statuses(repo):
    changes = repo.regraft("status").json()["changes"]
    return {change["title"]: change["backports"][0]["status"] for change in changes}


def test_follow_ups_of_inherited_and_picked_commits(repo):
    inherited = repo.commit("Old (#1)", {"b.c": "1\n"})
    repo.git("branch", "-f", "rel", "main")
    picked = repo.commit("Fix (#2)", FIX)
    repo.commit("Another name", FIX, "rel")
    repo.commit("Only on trunk (#3)", {"b.c": "2\n"})
    old = repo.commit("Mend\n\nA leak. It was introduced by #1. Sorry.", {"b.c": "3\n"})
    new = repo.commit(fixing(picked), BETTER)
    repo.commit("Follow-up to #3", {"c.c": "c\n"})
    repo.commit("Like #1", {"d.c": "d\n"})
    assert rows(repo) == [(old, "follow_up", inherited), (new, "follow_up", picked)]
    assert [(row["evidence"], row["applies"]) for row in report(repo)] == [
        ("It was introduced by #1.", False),
        (f'Fixes: {picked[:12]} ("Fix")', True),
    ]
    repo.commit("The same edit", BETTER, "rel")
    assert rows(repo) == [(old, "follow_up", inherited)]


@pytest.mark.parametrize("inherited", [False, True])
def test_the_reland_of_what_the_branch_never_shipped_is_not_missing(repo, inherited):
    source = repo.commit("Feature", FIX)
    revert = repo.commit(f"Undo\n\nReverts {source}", START)
    if inherited:
        repo.git("branch", "-f", "rel", "main")
    repo.commit(f"Redo\n\nReverts {revert}", FIX)
    assert rows(repo) == []


def test_revert_chains_are_collapsed(repo):
    source = repo.commit("Fix", FIX)
    repo.git("branch", "-f", "rel", "main")
    first = repo.commit(f"Undo\n\nReverts {source}", START)
    assert rows(repo) == [(first, "revert", source)]
    second = repo.commit(f"Redo\n\nReverts {first}", FIX)
    assert rows(repo) == []
    third = repo.commit(f"Undo again\n\nReverts {second}", START)
    assert rows(repo) == [(third, "revert", source)]
    repo.commit(copied(reverting("Fix", source), first), START, "rel")
    assert rows(repo) == []
    fourth = repo.commit(f"Redo again\n\nReverts {third}", FIX)
    assert rows(repo) == [(fourth, "revert", first)]


def test_a_reland_with_changes_is_a_follow_up(repo):
    source = repo.commit("Fix (#1)", FIX)
    repo.commit(copied("Fix (#1)", source), FIX, "rel")
    repo.commit(reverting("Fix (#1)", source), START)
    reland = repo.commit("Fix (#1)", BETTER)
    assert rows(repo) == [(reland, "follow_up", source)]


def test_a_request_is_missing_until_it_lands(repo):
    source = repo.commit("Fix", FIX)
    branch = backport(repo, source)["branch"]
    assert (rows(repo), statuses(repo)) == ([(source, "requested", source)], {"Fix": "picked"})
    assert "picked, not verified" in repo.regraft_text("status").out
    repo.git("branch", "-f", "rel", branch)
    assert (statuses(repo), rows(repo)) == ({"Fix": "landed"}, [])


def test_a_follow_up_says_where_it_is_waiting(repo):
    source = repo.commit("Fix", FIX)
    repo.git("branch", "-f", "rel", "main")
    branch = backport(repo, repo.commit(fixing(source), BETTER))["branch"]
    assert [(row["reason"], row["note"]) for row in report(repo)] == [
        ("follow_up", f"waiting in {branch}")
    ]


def test_marks_settle_what_history_cannot(repo):
    source = repo.commit("Fix", FIX)
    later = repo.commit(fixing(source), BETTER)
    repo.commit("Another way", {"a.c": numbered("a", l5="other")}, "rel")
    backport(repo, source, status=CONFLICT)

    def mark(commit, how):
        repo.regraft("mark", commit, "--onto", "rel", how).expect()

    mark(source, "--wont-fix")
    assert (rows(repo), statuses(repo)) == ([], {"Fix": "wont_fix"})
    mark(source, "--clear")
    assert (rows(repo), statuses(repo)) == ([(source, "requested", source)], {"Fix": "conflict"})
    mark(source, "--present")
    assert backport(repo, source)["matched_by"] == "mark"
    assert rows(repo) == [(later, "follow_up", source)]
    mark(later, "--wont-fix")
    assert rows(repo) == []
    assert "choose one" in repo.regraft("mark", source, "--onto", "rel").error()
