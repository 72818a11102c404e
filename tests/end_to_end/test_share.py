"""Marks and resolutions, shared through the remote."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.picking import BETTER, FIX, START, backport, changes, clone_of
from support.repo import Repo, numbered
from support.sandbox import CONFLICT, UNDECIDED


@pytest.fixture
def remote(box):
    return Repo(box, START)


def mark(clone, commit, *how):
    return clone.regraft("mark", commit, "--onto", "rel", *how).json()


def received(clone, *args):
    rows = clone.regraft("share", *args).json()["received"]
    return {row["commit"]: row["decision"] for row in rows}


def test_marks_travel_and_are_cleared(remote):
    source = remote.commit("Fix", FIX)
    ann, bob = clone_of(remote, name="ann"), clone_of(remote, name="bob")
    assert received(bob) == {}
    mark(ann, source, "--present", "--share")
    assert received(bob) == {source: "present"}
    assert backport(bob, source)["matched_by"] == "mark"

    for file in (ann.path / ".git/regraft").glob("regraft.db*"):
        file.unlink()
    assert received(ann) == {source: "present"}, "a lost database clears nothing"
    remote.git("update-ref", "-d", "refs/regraft/shared")
    assert len(ann.regraft("share").json()["sent"]) == 1, "nor does a lost record"
    assert received(bob) == {}

    mark(bob, source, "--clear", "--share")
    assert received(ann, "--no-push") == {source: "cleared"}
    assert backport(ann, source)["status"] == "picked"


def test_pushes_at_the_same_moment_lose_nothing(remote):
    commits = [remote.commit(f"Fix {n}", {f"{n}.c": "x\n"}) for n in range(4)]
    clones = [clone_of(remote, name=f"clone{n}") for n in range(4)]
    for clone, commit in zip(clones, commits, strict=True):
        mark(clone, commit, "--wont-fix")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(received, clones))
    assert received(clone_of(remote)) == dict.fromkeys(commits, "wont_fix")


def test_an_overruled_mark_stays_in_the_record(remote):
    source = remote.commit("Fix", FIX)
    ann, bob = clone_of(remote, name="ann"), clone_of(remote, name="bob")
    mark(ann, source, "--wont-fix", "--note", "Too risky", "--share")
    shared = mark(bob, source, "--present", "--share")["shared"]
    assert [row["note"] for row in shared["overruled"]] == ["Too risky"]
    assert "Too risky" in remote.git("log", "-1", "refs/regraft/shared")
    assert received(ann) == {source: "present"}


def test_a_refused_push_keeps_the_mark_for_later(remote):
    source = remote.commit("Fix", FIX)
    ann = clone_of(remote)
    hook = remote.path / ".git/hooks/pre-receive"
    remote.box.write(hook, "#!/bin/sh\nexit 1\n", executable=True)
    reply = ann.regraft("mark", source, "--onto", "rel", "--present", "--share")
    assert "not shared" in reply.error(UNDECIDED)
    hook.unlink()
    assert len(ann.regraft("share").json()["sent"]) == 1
    remote.git("update-ref", "refs/regraft/shared", "main")
    assert "damaged" in ann.regraft("share").error()


def test_a_resolution_travels(remote):
    source = remote.commit("Fix", FIX)
    remote.commit("Differ", BETTER, "rel")
    ann, bob = clone_of(remote, name="ann"), clone_of(remote, name="bob")
    tree = Path(backport(ann, source, "--resolve", status=CONFLICT)["work_tree"])
    resolved = numbered("a", l5="both")
    ann.box.write(tree / "a.c", resolved)
    ann.box.git("-C", tree, "add", "a.c")
    ann.regraft("backport", "--continue", "--no-verify").json()
    ann.regraft("share").json()
    assert received(bob) == {source: "resolved"}
    assert changes(bob, backport(bob, source), "origin/rel") == {"a.c": resolved}
    assert ann.regraft("share").json() == {"received": [], "sent": [], "overruled": []}


def test_the_service_obeys_a_shared_mark(hub, service):
    source = hub.propose("Fix the value", {"value.txt": "two\n"})
    landed = hub.merge(source)
    hub.work.git("remote", "add", "origin", hub.bare)
    mark(hub.work, landed, "--present", "--share")
    hub.comment(source, f"/cherry-pick: {hub.api.url}/{hub.name}/pull/{source.number} --onto rel")
    service.settle()
    assert hub.backports() == [] and "matched by mark" in hub.said(source)[0]
