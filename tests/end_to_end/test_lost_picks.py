"""Whether a branch or its target still holds a pick is read from the files, not from messages."""

import json
import sqlite3
from contextlib import closing

import pytest
from support.repo import Repo, numbered
from support.sandbox import CONFLICT, REGRESSION
from support.service import PROJECT

BATCH = ("--batch", "next")
ALONE_OR_IN_A_BATCH = pytest.mark.parametrize("options", [(), BATCH], ids=["alone", "batch"])
OLD = {"a.c": numbered("a")}
FIXES = {
    "edit": {"a.c": numbered("a", l7="fixed")},
    "addition": {"a.c": numbered("a", l7="a 7\nguard")},
    "removal": {"a.c": numbered("a").replace("a 7\n", "")},
    "file": {"new.c": "new\n"},
    "binary": {"data.bin": b"\0new"},
}
DATABASE = ".git/regraft/regraft.db"
BETTER = {"a.c": numbered("a", l7="a 7\nbetter guard")}
AFTER_REMOVAL = {"a.c": numbered("a", l8="other").replace("a 7\n", "")}
BESIDE = {"a.c": numbered("a", l7="a 7\ncomment")}


@pytest.fixture
def repo(box):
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


@ALONE_OR_IN_A_BATCH
@pytest.mark.parametrize("kind", FIXES)
def test_a_revert_under_any_message_loses_the_pick(repo, options, kind):
    backport = Backport(repo, FIXES[kind], options=options)
    backport.git("revert -n HEAD", "commit -qm Tidy")
    backport.assert_lost(backport.fixes[0])
    backport.git("revert -n HEAD", "commit -qm Untidy")
    backport.ask().expect()
    assert backport.record() == ("picked", "passed")


@ALONE_OR_IN_A_BATCH
@pytest.mark.parametrize("rest", [{}, {"other.c": "x\n"}], ids=["emptied", "replaced"])
def test_a_pick_that_is_amended_away_is_lost(repo, options, rest):
    backport = Backport(repo, FIXES["addition"], options=options)
    backport.amend(OLD | rest)
    backport.assert_lost(backport.fixes[0])


def test_a_branch_that_regraft_never_made_is_compared_with_the_source(repo):
    backport = Backport(repo, FIXES["addition"])
    repo.git("update-ref", "-d", f"refs/regraft/made/{backport.branch}")
    backport.amend(OLD | {"other.c": "x\n"})
    backport.assert_lost(backport.fixes[0])


@pytest.mark.parametrize(("kind", "steps"), [("edit", [{}]), ("addition", [None, {}])])
def test_an_edit_beside_the_reverted_lines_is_no_mend(repo, kind, steps):
    backport = Backport(repo, FIXES[kind])
    for step in steps:
        files = OLD if step is None else {"a.c": numbered("a", l8="other")}
        repo.commit("Tidy", files, backport.branch)
    backport.assert_lost(backport.fixes[0])


def test_picks_that_build_on_each_other_are_lost_together(repo):
    backport = Backport(repo, FIXES["addition"], BETTER)
    repo.commit("Tidy", OLD | {"other.c": "x\n"}, backport.branch)
    backport.assert_lost(backport.fixes[0])


def test_the_same_line_in_another_pick_does_not_stand_for_a_lost_one(repo):
    backport = Backport(repo, FIXES["addition"], {"b.c": "guard\n"}, options=BATCH)
    repo.commit("Tidy", OLD, backport.branch)
    backport.assert_lost(backport.fixes[0])


@ALONE_OR_IN_A_BATCH
@pytest.mark.parametrize("by_amending", [False, True])
@pytest.mark.parametrize(
    ("kind", "mend"),
    [
        ("edit", {"a.c": numbered("a", l7="mended")}),
        ("addition", {"a.c": numbered("a", l7="a 7\nmended guard")}),
        ("addition", {"a.c": numbered("a", l20="a 20\nguard")}),
        ("addition", OLD | {"b.c": "  guard\n"}),
        ("binary", {"data.bin": b"\0old", "new.bin": b"\0new"}),
        ("removal", AFTER_REMOVAL),
        ("file", {"new.c": None, "src/new.c": "new\n"}),
    ],
)
def test_a_mend_keeps_the_pick_and_lands(repo, options, by_amending, kind, mend):
    backport = Backport(repo, FIXES[kind], options=options)
    if by_amending:
        backport.amend(mend)
    else:
        repo.commit("Mend it", mend, backport.branch)
    repo.regraft("verify", backport.branch, "--base", "rel").expect()
    assert backport.record() == ("picked", "passed")
    backport.ask().expect()
    backport.git(f"merge -q --squash {backport.branch}", "commit -qm Squashed", on="rel")
    assert [backport.record()[0] for _ in range(2)] == ["landed", "landed"]


