"""Skipping a conflict, going on after the target has moved, and conflicts of other kinds."""

import re
from pathlib import Path

import pytest
from support.picking import FIX, START, backport, changes, missing, subjects
from support.repo import Repo, numbered
from support.sandbox import CONFLICT, FINE, REGRESSION

PROJECT = {
    ".regraft.toml": '[platform.cpu]\n[suite.s]\nkind = "command"\nreport = false\nrun = "sh t"\n',
    "t": "true\n",
}


@pytest.fixture
def repo(box):
    repo = Repo(box, START | PROJECT)
    repo.source = repo.commit("Fix", FIX)
    repo.commit("Differ", {"a.c": numbered("a", l5="ours")}, "rel")
    return repo


def resolve(repo, *args, text=None):
    tree = Path(backport(repo, *args, "--resolve", status=CONFLICT)["work_tree"])
    if text:
        (tree / "a.c").write_text(text)
        repo.box.git("-C", tree, "add", "a.c")
    return tree


def go_on(repo, *flags, status=FINE):
    return repo.regraft("backport", *flags).json(status)["backports"][0]


@pytest.mark.parametrize("batch", [(), ("--batch", "1")])
def test_what_is_skipped_stays_missing_after_the_rest_has_landed(repo, batch):
    resolve(repo, repo.source, repo.commit("Other", {"b.c": "b\n"}), *batch)
    result = go_on(repo, "--skip", "--no-verify")
    assert (subjects(repo, result), result["present"]) == (["Other"], [])
    assert [row["status"] for row in result["changes"]] == ["skipped", "picked"]
    repo.git("branch", "-f", "rel", result["commit"])
    assert missing(repo) == missing(repo) == ["Fix"]
    repo.regraft("mark", repo.source, "--onto", "rel", "--wont-fix").expect()
    assert missing(repo) == []
    repo.regraft("mark", repo.source, "--onto", "rel", "--clear").expect()
    assert missing(repo) == ["Fix"]


def test_an_empty_resolution_must_say_what_it_means(repo):
    tree = resolve(repo, repo.source, text=numbered("a", l5="ours"))
    assert re.search("--present.*--skip", repo.regraft("backport", "--continue").error())
    assert go_on(repo, "--skip", status=CONFLICT)["status"] == "conflict"
    assert (tree.exists(), missing(repo)) == (False, ["Fix"])

    resolve(repo, repo.source, text=numbered("a", l5="ours"))
    assert go_on(repo, "--continue", "--present")["matched_by"] == "mark"
    assert missing(repo) == []


def test_going_on_verifies_on_todays_tip(repo):
    resolve(repo, repo.source, text=numbered("a", l5="resolved"))
    tip = repo.commit("Forbid it", {"t": "! grep -q resolved a.c\n"}, "rel")
    assert go_on(repo, "--continue", status=REGRESSION)["base"] == tip


def test_a_resolution_that_the_tip_has_overtaken_is_not_lost(repo):
    tree = resolve(repo, repo.source, text=numbered("a", l5="resolved"))
    repo.commit("Differ again", {"a.c": numbered("a", l5="newer")}, "rel")
    assert "has moved" in go_on(repo, "--continue", status=CONFLICT)["warnings"][-1]
    assert re.search(r"newer\n=+\nresolved", (tree / "a.c").read_text())


def test_a_branch_that_cannot_be_moved_is_verified_as_it_would_be_merged(repo):
    source = repo.commit("Add", {"new": ""})
    repo.commit("By hand", {"c.c": "c\n"}, backport(repo, source)["branch"])
    repo.commit("Forbid it", {"t": "[ ! -e new ]\n"}, "rel")
    assert "rebase it" in go_on(repo, source, "--onto", "rel", status=REGRESSION)["warnings"][-1]


def test_a_change_waits_for_the_open_backport_that_it_needs(repo):
    """korthout/backport-action#700."""
    upper = repo.commit("Upper", {"a.c": numbered("a", l5="fixed"), "new": "1\n"})
    top = repo.commit("Top", {"new": "2\n"})
    assert backport(repo, top, status=CONFLICT)["waits_for"] == []
    resolve(repo, repo.source, upper, text=numbered("a", l5="resolved"))
    lower = go_on(repo, "--continue", "--no-verify")
    (awaited,) = backport(repo, top, status=CONFLICT)["waits_for"]
    assert awaited["branch"] == lower["branch"]
    repo.git("branch", "-f", "rel", lower["commit"])
    assert changes(repo, backport(repo, top)) == {"new": "2\n"}


def test_a_search_that_fails_costs_no_target_its_answer(box):
    repo = Repo(box, START)
    lost = repo.commit("First", {"a.c": numbered("a", l5="first")})
    repo.git("branch", "new", repo.commit("Second", {"a.c": numbered("a", l5="second")}))
    source = repo.commit("Fix", FIX)
    blob = repo.id(f"{lost}:a.c")
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    reply = repo.regraft("backport", source, "--no-verify", "--onto", "rel", "new")
    old, new = reply.json(CONFLICT)["backports"]
    assert (old["status"], new["status"]) == ("conflict", "picked")
    assert old["search_error"] in old["warnings"][-1]


def test_the_advice_for_a_submodule_works(box):
    """twosigma/git-meta#719"""
    repo = Repo(box, START)
    (repo.path / "lib").mkdir()
    for digit in "123":
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},lib")
        source = repo.commit(f"Move lib to {digit}", {})
        if digit == "1":
            repo.git("branch", "-f", "rel")
    said = repo.regraft_text("backport", source, "--onto", "rel", "--resolve").expect(CONFLICT).out
    assert "git update-index" in repo.regraft("backport", "--continue").error()
    (command,) = re.findall(r"git (.*)  # the change's", said)
    box.git("-C", repo.path / ".git/regraft/resolve/rel", *command.split())
    assert repo.id(go_on(repo, "--continue", "--no-verify")["commit"] + ":lib") == "3" * 40
