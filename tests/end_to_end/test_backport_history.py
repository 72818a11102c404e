"""`backport`: what is picked, and what history says of it."""

import pytest
from support.picking import (
    BETTER,
    FIX,
    START,
    backport,
    branches,
    changes,
    copied,
    fixing,
    reverting,
    subjects,
    try_backport,
)
from support.repo import Repo, numbered
from support.sandbox import CONFLICT

TRAILER = "Pull Request resolved: https://example.com/owner/project/pull/"
ADDED = {"a.c": numbered("a", l5="a 5\ncheck(size);")}


@pytest.fixture
def repo(box):
    return Repo(box, START)


def merge_pull_request(repo, number, *commits):
    repo.git("branch", "-f", "topic", "main")
    ids = [repo.commit(subject, files, "topic") for subject, files in commits]
    repo.git("merge", "-q", "--no-ff", "-m", f"Merge pull request #{number} from a/b", "topic")
    return ids


@pytest.mark.parametrize(
    "message",
    [
        "Fix (#123)",
        "Fix (GH-123)",
        "PR #123: Fix",
        f"Fix\n\n{TRAILER}123",
        "Fix\r\n\r\nPull-Request-resolved: https://example.com/owner/project/pull/123\r\n",
    ],
)
def test_a_pull_request_is_found_by_its_whole_number(repo, message):
    repo.commit(f"Other (#1234)\n\nSee #123.\n\n{TRAILER}1234", {"b.c": "b\n"})
    source = repo.commit(message, FIX)
    result = backport(repo, "--pr", "123")
    assert (result["sources"], result["branch"]) == ([source], "backport/rel/pr-123")
    assert changes(repo, result) == FIX
    assert "#12 was not found" in try_backport(repo, "#12").error()


def test_a_number_that_two_changes_carry_is_refused(repo):
    first = repo.commit("Theirs (#7)", FIX)
    repo.commit("Between", {"b.c": "b\n"})
    repo.commit("Ours (#7)", {"c.c": "c\n"})
    assert first[:10] in try_backport(repo, "#7").error()


def test_a_merged_pull_request_gives_its_commits(repo):
    ids = merge_pull_request(repo, 7, ("One", FIX), ("Two", BETTER))
    result = backport(repo, "#7")
    assert (result["sources"], subjects(repo, result)) == (ids, ["One", "Two"])

    merge = repo.id("main")
    repo.commit(reverting("Merge pull request #7 from a/b", merge), START)
    assert backport(repo, ids[0], status=CONFLICT)["status"] == "reverted"


def test_a_merge_with_changes_of_its_own_is_picked_whole(repo):
    merge_pull_request(repo, 7, ("One", {"b.c": "b\n"}))
    repo.box.write("repo/a.c", FIX["a.c"])
    repo.git("commit", "-qa", "--amend", "--no-edit")
    assert changes(repo, backport(repo, "#7")) == FIX | {"b.c": "b\n"}


def test_several_changes_make_one_ordered_backport(repo):
    repo.commit("One (#2)", FIX)
    repo.commit("Two (#1)", BETTER)
    result = backport(repo, "#1", "#2")
    assert subjects(repo, result) == ["One (#2)", "Two (#1)"]
    assert backport(repo, "#2", "#1")["commit"] == result["commit"]


@pytest.mark.parametrize(
    "wording",
    [
        'Revert "Fix (#1)"\n\nThis reverts commit {}.',
        "Undo\n\nReverts {}",
        'Revert "Fix (#1)" (#2)',
    ],
)
def test_a_reverted_change_is_refused_unless_forced(repo, wording):
    """pytorch/pytorch#193149."""
    source = repo.commit("Fix (#1)", FIX)
    revert = repo.commit(wording.format(source), START)
    result = backport(repo, "#1", status=CONFLICT)
    assert (result["status"], result["reverted_by"]) == ("reverted", [revert])
    assert branches(repo) == {"main", "rel"}
    assert changes(repo, backport(repo, "#1", "--force")) == FIX

    repo.commit(copied("Fix", source), FIX, "rel")
    assert revert[:10] in backport(repo, "#1", status=CONFLICT)["warnings"][0]