def test_a_pick_that_a_later_one_undoes_is_not_lost(repo):
    backport = Backport(repo, FIXES["addition"], OLD | {"b.c": "instead\n"})
    repo.commit("Bump", {"VERSION": "2\n"}, backport.branch)
    backport.ask().expect()
    backport.merge()
    assert [backport.record()[0] for _ in range(2)] == ["landed", "landed"]


@ALONE_OR_IN_A_BATCH
def test_taking_back_a_part_of_a_pick_is_warned_of(repo, options):
    backport = Backport(repo, FIXES["edit"] | {"NEWS": "Fixed.\n"}, options=options)
    for files, warnings in [({"VERSION": "2\n"}, 0), (OLD, 1)]:
        repo.commit("Tidy", files, backport.branch)
        said = backport.ask().json()["backports"][0]["warnings"]
        assert sum(f"a part of {backport.fixes[0][:10]}, in a.c" in it for it in said) == warnings


def test_a_change_that_was_reverted_by_hand_can_be_dropped(repo):
    backport = Backport(repo, FIXES["edit"], FIXES["file"], options=BATCH)
    backport.git("revert HEAD")
    backport.change_batch("--drop", backport.fixes[1]).expect()
    assert repo.git("log", "--format=%s", f"rel..{backport.branch}") == "Fix 0"


def test_the_revert_of_a_revert_does_not_bring_back_what_is_dropped(repo):
    backport = Backport(repo, FIXES["edit"], FIXES["file"], options=BATCH)
    backport.git("revert HEAD", "revert HEAD")
    tip = repo.id(backport.branch)
    assert "would bring back" in backport.change_batch("--drop", backport.fixes[1]).error()
    assert repo.id(backport.branch) == tip


def test_a_revert_that_was_moved_still_takes_back_a_change_that_is_named_again(repo):
    backport = Backport(repo, FIXES["edit"], FIXES["file"], options=BATCH)
    backport.git("revert HEAD", "revert HEAD", "revert HEAD")
    backport.change_batch("--drop", backport.fixes[1]).expect()
    assert "reverts its pick" in backport.change_batch(backport.fixes[1]).error()


def test_a_revert_of_a_pick_does_not_take_it_from_a_target_that_has_gained_it(repo):
    backport = Backport(repo, FIXES["edit"], FIXES["file"], options=BATCH)
    backport.git("revert HEAD")
    repo.commit("The same", FIXES["file"], "rel")
    assert "would revert" in backport.ask().error()


def test_dropping_is_not_advised_for_a_culprit_that_was_added_by_hand(repo):
    backport = Backport(repo, FIXES["edit"], options=BATCH)
    repo.commit("Break it", {"value.txt": "BROKEN\n"}, backport.branch)
    said = repo.regraft_text(*backport.words).expect(REGRESSION).out
    assert "added to the branch by hand" in said and "--drop-culprits" not in said


def test_a_revert_that_is_merged_unseen_undoes_the_backport(repo):
    backport = Backport(repo, FIXES["edit"], FIXES["file"], options=BATCH)
    backport.git("revert HEAD")
    backport.merge()
    assert backport.record() == ("undone", None)
    assert backport.missing() == backport.fixes[1:]


def test_a_pass_is_forgotten_when_the_branch_is_emptied(repo):
    backport = Backport(repo, FIXES["edit"])
    repo.git("branch", "-f", backport.branch, "rel")
    assert backport.record() == ("picked", None)


