"""`pick` and `backport` in the clones that people and CI systems make."""

import shutil

import pytest
from support.picking import (
    FIX,
    START,
    backport,
    changes,
    clone_of,
    pick,
    reverting,
    try_backport,
)
from support.repo import Repo, numbered
from support.sandbox import CONFLICT

BOTH = {"a.c": numbered("a", l5="fixed", l25="release")}


def diverged(box):
    repo = Repo(box, START)
    repo.commit("Tune", {"a.c": numbered("a", l25="release")}, "rel")
    repo.commit("Before", {"b.c": "b\n"})
    repo.source = repo.commit("Fix (#1)", FIX)
    repo.commit("After", {"a.c": numbered("a", l5="fixed", l15="after")})
    return repo


@pytest.mark.parametrize(
    "options",
    [
        (),
        ("--bare",),
        ("--filter=blob:none",),
        ("--filter=tree:0",),
        ("--depth=1",),
        ("--depth=1", "--branch=rel", "--filter=blob:none"),
    ],
    ids=" ".join,
)
def test_what_a_clone_lacks_is_fetched(box, options):
    repo = diverged(box)
    clone = clone_of(repo, *options)
    result = backport(clone, "#1")
    assert (result["sources"], result["warnings"]) == ([repo.source], [])
    assert changes(clone, result, repo.id("rel")) == BOTH
    clone.git("fsck", "--no-dangling")


def test_a_blobless_clone_fetches_a_picks_files_at_once(box):
    def files(**edits):
        return {name: numbered(name, **edits) for name in "abcdef"}

    repo = Repo(box, files())
    repo.commit("Tune", files(l25="release"), "rel")
    source = repo.commit("Fix", files(l5="fixed"))
    clone = clone_of(repo, "--bare", "--filter=blob:none")
    result = pick(clone, source)
    assert len(list(clone.path.glob("objects/pack/*.pack"))) == 2
    assert changes(clone, result) == files(l5="fixed", l25="release")


def test_a_shallow_clones_edge_is_not_taken_for_a_root(box):
    repo = diverged(box)
    clone = clone_of(repo, "--depth=1", "--no-single-branch")
    clone.git("branch", "rel", "origin/rel")
    offline = clone_of(repo, "--depth=1", "--no-single-branch", name="offline")
    assert changes(clone, pick(clone, "main")) == {"a.c": numbered("a", l15="after", l25="release")}
    shutil.rmtree(repo.path)
    assert "shallow" in offline.regraft("pick", "main", "--onto", "origin/rel").error(4)


def test_sha256(box):
    box.env["GIT_DEFAULT_HASH"] = "sha256"
    repo = diverged(box)
    assert len(repo.source) == 64
    assert changes(repo, backport(repo, "#1")) == BOTH
    clash = repo.commit("Clash", {"a.c": numbered("a", l5="fixed", l15="after", l25="trunk")})
    assert pick(repo, clash, status=CONFLICT)["conflicts"][0]["hunks"]
    repo.git("fsck", "--strict", "--no-dangling")


def test_a_linked_work_tree_with_a_sparse_index(box):
    repo = diverged(box)
    repo.git("worktree", "add", "-q", "../linked", "rel")
    box.git("-C", "linked", "sparse-checkout", "set", "--sparse-index", "none")
    reply = box.regraft("-C", "linked", "backport", "--no-verify", "#1", "--onto", "rel")
    assert changes(repo, reply.json()["backports"][0]) == BOTH
    assert len(repo.regraft("status").json()["changes"]) == 1


def test_a_stale_clone_catches_up(box):
    repo = diverged(box)
    clone = clone_of(repo)
    clone.git("branch", "rel", "origin/rel")
    tip = repo.commit("Release more", {"c.c": "c\n"}, "rel")
    clone.git("fetch", "-q")
    source = repo.commit("New (#2)", {"d.c": "d\n"})
    result = backport(clone, "#2")
    assert (result["sources"], result["base"]) == ([source], tip)


@pytest.mark.parametrize("by", ["number", "url", "commit"])
def test_a_fork_takes_fixes_from_its_upstream(box, by):
    """kiegroup/git-backporting#224."""
    upstream = diverged(box)
    fork = clone_of(clone_of(upstream, "--bare", name="fork.git"))
    box.write("clone/.regraft.toml", f'upstream = "{upstream.path.as_uri()}"\n')
    source = upstream.commit("New (#2)", {"d.c": "d\n"})
    name = {"number": "#2", "url": "https://example.com/a/b/pull/2/files", "commit": source[:12]}[
        by
    ]
    assert changes(fork, backport(fork, name), "origin/rel") == {"d.c": "d\n"}
    upstream.commit(reverting("New (#2)", source), {"d.c": None})
    assert backport(fork, name, status=CONFLICT)["status"] == "reverted"


def test_another_repositorys_number_is_not_ours(box):
    repo = diverged(box)
    repo.git("remote", "add", "origin", "https://example.invalid/owner/project.git")
    assert backport(repo, "Owner/Project#1")["sources"] == [repo.source]
    assert "neither this repository" in try_backport(repo, "stranger/project#1").error()