@pytest.mark.parametrize("wording", ["Fix (#1)", "Fix (#3)", "Reland #1", "Again\n\nReverts {}"])
def test_a_reland_stands_in(repo, wording):
    source = repo.commit("Fix (#1)", FIX)
    revert = repo.commit(reverting("Fix (#1)", source), START)
    reland = repo.commit(wording.format(revert), BETTER)
    assert backport(repo, source)["sources"] == [reland]
    repo.commit(reverting("Once more", reland), START)
    assert backport(repo, source, status=CONFLICT)["status"] == "reverted"


def test_force_takes_only_the_last_of_several_landings(repo):
    for files in (FIX, BETTER):
        last = repo.commit(f"Fix\n\n{TRAILER}1", files)
        repo.commit(reverting("Fix", last), START)
    result = backport(repo, "#1", "--force")
    assert (result["sources"], changes(repo, result)) == ([last], BETTER)


def test_the_same_subject_is_no_reland(repo):
    source = repo.commit("Fix a typo", FIX)
    repo.commit(reverting("Fix a typo", source), START)
    repo.commit("Fix a typo", {"README": "The project.\n"})
    assert backport(repo, source, status=CONFLICT)["status"] == "reverted"


def test_follow_ups_are_listed_and_taken(repo):
    source = repo.commit("Fix (#1)", FIX)
    first = repo.commit(fixing(source), BETTER)
    second = repo.commit(f"More\n\nThe leak was introduced\nin {first[:8]}.", {"b.c": "b\n"})
    undone = repo.commit("Follow-up to #1", {"c.c": "c\n"})
    repo.commit(reverting("Follow-up to #1", undone), {"c.c": None})
    repo.commit("Like #1, but elsewhere", {"d.c": "d\n"})
    assert backport(repo, "#1")["follow_ups"] == [first, second]
    result = backport(repo, "#1", "--with-follow-ups")
    assert (result["sources"], result["follow_ups"]) == ([source, first, second], [])


def test_a_follow_up_of_what_the_branch_lacks_says_so(repo):
    cause = repo.commit("Fix", {"b.c": "b\n"})
    source = repo.commit(fixing(cause), FIX)
    (warning,) = backport(repo, source)["warnings"]
    assert f"follows up {cause[:10]} (Fix), which rel seems to lack" in warning
    assert backport(repo, cause, source)["warnings"] == []


@pytest.mark.parametrize(
    ("matched_by", "message", "files"),
    [
        ("origin_line", copied("Adapted", "{}"), BETTER),
        ("origin_line", "Adapted\n\n[ Upstream commit {} ]", BETTER),
        ("patch_id", "Another name", FIX),
        ("pull_request", "[rel] Fix (#1) (#9)", BETTER),
    ],
)
def test_a_change_is_present_however_it_got_there(repo, matched_by, message, files):
    """korthout/backport-action#457."""
    source = repo.commit("Fix (#1)", FIX)
    copy = repo.commit(message.format(source), files, "rel")
    repo.commit("Build on it", {"a.c": numbered("a", l5="later")}, "rel")
    result = backport(repo, source)
    assert (result["status"], result["matched_by"]) == ("present", matched_by)
    assert result["present"][0]["commit"] == copy
    assert branches(repo) == {"main", "rel"}


def test_a_copy_counts_though_the_release_was_merged_back(repo):
    source = repo.commit("Fix", FIX)
    repo.commit(copied("Adapted", source), BETTER, "rel")
    repo.git("merge", "-q", "--strategy=ours", "-m", "Merge the release", "rel")
    assert backport(repo, source)["matched_by"] == "origin_line"


def test_an_inherited_change_is_present_though_trunk_replaced_it(repo):
    source = repo.commit("Add", {"b.c": numbered("b")})
    repo.commit("Drop it again", {"b.c": None})
    repo.git("branch", "-f", "rel", "main")
    assert backport(repo, source)["matched_by"] == "ancestry"


def test_a_squashed_series_is_present(repo):
    sources = [repo.commit("One", FIX), repo.commit("Two", BETTER)]
    repo.commit("Both", BETTER, "rel")
    assert backport(repo, *sources)["matched_by"] == "content"


