"""Whether the target still holds a backport is read from the files, not from messages."""

import json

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
from support.sandbox import CONFLICT


@pytest.fixture
def repo(box):
    return make_repo(box)


def test_a_revert_that_is_merged_unseen_undoes_the_backport(repo):
    backport = Backport(repo, FIXES["edit"], FIXES["file"], options=BATCH)
    backport.git("revert HEAD")
    backport.merge()
    assert backport.record() == ("undone", None)
    assert backport.missing() == backport.fixes[1:]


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


def test_a_batch_is_undone_for_good_if_what_was_present_went_before_it_landed(repo):
    repo.commit("Theirs", FIXES["file"], "rel")
    backport = Backport(repo, FIXES["edit"], FIXES["file"], options=BATCH)
    backport.git("revert HEAD", on="rel")
    backport.merge()
    assert [backport.record()[0] for _ in range(3)] == ["undone"] * 3


def test_an_edit_beside_a_removal_does_not_undo_it(repo):
    backport = Backport(repo, FIXES["removal"])
    backport.merge()
    assert backport.record()[0] == "landed"
    repo.commit("Other", AFTER_REMOVAL, "rel")
    assert backport.record()[0] == "landed"
    assert backport.ask().json()["backports"][0]["status"] == "present"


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


@pytest.mark.parametrize(("instead", "lost"), [({}, True), ({"ci.yml": "steps\n"}, False)])
def test_a_change_that_trunk_has_replaced_is_lost_without_the_replacement(repo, instead, lost):
    backport = Backport(repo, FIXES["file"])
    backport.merge()
    assert backport.record()[0] == "landed"
    repo.commit("Replace it", {"new.c": None, "ci.yml": "steps\n"})
    repo.commit("Tidy", {"new.c": None} | instead, "rel")
    assert backport.missing() == (backport.fixes if lost else [])
    assert backport.ask().json()["backports"][0]["status"] == ("picked" if lost else "present")


def test_the_files_of_a_fix_may_be_rolled_back_to_different_times(repo):
    first = {"a.c": numbered("a", l7="version 2", l15="a 15\nguard")}
    other = {"b.c": numbered("b")}
    last = {"a.c": numbered("a", l7="version 3"), "b.c": numbered("b", l3="fixed")}
    backport = Backport(repo, first, other, last, options=BATCH)
    backport.merge()
    repo.commit("Back out", OLD | other, "rel")
    assert backport.missing() == backport.fixes[::2]
