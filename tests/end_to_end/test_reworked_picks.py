"""A pick whose lines were worked on before its batch landed can be lost apart from the batch."""

import pytest
from support.lost_picks import AFTER_REMOVAL, BATCH, BETTER, FIXES, OLD, Backport, make_repo
from support.repo import numbered

# The fix, what its branch makes of it, and the target's commit that takes it out.
REWORK = {
    "edited": ("edit", {"a.c": numbered("a", l7="better")}, OLD),
    "addition edited": ("addition", BETTER, OLD),
    "moved": ("addition", {"a.c": numbered("a", l20="a 20\nguard")}, OLD),
    "moved to a new file": ("addition", OLD | {"b.c": "  guard\n"}, {"b.c": None}),
    "file renamed": ("edit", {"a.c": None, "b.c": FIXES["edit"]["a.c"]}, {"b.c": OLD["a.c"]}),
    "next line edited": ("removal", AFTER_REMOVAL, {"a.c": numbered("a", l8="other")}),
    "binary replaced": ("binary", {"data.bin": b"\0newer"}, {"data.bin": b"\0old"}),
}
MERGED_OR_SQUASHED = pytest.mark.parametrize("squashed", [False, True], ids=["merged", "squashed"])


@pytest.fixture
def repo(box):
    return make_repo(box)


def land(backport, squashed):
    backport.record()
    if squashed:
        backport.squash()
    else:
        backport.merge()
    assert [backport.record()[0] for _ in range(2)] == ["landed", "landed"]


@MERGED_OR_SQUASHED
@pytest.mark.parametrize(
    ("how", "by_a_pick"),
    [(how, False) for how in REWORK] + [(how, True) for how in REWORK if "moved" not in how],
)
def test_it_is_lost_although_the_rest_of_the_batch_stays(repo, how, by_a_pick, squashed):
    kind, rework, removal = REWORK[how]
    later = [rework] if by_a_pick else []
    backport = Backport(repo, FIXES["file"], FIXES[kind], *later, options=BATCH)
    if not by_a_pick:
        repo.commit("Mend it", rework, backport.branch)
    land(backport, squashed)
    repo.commit("Tidy", removal, "rel")
    assert backport.record()[0] == "undone"
    missing = backport.missing()
    assert backport.fixes[1] in missing and backport.fixes[0] not in missing


@MERGED_OR_SQUASHED
def test_the_pick_that_moved_its_lines_to_another_file_brings_them_back(repo, squashed):
    kind, rework, removal = REWORK["moved to a new file"]
    backport = Backport(repo, FIXES["file"], FIXES[kind], rework, options=BATCH)
    land(backport, squashed)
    repo.commit("Tidy", removal, "rel")
    assert (backport.record()[0], backport.missing()[-1]) == ("undone", backport.fixes[2])


@MERGED_OR_SQUASHED
@pytest.mark.parametrize("steps", [("v2", "v3", "v4"), ("a 7\nv2", "a 7\nv3", "a 7\nv4")])
def test_the_picks_of_one_file_are_told_apart(repo, steps, squashed):
    def version(*values):
        return {"a.c": numbered("a", **dict(zip(("l25", "l7"), values, strict=False)))}

    stack = [version("other", step) for step in steps]
    backport = Backport(repo, version("other"), *stack, options=BATCH)
    land(backport, squashed)
    repo.commit("Tidy", stack[1], "rel")
    assert backport.missing() == backport.fixes[3:]
    repo.commit("Tidy", version("other"), "rel")
    assert backport.missing() == backport.fixes[1:]


MOVED = REWORK["moved to a new file"][1]


@MERGED_OR_SQUASHED
@pytest.mark.parametrize("how", REWORK)
def test_the_next_round_of_the_batch_does_not_pick_it_again(repo, how, squashed):
    kind, rework, _ = REWORK[how]
    backport = Backport(repo, FIXES["file"], FIXES[kind], options=BATCH)
    repo.commit("Mend it", rework, backport.branch)
    land(backport, squashed)
    for _ in range(2):
        backport.ask().expect()
    backport.change_batch(repo.commit("More", {"more.c": "x\n"})).expect()
    assert repo.git("diff", "--name-only", "rel", backport.branch) == "more.c"


@pytest.mark.parametrize(("files", "lost"), [(OLD, False), ({"b.c": None}, True)])
def test_what_the_branch_merged_from_the_target_is_no_work_on_the_pick(repo, files, lost):
    backport = Backport(repo, FIXES["file"], FIXES["addition"], options=BATCH)
    repo.commit("Move it", MOVED, backport.branch)
    repo.commit("Other", {"a.c": numbered("a", l25="other")}, "rel")
    backport.git("merge -q rel")
    land(backport, squashed=False)
    repo.commit("Tidy", files, "rel")
    assert backport.missing() == (backport.fixes[1:] if lost else [])


def test_it_goes_with_the_whole_branch_wherever_its_lines_went(repo):
    backport = Backport(repo, FIXES["addition"])
    for files in (MOVED, {"b.c": None, "c.c": "more\nlines\n    guard\n"}):
        repo.commit("Move it", files, backport.branch)
    land(backport, squashed=False)
    backport.git("revert -m1 HEAD", on="rel")
    assert backport.missing() == backport.fixes


@MERGED_OR_SQUASHED
def test_a_pick_that_builds_on_what_was_lost_is_missing_with_it(repo, squashed):
    untidy = {"a.c": numbered("a", l7="a 7\nguard  ")}
    tidy = {"a.c": numbered("a", l7="a 7\nguard", l15="  a 15")}
    other = {"a.c": numbered("a", l7="a 7\nguard", l15="  a 15", l25="other")}
    backport = Backport(repo, untidy, tidy, other, options=BATCH)
    land(backport, squashed)
    repo.commit("Tidy", {"a.c": numbered("a", l25="other")}, "rel")
    assert backport.missing() == backport.fixes[:2]
    backport.ask().expect()
    assert repo.git("diff", "main", backport.branch) == ""


def test_a_part_of_it_that_the_target_lost_is_picked_again(repo):
    first = {"a.c": numbered("a", l7="a 7\ndebug", l20="fixed"), "b.c": "fix\n"}
    backport = Backport(repo, first, {"a.c": numbered("a", l20="fixed")}, options=BATCH)
    land(backport, squashed=False)
    repo.commit("Tidy", {"b.c": None}, "rel")
    backport.ask().expect()
    assert repo.git("diff", "main", backport.branch) == ""


def test_it_is_picked_again_to_amend_an_earlier_pick_that_is(repo):
    versions = [
        numbered("a", l3="a 3\nhack", l9="fixed"),
        numbered("a", l9="fixed", l15="a 15\nkept", l25="a 25\ndebug"),
        numbered("a", l9="fixed", l15="a 15\nkept"),
    ]
    backport = Backport(repo, *({"a.c": text} for text in versions), options=BATCH)
    land(backport, squashed=False)
    repo.commit("Tidy", {"a.c": numbered("a", l15="a 15\nkept")}, "rel")
    backport.ask().expect()
    assert repo.git("diff", "main", backport.branch) == ""