def test_the_same_edit_of_a_twin_function_is_not_present(box):
    def twins(*checked):
        plain, fixed = numbered("x"), numbered("x", l15="x 15\ncheck(size);")
        parts = (f"{name}:\n{fixed if name in checked else plain}" for name in ("load", "store"))
        return {"a.c": "".join(parts)}

    repo = Repo(box, twins())
    first = repo.commit("Check loads", twins("load"))
    second = repo.commit(f"Check stores\n\nFollow-up to {first}.", twins("load", "store"))
    repo.commit("Take the check of loads", twins("load"), "rel")
    result = backport(repo, first)
    assert (result["status"], result["follow_ups"]) == ("present", [second])
    assert changes(repo, backport(repo, second)) == twins("load", "store")


def test_a_copy_in_another_place_is_not_applied_twice(repo):
    source = repo.commit("Check", ADDED)
    repo.commit(copied("Check", source), {"a.c": numbered("a", l20="a 20\ncheck(size);")}, "rel")
    result = backport(repo, source)
    assert result["status"] == "present"
    assert "repeat its lines" in result["warnings"][0]
    assert backport(repo, source, "--force")["status"] == "picked"


@pytest.mark.parametrize(
    "undoing", [reverting("Fix", "{copy}"), reverting("Fix", "{source}"), "Oops"]
)
@pytest.mark.parametrize("inherited", [False, True])
def test_a_change_that_the_branch_undid_is_picked_again(repo, undoing, inherited):
    source = copy = repo.commit("Fix", FIX)
    if inherited:
        repo.git("branch", "-f", "rel", source)
    else:
        copy = repo.commit(copied("Fix", source), FIX, "rel")
    repo.commit(undoing.format(copy=copy, source=source), START, "rel")
    assert changes(repo, backport(repo, source)) == FIX


@pytest.mark.parametrize("quoted", [False, True])
def test_an_undone_change_that_now_conflicts_is_a_conflict(repo, quoted):
    source = repo.commit("Fix", FIX)
    copy = repo.commit(copied("Fix", source), FIX, "rel")
    undoing = reverting("Fix", copy)
    repo.commit(copied(undoing, source) if quoted else undoing, START, "rel")
    repo.commit("Other", {"a.c": numbered("a", l5="other")}, "rel")
    assert backport(repo, source, status=CONFLICT)["status"] == "conflict"


@pytest.mark.parametrize("message", ["Fix", copied("Fix", "{}")])
def test_the_rest_of_a_partial_copy_is_picked(repo, message):
    whole = {"a.c": numbered("a", l5="a 5\ncheck(size);", l20="a 20\ncheck(size);")}
    source = repo.commit("Fix", whole)
    repo.commit(message.format(source), ADDED, "rel")
    result = backport(repo, source)
    assert changes(repo, result) == whole
    assert result["warnings"]


def test_a_subject_or_a_number_alone_is_only_a_guess(repo):
    source = repo.commit("Fix a leak (#1)", FIX)
    other = repo.commit("[rel] Fix a leak (#1)", {"b.c": "b\n"}, "rel")
    result = backport(repo, source)
    assert changes(repo, result) == FIX
    assert result["guesses"] == [{"source": source, "commit": other, "matched_by": "subject"}]


def test_naming_the_pull_request_does_not_make_a_copy(repo):
    source = repo.commit("Fix (#1)", FIX)
    repo.commit("Work around #1 for now", BETTER, "rel")
    assert backport(repo, source, status=CONFLICT)["status"] == "conflict"


def test_a_copy_of_the_first_landing_is_not_the_reland(repo):
    source = repo.commit("Fix (#1)", FIX)
    repo.commit("Fix (#1)", FIX, "rel")
    repo.commit(reverting("Fix (#1)", source), START)
    repo.commit("Fix (#1)", BETTER)
    assert backport(repo, "#1", status=CONFLICT)["status"] == "conflict"


def test_trunk_must_share_history_with_the_target(repo):
    source = repo.commit("Fix", FIX)
    repo.git("branch", "island", repo.git("commit-tree", "-m", "Alone", "main^{tree}"))
    assert "shares no history" in try_backport(repo, source, "--from", "island").error()
    assert "nowhere" in try_backport(repo, source, onto="nowhere").error()
    assert not (repo.path / ".git/regraft").exists()