def test_a_pass_is_kept_when_the_branch_catches_up_with_its_merge(repo):
    backport = Backport(repo, FIXES["edit"])
    backport.merge()
    repo.git("branch", "-f", backport.branch, "rel")
    assert backport.record() == ("landed", "passed")


@pytest.mark.parametrize("kind", FIXES)
@pytest.mark.parametrize("undo", [["revert -m1 HEAD"], ["revert -n -m1 HEAD", "commit -qm Tidy"]])
def test_a_merge_that_is_reverted_is_undone_until_it_lands_again(repo, kind, undo):
    backport = Backport(repo, FIXES[kind])
    backport.merge()
    assert backport.record()[0] == "landed"
    backport.git(*undo, on="rel")
    assert backport.missing() == backport.fixes
    assert backport.record()[0] == "undone"
    assert backport.ask().json()["backports"][0]["status"] == "picked"
    backport.merge()
    assert (backport.record()[0], backport.missing()) == ("landed", [])


def test_one_pick_of_a_batch_can_be_undone_and_marked(repo):
    backport = Backport(repo, FIXES["edit"], FIXES["file"], options=BATCH)
    backport.merge()
    assert backport.record()[0] == "landed"
    repo.commit("Tidy", OLD, "rel")
    assert (backport.record()[0], backport.missing()) == ("undone", backport.fixes[:1])
    repo.regraft("mark", backport.fixes[0], "--onto", "rel", "--wont-fix").expect()
    assert backport.missing() == []


def test_a_change_that_was_present_or_landed_another_way_can_be_undone(repo):
    for status, files in [(0, FIXES["file"]), (CONFLICT, {"new.c": "theirs\n"})]:
        repo.git("branch", "-f", "rel", repo.root)
        repo.commit("Tidy", {"new.c": None} if status else {})
        repo.commit("Theirs", files, "rel")
        backport = Backport(repo, FIXES["file"], status=status)
        repo.commit("The same", FIXES["file"], "rel")
        assert backport.record()[0] == ("landed" if status else "present")
        repo.commit("Tidy", {"new.c": None}, "rel")
        assert backport.record()[0] == "undone"


def test_a_merge_that_is_reset_away_is_open_again(repo):
    backport = Backport(repo, FIXES["edit"])
    backport.merge()
    assert backport.record()[0] == "landed"
    repo.git("branch", "-f", "rel", repo.root)
    assert (backport.record(), backport.missing()) == (("picked", "passed"), backport.fixes)


@pytest.mark.parametrize(
    "later",
    [BETTER, OLD | {"b.c": "  guard\n"}, {"a.c": None, "b.c": "Rewritten\n"}],
    ids=["edited", "moved", "rewritten"],
)
def test_later_work_on_its_lines_does_not_undo_a_landing(repo, later):
    backport = Backport(repo, FIXES["addition"])
    backport.merge()
    assert backport.record()[0] == "landed"
    repo.commit("Build on it", later, "rel")
    assert (backport.record()[0], backport.missing()) == ("landed", [])


def test_an_edit_of_the_same_place_does_not_hide_a_revert_on_the_target(repo):
    backport = Backport(repo, FIXES["addition"])
    backport.merge()
    assert backport.record()[0] == "landed"
    repo.commit("Tidy", OLD, "rel")
    repo.commit("Other", BESIDE, "rel")
    assert [backport.record()[0] for _ in range(2)] == ["undone", "undone"]
    backport.ask().expect(CONFLICT)


def test_a_squash_that_is_reverted_is_no_reset(repo):
    backport = Backport(repo, FIXES["edit"])
    repo.commit("Squashed", FIXES["edit"], "rel")
    assert backport.record()[0] == "landed"
    backport.git("revert HEAD", on="rel")
    assert backport.record()[0] == "undone"


def test_a_landing_that_both_trunk_and_the_target_took_back_is_reverted(repo):
    backport = Backport(repo, FIXES["edit"])
    backport.merge()
    assert backport.record()[0] == "landed"
    backport.git("revert -m1 HEAD", on="rel")
    backport.git("revert HEAD", on="main")
    assert (backport.record()[0], backport.missing()) == ("reverted", [])


