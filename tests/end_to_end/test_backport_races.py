"""A backport's record gets the run of its own commit, whenever the service's watch moves it."""

import itertools
import json
import shlex

import pytest
from support.dashboard import Dashboard
from support.repo import Repo
from support.sandbox import REGRAFT, REGRESSION, need_program, wait_until
from support.service import PROJECT
from support.survival import rows

DATABASE = ".git/regraft/regraft.db"


@pytest.fixture
def repo(box):
    return Repo(box, PROJECT)


def interrupted(repo, words, step, action=":", once="true"):
    """Runs a command. Before its `step`th call of git since `once` held, runs `action` and then
    `status`, which looks as the watch does, and returns its changes. None after fewer calls."""
    box = repo.box
    calls, status = box.write("calls", ""), box.write("status", "")
    script = f"""#!/bin/sh
        PATH={shlex.quote(box.env["PATH"])}
        if (cd '{repo.path}' && {once}) && echo >>'{calls}' && [ $(wc -l <'{calls}') = {step} ]
        then (cd '{repo.path}' && {action} && '{REGRAFT}' --json status >'{status}')
        fi </dev/null >/dev/null
        exec {need_program("git")} "$@"
    """
    shim = box.write("bin/git", script, executable=True)
    repo.regraft(*words, env={"PATH": f"{shim.parent}:{box.env['PATH']}"}).expect()
    return json.loads(status.read_text())["changes"] if len(calls.read_text()) >= step else None


def latest_record(repo):
    """Its commit and whether it has a run. `status` would put a wrong record right first."""
    query = "SELECT head_commit, run_id NOT NULL FROM backports ORDER BY id DESC LIMIT 1"
    return rows(repo.path / DATABASE, query)[0]


def test_a_mends_run_is_kept_when_the_watch_sees_the_mend_first(repo):
    fix = repo.commit("Fix the value", {"value.txt": "two BROKEN\n"})
    (picked,) = repo.regraft("backport", fix, "--onto", "rel").json(REGRESSION)["backports"]
    branch = picked["branch"]
    for step in itertools.count(1):
        repo.git("branch", "-f", branch, picked["commit"])  # So that each round costs the same.
        mend = repo.commit("Mend it", {"value.txt": f"two {step}\n"}, branch)
        if not interrupted(repo, ("verify", branch, "--base", "rel"), step):
            break
        assert latest_record(repo) == (mend, True), step
    assert step > 1


def test_a_picks_pass_does_not_stand_for_a_commit_that_is_added_meanwhile(repo):
    followed = 0
    for step in itertools.count(1):
        fix = repo.commit(f"Add {step}", {f"{step}.c": "x\n"})
        pattern = f"refs/heads/backport/rel/{fix[:7]}*"
        find = f"ref=$(git for-each-ref --format='%(refname)' '{pattern}') && [ -n \"$ref\" ]"
        add = f"{find} && git update-ref $ref $(git commit-tree -m More -p $ref $ref^{{tree}})"
        changes = interrupted(repo, ("backport", fix, "--onto", "rel"), step, add, once=find)
        if changes is None:
            break
        added = repo.git("for-each-ref", "--format=%(objectname)", pattern)
        if any(change["backports"][0]["commit"] == added for change in changes):
            followed += 1
            assert latest_record(repo) == (added, False), step
    assert followed > 0


def test_a_run_that_starts_after_the_pick_was_reverted_is_forgotten(box, repo):
    fix = repo.commit("Fix the value", {"value.txt": "two\n"})
    (picked,) = repo.regraft("backport", fix, "--onto", "rel").json()["backports"]
    repo.regraft("verify", picked["branch"], "--base", "rel").expect()  # Run 2 replaces run 1.
    repo.git("switch", "-q", picked["branch"])
    repo.git("revert", "--no-edit", "HEAD")
    repo.commit("Something else", {"other.c": "x\n"}, picked["branch"])
    Dashboard(box, "-C", repo.path)
    forgotten = (picked["commit"], False)
    wait_until(lambda: latest_record(repo) == forgotten, "the run to go")
    rows(repo.path / DATABASE, "UPDATE backports SET run_id = 1")  # As if it started only now.
    wait_until(lambda: latest_record(repo) == forgotten, "the late run to go")
