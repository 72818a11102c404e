"""Finding the commit that broke a test."""

import pytest
from support.sandbox import UNDECIDED
from support.scripted import BUILT, Scripted, cue


def line_of(box, *steps):
    """One commit after the root for each step: the test's cue, or None for a broken build."""
    repo = Scripted(box, {"T": "P"}, config=BUILT)
    commits = [
        repo.change({"T": step or "P"}, {"build.sh": f"exit {int(not step)}\n"}, name=f"step{n}")
        for n, step in enumerate(steps)
    ]
    return repo, commits


def bisect(repo, *args, test="T"):
    return repo.regraft("bisect", test, "--good", repo.root, "--bad", "main", *args)


@pytest.mark.parametrize("broken", ["F", "PPFPF", cue("F", alone="P")])
def test_the_culprit_is_found(box, broken):
    repo, commits = line_of(box, "P", None, "P", broken, None, broken, broken)
    result = bisect(repo).json()
    assert (result["culprit"], result["candidates"]) == (commits[3], [commits[3]])


def test_commits_that_say_nothing_leave_candidates(box):
    repo, commits = line_of(box, "P", None, "S", cue("F", message="another bug"), "F", "F")
    result = bisect(repo).json()
    assert (result["culprit"], result["candidates"]) == (None, commits[1:5])


def test_a_spent_budget_leaves_candidates(box):
    repo, commits = line_of(box, "P", "P", "F", "F", "F", "F")
    result = bisect(repo, "--max-runs", "3").json()
    assert result["culprit"] is None and commits[2] in result["candidates"]


def test_a_merged_branch_is_searched(box):
    repo = Scripted(box, {"T": "P"})
    repo.commit("Harmless", {"a": "1\n"}, branch="rel")
    culprit = repo.commit("Break", repo.script("side", {"T": "F"}), branch="rel")
    repo.commit("Harmless", {"b": "1\n"}, branch="rel")
    repo.commit("Harmless", {"c": "1\n"})
    repo.git("merge", "-q", "--no-edit", "rel")
    assert bisect(repo).json()["culprit"] == culprit


def test_a_broken_build_can_be_bisected(box):
    repo, commits = line_of(box, "P", None, None)
    assert bisect(repo, test="(build)").json()["culprit"] == commits[1]


def test_a_test_that_is_newer_than_the_bug(box):
    config = 'test_paths = ["run.sh"]\n' + BUILT + "report = false\n"
    repo = Scripted(box, config=config, files={"run.sh": "true\n"})
    culprit = repo.commit("Break", {"bug": "1\n"})
    repo.commit("Add a test", {"run.sh": "test ! -e bug\n"})
    assert bisect(repo, "--with-tests", test="unit").json()["culprit"] == culprit


def test_no_culprit_is_invented(box):
    repo = Scripted(box, {"T": "F", "U": "P"})
    repo.change({"T": "F", "U": "P"})
    assert "good commit" in bisect(repo).json(UNDECIDED)["reason"]
    assert "did not fail" in bisect(repo, "--max-runs", "5", test="U").json(UNDECIDED)["reason"]
    assert "no such test" in bisect(repo, test="Typo").error()
    assert "ancestor" in repo.regraft("bisect", "T", "--good", "main", "--bad", "main~").error()


def test_a_good_tag_on_a_sibling_branch(box):
    repo, commits = line_of(box, "P", "F", "F")
    good = repo.commit("Release", {"version": "1\n"}, "rel")
    assert (
        repo.regraft("bisect", "T", "--good", good, "--bad", "main").json()["culprit"] == commits[1]
    )
    repo.git("branch", "-f", "rel", commits[1])
    good = repo.commit("Release", {"version": "2\n"}, "rel")
    result = repo.regraft("bisect", "T", "--good", good, "--bad", "main").json(UNDECIDED)
    assert "where the branches part" in result["reason"]