class TestASquashedBatchWhosePicksOverlap:
    @pytest.fixture
    def backport(self, repo):
        better = {"a.c": numbered("a", l7="better")}
        backport = Backport(repo, FIXES["edit"], better, FIXES["file"], options=BATCH)
        repo.commit("Squashed", better | FIXES["file"], "rel")
        assert backport.record()[0] == "landed"
        return backport

    def test_it_loses_only_what_was_taken_out(self, repo, backport):
        repo.commit("Tidy", {"new.c": None}, "rel")
        assert [backport.missing() for _ in range(2)] == [backport.fixes[2:]] * 2
        (batch,) = backport.change_batch().json()["backports"]
        assert [item["status"] for item in batch["changes"]] == ["landed", "present", "picked"]

    def test_it_can_lose_an_earlier_round(self, repo, backport):
        backport.change_batch(repo.commit("More", {"more.c": "x\n"})).expect()
        backport.merge()
        assert backport.record()[0] == "landed"
        repo.commit("Tidy", OLD, "rel")
        assert backport.record()[0] == "undone"
        assert backport.fixes[0] in backport.missing()


def test_a_record_without_items_loses_its_pick_too(repo):
    backport = Backport(repo, FIXES["edit"])
    with closing(sqlite3.connect(repo.path / DATABASE)) as database, database:
        database.execute("DELETE FROM backport_items")  # As schema 5 has it.
    repo.commit("Bump", {"VERSION": "2\n"}, backport.branch)
    repo.regraft("verify", backport.branch, "--base", "rel").expect()
    assert backport.record() == ("picked", "passed")
    repo.commit("Tidy", OLD, backport.branch)
    backport.assert_lost(backport.fixes[0])


@pytest.mark.parametrize(
    ("first", "second"), [("edit", {"a.c": numbered("a", l7="better")}), ("addition", BETTER)]
)
def test_a_fix_goes_with_the_one_that_it_builds_on(repo, first, second):
    backport = Backport(repo, FIXES[first], second, options=BATCH)
    backport.merge()
    backport.git("revert -m1 HEAD", on="rel")
    assert (backport.record()[0], backport.missing()) == ("undone", backport.fixes)
    repo.regraft("backport", backport.fixes[1], "--onto", "rel").expect(CONFLICT)


def test_a_pick_that_deletes_a_landed_fixs_lines_does_not_undo_it(repo):
    backport = Backport(repo, FIXES["addition"])
    backport.merge()
    Backport(repo, {"a.c": numbered("a").replace("a 7\na 8\n", "")}).merge()
    changes = repo.regraft("status").json()["changes"]
    assert [change["backports"][0]["status"] for change in changes] == ["landed", "landed"]
    assert backport.ask().json()["backports"][0]["status"] == "present"


def test_a_merge_into_the_target_that_leaves_the_fix_out_is_no_landing(repo):
    backport = Backport(repo, FIXES["addition"])
    repo.commit("Other", BESIDE, "rel")
    backport.git(f"merge -q -X ours {backport.branch}", on="rel")
    assert (backport.record()[0], backport.missing()) == ("undone", backport.fixes)
    backport.ask().expect(CONFLICT)


def test_a_merge_from_the_target_that_leaves_the_fix_out_loses_the_pick(repo):
    backport = Backport(repo, FIXES["addition"])
    repo.commit("Other", BESIDE, "rel")
    backport.git("merge -q -X theirs rel")
    backport.ask().expect(CONFLICT)


def test_a_batch_is_undone_for_good_if_what_was_present_went_before_it_landed(repo):
    repo.commit("Theirs", FIXES["file"], "rel")
    backport = Backport(repo, FIXES["edit"], FIXES["file"], options=BATCH)
    backport.git("revert HEAD", on="rel")
    backport.merge()
    assert [backport.record()[0] for _ in range(3)] == ["undone"] * 3


def test_a_rebase_may_drop_a_pick_that_the_target_has_gained(repo):
    backport = Backport(repo, FIXES["edit"], FIXES["file"])
    repo.commit("The same", FIXES["file"], "rel")
    backport.git("rebase -q rel")
    repo.regraft("verify", backport.branch, "--base", "rel").expect()
    assert backport.record() == ("picked", "passed")


