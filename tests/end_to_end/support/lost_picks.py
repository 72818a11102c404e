"""Fixes of each kind, and a backport of them whose branch and target people work on."""

from support.repo import Repo, numbered
from support.service import PROJECT

BATCH = ("--batch", "next")
OLD = {"a.c": numbered("a")}
FIXES = {
    "edit": {"a.c": numbered("a", l7="fixed")},
    "addition": {"a.c": numbered("a", l7="a 7\nguard")},
    "removal": {"a.c": numbered("a").replace("a 7\n", "")},
    "file": {"new.c": "new\n"},
    "binary": {"data.bin": b"\0new"},
}
BETTER = {"a.c": numbered("a", l7="a 7\nbetter guard")}
AFTER_REMOVAL = {"a.c": numbered("a", l8="other").replace("a 7\n", "")}
BESIDE = {"a.c": numbered("a", l7="a 7\ncomment")}
LOSSES = {
    "with the same line elsewhere": [
        {"a.c": numbered("a", l7="a 7\nguard", l20="a 20\nguard")},
        {"a.c": numbered("a", l20="a 20\nguard")},
        {"a.c": numbered("a", l7="a 7\ncomment", l20="a 20\nguard")},
    ],
    "after indenting": [
        {"a.c": numbered("a", l7="  a 7\n  guard")},
        {"a.c": numbered("a", l7="  a 7")},
    ],
    "after renaming": [{"a.c": None, "b.c": FIXES["addition"]["a.c"]}, {"b.c": OLD["a.c"]}],
}


def make_repo(box):
    return Repo(box, PROJECT | OLD | {"data.bin": b"\0old"})


class Backport:
    def __init__(self, repo, *fixes, options=(), status=0):
        self.repo = repo
        self.fixes = [repo.commit(f"Fix {n}", files) for n, files in enumerate(fixes)]
        self.words = ("backport", *self.fixes, "--onto", "rel", *options)
        self.branch = self.ask().json(status)["backports"][0]["branch"]

    def ask(self):
        return self.repo.regraft(*self.words)

    def change_batch(self, *words):
        return self.repo.regraft("backport", *BATCH, *words)

    def git(self, *commands, on=None):
        self.repo.git("switch", "-q", on or self.branch)
        for command in commands:
            self.repo.git(*command.split(), env={"GIT_EDITOR": "true"})
        self.repo.git("switch", "-q", "main")

    def amend(self, files):
        self.repo.commit("More", files, self.branch)
        self.git("reset -q --soft HEAD~", "commit -q --amend --allow-empty")

    def merge(self):
        self.git(f"merge -q --no-ff {self.branch}", on="rel")

    def squash(self):
        self.git(f"merge -q --squash {self.branch}", "commit -qm Squashed", on="rel")

    def record(self):
        (record,) = self.repo.regraft("status").json()["changes"][0]["backports"]
        return record["status"], record["conclusion"]

    def missing(self):
        rows = self.repo.regraft("missing", "--onto", "rel").json()["missing"]
        return [row["commit"] for row in rows]

    def assert_lost(self, fix):
        tip = self.repo.id(self.branch)
        assert fix[:10] in self.ask().error()
        assert self.repo.id(self.branch) == tip
        self.repo.regraft("verify", self.branch, "--base", "rel").expect()
        assert self.record() == ("picked", None)
        assert fix in self.missing()
