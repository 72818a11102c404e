"""Whether a backport's branch still holds a pick is read from the files, not from messages."""

import sqlite3
from contextlib import closing

import pytest
from support.lost_picks import (
    AFTER_REMOVAL,
    BATCH,
    BESIDE,
    BETTER,
    FIXES,
    LOSSES,
    OLD,
    Backport,
    make_repo,
)
from support.repo import numbered
from support.sandbox import CONFLICT, REGRESSION

ALONE_OR_IN_A_BATCH = pytest.mark.parametrize("options", [(), BATCH], ids=["alone", "batch"])
DATABASE = ".git/regraft/regraft.db"


@pytest.fixture
def repo(box):
    return make_repo(box)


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
    backport.squash()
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


def test_a_pass_is_forgotten_when_the_branch_is_emptied(repo):
    backport = Backport(repo, FIXES["edit"])
    repo.git("branch", "-f", backport.branch, "rel")
    assert backport.record() == ("picked", None)


def test_a_pass_is_kept_when_the_branch_catches_up_with_its_merge(repo):
    backport = Backport(repo, FIXES["edit"])
    backport.merge()
    repo.git("branch", "-f", backport.branch, "rel")
    assert backport.record() == ("landed", "passed")


def test_a_record_without_items_loses_its_pick_too(repo):
    backport = Backport(repo, FIXES["edit"])
    with closing(sqlite3.connect(repo.path / DATABASE)) as database, database:
        database.execute("DELETE FROM backport_items")  # As schema 5 has it.
    repo.commit("Bump", {"VERSION": "2\n"}, backport.branch)
    repo.regraft("verify", backport.branch, "--base", "rel").expect()
    assert backport.record() == ("picked", "passed")
    repo.commit("Tidy", OLD, backport.branch)
    backport.assert_lost(backport.fixes[0])


def test_a_merge_from_the_target_that_leaves_the_fix_out_loses_the_pick(repo):
    backport = Backport(repo, FIXES["addition"])
    repo.commit("Other", BESIDE, "rel")
    backport.git("merge -q -X theirs rel")
    backport.ask().expect(CONFLICT)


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


@pytest.mark.parametrize("how", LOSSES)
def test_other_work_does_not_hide_a_loss_on_the_branch(repo, how):
    backport = Backport(repo, FIXES["addition"])
    for files in LOSSES[how]:
        repo.commit("Tidy", files, backport.branch)
    backport.assert_lost(backport.fixes[0])


def test_a_pick_that_undoes_a_fix_loses_it_on_its_branch(repo):
    backport = Backport(repo, FIXES["edit"])
    backport.git(f"cherry-pick -x {repo.commit('Tidy', OLD)}")
    backport.assert_lost(backport.fixes[0])