def test_a_refusal_says_when_the_origin_line_is_missing(repo):
    backport = Backport(repo, FIXES["edit"])
    backport.git("commit -q --amend -m Reworded")
    assert "or its origin line" in backport.ask().error()


def test_an_edit_beside_a_removal_does_not_undo_it(repo):
    backport = Backport(repo, FIXES["removal"])
    backport.merge()
    assert backport.record()[0] == "landed"
    repo.commit("Other", AFTER_REMOVAL, "rel")
    assert backport.record()[0] == "landed"
    assert backport.ask().json()["backports"][0]["status"] == "present"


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


@pytest.mark.parametrize("how", LOSSES)
def test_other_work_does_not_hide_a_loss_on_the_branch(repo, how):
    backport = Backport(repo, FIXES["addition"])
    for files in LOSSES[how]:
        repo.commit("Tidy", files, backport.branch)
    backport.assert_lost(backport.fixes[0])


@pytest.mark.parametrize("how", LOSSES)
def test_other_work_does_not_hide_a_loss_on_the_target(repo, how):
    backport = Backport(repo, FIXES["addition"])
    backport.merge()
    assert backport.record()[0] == "landed"
    for files in LOSSES[how]:
        repo.commit("Tidy", files, "rel")
    assert (backport.record()[0], backport.missing()) == ("undone", backport.fixes)


STACKS = {
    "a line comes back": [{"l7": "fixed"}, {"l7": "a 7\nguard"}],
    "a line goes again": [{"l7": "a 7\nguard"}, {"l20": "fixed"}],
    "a version rises": [{"l7": "version 2"}, {"l7": "version 3"}, {"l7": "version 4"}],
}


@pytest.mark.parametrize(
    ("how", "kept"),
    [(how, {}) for how in STACKS] + [("a line comes back", {"l28": "kept"})],
)
def test_backports_that_build_on_each_other_are_backed_out_together(repo, how, kept):
    backports = []
    for edits in STACKS[how]:
        backports.append(Backport(repo, {"a.c": numbered("a", **edits)}))
        backports[-1].merge()
    repo.regraft("status").expect()
    repo.commit("Other", {"a.c": numbered("a", **STACKS[how][-1], **kept)}, "rel")
    repo.commit("Back out", {"a.c": numbered("a", **kept)}, "rel")
    assert backports[-1].record()[0] == "undone"
    assert backports[-1].fixes[0] in backports[-1].missing()
    assert json.loads(backports[-1].ask().out)["backports"][0]["status"] != "present"


def test_a_pick_that_deletes_the_file_does_not_undo_a_fix_to_it(repo):
    for content in ("new\n", "fixed\n", "better\n", None):
        Backport(repo, {"new.c": content}).merge()
    changes = repo.regraft("status").json()["changes"]
    assert [change["backports"][0]["status"] for change in changes] == ["landed"] * 4


def test_a_pick_that_undoes_a_fix_loses_it_on_its_branch(repo):
    backport = Backport(repo, FIXES["edit"])
    backport.git(f"cherry-pick -x {repo.commit('Tidy', OLD)}")
    backport.assert_lost(backport.fixes[0])


def test_a_removal_that_is_picked_from_another_release_undoes_the_fix(repo):
    backport = Backport(repo, FIXES["addition"])
    backport.merge()
    assert backport.record()[0] == "landed"
    repo.git("branch", "other", "rel")
    repo.commit("Diverge", {"other.c": "x\n"}, "other")
    backport.git(f"cherry-pick -x {repo.commit('Tidy', OLD, 'other')}", on="rel")
    assert (backport.record()[0], backport.missing()) == ("undone", backport.fixes)


def test_a_side_branch_that_never_had_the_fix_does_not_undo_it(repo):
    backport = Backport(repo, FIXES["addition"])
    repo.git("branch", "topic", "rel")
    backport.merge()
    assert backport.record()[0] == "landed"
    repo.commit("Build on it", BETTER, "rel")
    for files in ({"a.c": numbered("a", l25="debug")}, OLD | {"b.c": "x\n"}):
        repo.commit("Topic", files, "topic")
    backport.git("merge -q topic", on="rel")
    assert backport.record()[0] == "landed"
