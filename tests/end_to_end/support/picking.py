"""What the tests of picks and backports share."""

import copy

from support.repo import numbered
from support.sandbox import FINE

START = {"a.c": numbered("a")}
FIX = {"a.c": numbered("a", l5="fixed")}
BETTER = {"a.c": numbered("a", l5="fixed properly")}


def pick(repo, *revisions, status=FINE, **options):
    return repo.regraft("pick", *revisions, "--onto", "rel", **options).json(status)


def try_backport(repo, *args, onto="rel", **options):
    return repo.regraft("backport", "--no-verify", *args, "--onto", onto, **options)


def backport(repo, *args, status=FINE, **options):
    (result,) = try_backport(repo, *args, **options).json(status)["backports"]
    return result


def content(repo, commit, path):
    return repo.box.run("git", "-C", repo.path, "cat-file", "blob", f"{commit}:{path}").expect().out


def changes(repo, result, onto="rel"):
    """The files in which a result differs from the target. None stands for a deleted one."""
    assert result["status"] == "picked", result
    listing = repo.git("diff-tree", "-r", "-z", "--name-status", onto, result["commit"])
    fields = listing.split("\0")[:-1]
    return {
        path: None if kind == "D" else content(repo, result["commit"], path)
        for kind, path in zip(fields[::2], fields[1::2], strict=True)
    }


def subjects(repo, result, onto="rel"):
    return repo.git("log", "--reverse", "--format=%s", f"{onto}..{result['commit']}").splitlines()


def branches(repo):
    return set(repo.git("branch", "--format=%(refname:short)").split())


def copied(subject, commit):
    return f"{subject}\n\n(cherry picked from commit {commit})"


def reverting(subject, commit):
    return f'Revert "{subject}"\n\nThis reverts commit {commit}.'


def fixing(commit):
    return f'Mend it\n\nFixes: {commit[:12]} ("Fix")'


def clone_of(repo, *options, name="clone"):
    """The same helpers, in a clone that `origin` serves as a remote machine would."""
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = copy.copy(repo)
    clone.path = repo.box.dir / name
    repo.box.git("clone", "-q", *options, repo.path.as_uri(), clone.path)
    return clone


def missing(repo):
    return [row["subject"] for row in repo.regraft("missing", "--onto", "rel").json()["missing"]]
