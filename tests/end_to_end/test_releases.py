"""`candidates`, `carry`, `notes`, and the advice that a fix is not needed."""

import pytest
from support.picking import (
    BETTER,
    FIX,
    START,
    backport,
    changes,
    copied,
    fixing,
    reverting,
    try_backport,
)
from support.repo import Repo, numbered
from support.sandbox import CONFLICT, FINE


@pytest.fixture
def repo(box):
    return Repo(box, START | {"b.c": numbered("b")})


def candidates(repo, *args):
    rows = repo.regraft("candidates", "--onto", "rel", *args).json()["candidates"]
    return {row["commit"]: row for row in rows}


def carried(repo, status=FINE):
    """Of the patches of `rel`, on `main`."""
    rows = repo.regraft("carry", "rel", "--onto", "main").json(status)["patches"]
    return [row["status"] for row in rows]


def test_candidates_leave_out_what_is_marked_present_or_reverted(repo):
    taken = repo.commit("Fix", FIX)
    repo.commit(copied("Fix", taken), FIX, "rel")
    undone = repo.commit("Fix a crash", {"u.c": "u\n"})
    repo.commit(reverting("Fix a crash", undone), {"u.c": None})
    repo.commit("Fix a leak", {"same.c": "s\n"})
    repo.commit("A squash", {"same.c": "s\n", "b.c": numbered("b", l9="ours")}, "rel")
    marked = repo.commit("Fix a race", {"m.c": "m\n"})
    repo.regraft("mark", marked, "--onto", "rel", "--wont-fix").json()
    follow_up = repo.commit(fixing(taken), BETTER)
    feature = repo.commit("Add a mode", {"b.c": numbered("b", l9="theirs")})
    elsewhere = repo.commit("Tune", {"lib/t.c": "t\n"})
    repo.git("branch", "rel-2", repo.root)
    repo.commit(copied("Tune", elsewhere), {"lib/t.c": "t\n"}, "rel-2")

    rows = candidates(repo)
    assert [(commit, row["applies"]) for commit, row in rows.items()] == [
        (elsewhere, True),
        (follow_up, True),
        (feature, False),
    ]
    assert rows[elsewhere]["reasons"][0] == "it went to rel-2"
    assert rows[follow_up]["reasons"][0] == f"it amends {taken[:10]}, which the branch has"
    assert list(candidates(repo, "--limit", "1")) == [elsewhere]
    assert list(candidates(repo, "--path", "lib", "--path", "b.*")) == [elsewhere, feature]
    assert list(candidates(repo, "--grep", "^ADD", "--until", "2025-06-15")) == [feature]
    assert candidates(repo, "--since", "2025-06-16") == {}
    for option, value in [("--since", "2025-02-30"), ("--grep", "("), ("--label", "bug")]:
        assert option in repo.regraft("candidates", "--onto", "rel", option, value).error()


def test_carry_tries_each_patch_on_those_before_it(repo):
    repo.commit("Ours", FIX, "rel")
    repo.commit("On top of it", BETTER, "rel")
    trial = repo.commit("Trial", {"t.c": "t\n"}, "rel")
    repo.commit(reverting("Trial", trial), {"t.c": None}, "rel")
    repo.commit("Theirs", {"b.c": numbered("b", l1="x")})
    assert carried(repo) == ["applies", "applies", "reverted", "reverted"]
    reply = repo.regraft("carry", "rel", "--onto", "main", "--batch", "ours", "--no-verify")
    (batch,) = reply.json()["backports"]
    assert changes(repo, batch, "main") == BETTER


def test_carry_finds_a_series_in_a_squash_that_was_built_on(repo):
    repo.commit("Ours", FIX, "rel")
    repo.commit("On top of it", BETTER, "rel")
    repo.commit("All at once", {"a.c": numbered("a", l5="fixed properly", l6="more"), "c.c": "c\n"})
    assert carried(repo) == ["present", "present"]
    repo.commit("Rework", {"a.c": numbered("a", l5="reworked", l6="more")})
    assert carried(repo) == ["present", "present"]
    repo.commit("Back, without a word", {"a.c": numbered("a", l6="more")})
    assert carried(repo, CONFLICT) == ["conflict", "conflict"]


@pytest.mark.parametrize(
    ("more", "status"),
    [({}, "present"), ({"l20": "our own fix"}, "conflict"), ({"l6": "our own fix"}, "conflict")],
)
def test_carry_takes_an_adapted_pick_as_present_only_if_it_adds_nothing(repo, more, status):
    source = repo.commit("Fix", FIX)
    repo.commit(copied("Fix", source), {"a.c": numbered("a", l5="adapted", **more)}, "rel")
    assert carried(repo, FINE if status == "present" else CONFLICT) == [status]


def test_carry_says_where_a_copy_has_other_lines(repo):
    patch = repo.commit("Fix", FIX, "rel")
    repo.commit(copied("Fix", patch), BETTER)
    (row,) = repo.regraft("carry", "rel", "--onto", "main").json()["patches"]
    assert row["reason"].endswith("has others for 1 line of it: compare them")


def test_carry_needs_every_line_of_a_namesake(repo):
    repo.commit("Fix", {"a.c": numbered("a", l5="fixed", l20="check")}, "rel")
    repo.commit("Fix", {"a.c": numbered("a", l5="fixed", l20="log")})
    assert carried(repo, CONFLICT) == ["conflict"]


def test_carry_loses_no_mode_and_no_binary_file(repo):
    (repo.path / "a.c").chmod(0o755)
    repo.git("switch", "-q", "rel")
    (repo.path / "a.c").write_text(FIX["a.c"])
    repo.git("commit", "-qam", "Fix")
    binary = repo.commit("Add a table", {"t.bin": b"\0ours"})
    repo.git("switch", "-q", "main")
    repo.commit("Fix", FIX)
    repo.commit("Build on it", {"a.c": numbered("a", l5="fixed", l6="more")})
    repo.commit(copied("Add a table", binary), {"t.bin": b"\0theirs"})
    assert carried(repo, CONFLICT) == ["conflict", "conflict"]


def test_carry_trusts_no_subject_and_no_reverted_copy(repo):
    repo.commit("Fix", FIX, "rel")
    repo.commit("Fix", BETTER)
    source = repo.commit("Other", {"b.c": numbered("b", l5="x")})
    repo.commit(copied("Other", source), {"b.c": numbered("b", l5="x")}, "rel")
    repo.commit(reverting("Other", source), {"b.c": numbered("b", l6="y")})
    assert carried(repo, CONFLICT) == ["conflict", "conflict"]


def test_carry_keeps_the_revert_of_what_the_new_release_has(repo):
    source = repo.commit("Fix", FIX)
    copy = repo.commit(copied("Fix", source), FIX, "rel")
    repo.commit(reverting("Fix", copy), START, "rel")
    assert carried(repo) == ["present", "applies"]


def test_notes_trace_changes_and_keep_text_as_text(repo):
    repo.git("switch", "-q", "-c", "topic")
    merged = repo.commit("Mend the tail", FIX)
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "topic", "-m", "Merge pull request #41 from a/topic")
    unnamed = repo.commit("Tune (#42)", {"t.c": "t\n"})
    first = repo.commit(copied("Mend the tail (#90)", merged), FIX, "rel")
    repo.commit("Another name", {"t.c": "t\n"}, "rel")
    trial = repo.commit("Trial", {"u.c": "u\n"}, "rel")
    repo.commit(reverting("Trial", trial), {"u.c": None}, "rel")
    repo.commit("1. Ping @all <b>at</b> www.x.test, [a](b) (#91)", {"v.c": "v\n"}, "rel")

    notes = repo.regraft("notes", f"{repo.root}..rel").json()
    assert [(row["source"], row["pull_request"]) for row in notes["changes"]] == [
        (merged, 41),
        (unnamed, 42),
        (None, 91),
    ]
    assert notes["reverted"] == [trial]
    lines = repo.regraft_text("notes", f"{repo.root}..rel", "--markdown").expect().out.splitlines()
    author = repo.git("log", "-1", "--format=%an", first)
    assert lines[0].endswith(f"(#41, by {author}, {first[:10]}, from {merged[:10]})")
    assert lines[2].startswith("- `1.` Ping `@all` `<b>at</b>` `www.x.test,` `[a](b)` (#91, ")
    assert "older release" in repo.regraft("notes", f"rel..{repo.root}").error()
    assert "range" in repo.regraft("notes", "rel").error()


def test_notes_keep_a_subjects_own_code_spans(repo):
    repo.commit("Keep `python -bb` and ``a_b`` but `x` y` ` @all `z", {"v.c": "v\n"}, "rel")
    notes = repo.regraft_text("notes", f"{repo.root}..rel", "--markdown").expect().out
    assert notes.startswith(
        "- Keep `python -bb` and `a_b` but `x` `` y` `` `` ` `` `@all` `` `z `` ("
    )


def test_a_fix_of_code_that_the_branch_never_had_is_probably_not_needed(repo):
    cause = repo.commit("Add a path", {"a.c": numbered("a", l5="a 5\nif (fast)\nrun(1)\nend")})
    silent = repo.commit("Mend", {"a.c": numbered("a", l5="a 5\nif (fast)\nrun(2)\nend")})
    edit = repo.commit("Edit", {"b.c": numbered("b", l5="edited")})
    needed = repo.commit("Mend an old line", {"b.c": numbered("b", l5="mended")})
    named = repo.commit(f"Mend\n\nIntroduced by xla {edit[:7]}.", {"b.c": numbered("b", l5="x")})
    assert cause[:10] in backport(repo, silent, status=CONFLICT)["not_needed"]
    assert backport(repo, needed, status=CONFLICT)["not_needed"] is None
    said = repo.regraft_text("backport", "--no-verify", named, "--onto", "rel").expect(CONFLICT).out
    assert "probably not needed" in said and f"amends {edit[:10]}" in said
    assert f"regraft mark {named} --onto rel --wont-fix" in said


@pytest.mark.parametrize("says_so", [True, False])
def test_a_merge_is_needed_if_a_commit_of_it_mends_what_the_branch_has(repo, says_so):
    repo.commit("Rework", {"a.c": numbered("a", l5="a 5\nif (fast)\nrun(1)\nend")})
    repo.git("branch", "topic")
    mended = {"a.c": numbered("a", l5="a 5\nif (fast)\nrun(2)\nend")}
    repo.commit(fixing(repo.root) if says_so else "Mend", mended, "topic")
    repo.git("merge", "-q", "--no-ff", "--no-commit", "topic")
    merge = repo.commit("Mend (#5)", {"notes.md": "Only the merge has this.\n"})
    result = backport(repo, "#5", status=CONFLICT)
    assert result["sources"] == [merge]
    assert (result["not_needed"] is None) == says_so


def test_a_merges_own_commits_are_not_taken_for_its_prerequisites(repo):
    repo.git("branch", "topic")
    edit = repo.commit("Edit", {"b.c": numbered("b", l5="edited")})
    repo.commit("Mend", {"b.c": numbered("b", l5="mended")}, "topic")
    repo.git("merge", "-q", "--no-commit", "--strategy=ours", "topic")
    repo.commit("Mend (#5)", {"b.c": numbered("b", l5="edited and mended")})
    assert backport(repo, "#5", status=CONFLICT)["prerequisites"] == [edit]


def test_a_reland_is_needed_and_so_is_its_fix_where_the_first_landing_was_picked(repo):
    first = repo.commit("Fix", FIX)
    revert = repo.commit(reverting("Fix", first), START)
    again = repo.commit(f'Reapply "Fix"\n\nThis reverts commit {revert}.', BETTER)
    mend = repo.commit(fixing(again), {"b.c": numbered("b", l5="mended")})
    assert backport(repo, again)["not_needed"] is None
    assert again[:10] in backport(repo, mend)["not_needed"]
    repo.commit(copied("Fix", first), FIX, "rel")
    assert backport(repo, mend)["not_needed"] is None


def test_the_rest_of_a_fix_that_the_branch_needs_is_needed(repo):
    half = repo.commit(fixing(repo.root), FIX)
    rest = repo.commit(fixing(half), BETTER)
    assert backport(repo, rest, status=CONFLICT)["not_needed"] is None


def test_an_imported_pull_request_goes_by_its_number_in_a_fork(repo):
    repo.git("remote", "add", "origin", "https://example.invalid/fork/b.git")
    imported = "Imported from GitHub PR https://example.invalid/a/b/pull/7"
    source = repo.commit(f"PR #7: Fix\n\n{imported}", FIX)
    result = backport(repo, "#7")
    assert (result["sources"], result["branch"]) == ([source], "backport/rel/pr-7")


def test_moved_code_may_hold_the_bug(repo):
    repo.commit("Split", {"a.c": numbered("a")[:-50], "c.c": numbered("a")[-50:]})
    fix = repo.commit("Mend", {"c.c": numbered("a", l28="mended")[-52:]})
    assert backport(repo, fix, status=CONFLICT)["not_needed"] is None


def test_a_projects_own_wordings_and_change_ids(repo):
    source = repo.commit("Fix\n\nReview: R7\nChange-Id: I0123456789", FIX)
    assert "was not found" in try_backport(repo, "#7").error()
    repo.box.write(repo.path / ".regraft.toml", "landing_patterns = ['^Review: R(\\d+)$']\n")
    assert backport(repo, "#7")["sources"] == [source]
    repo.commit("[rel] Other words\n\nChange-Id: I0123456789", BETTER, "rel")
    assert backport(repo, f"https://example.com/a/b/commit/{source}")["matched_by"] == "change_id"
    repo.box.write(repo.path / ".regraft.toml", "origin_patterns = ['Taken']\n")
    assert "one group" in try_backport(repo, source).error()


@pytest.mark.parametrize("shared_database", [False, True])
def test_a_clone_keeps_its_records_when_it_is_renamed(repo, shared_database):
    db = ["--db", repo.box.dir / "all.db"] if shared_database else []
    source = repo.commit("Fix", FIX)
    repo.regraft(*db, "mark", source, "--onto", "rel", "--present").json()
    repo.path = repo.path.rename(repo.box.dir / "renamed")
    assert backport(repo, source, *db)["matched_by"] == "mark"
    if not shared_database:
        repo.git("remote", "add", "origin", "https://example.invalid/a/b.git")
        assert backport(repo, source)["matched_by"] == "mark"
        repo.git("remote", "set-url", "origin", "https://example.invalid/another/b.git")
        assert backport(repo, source)["status"] == "picked"


def test_a_clone_whose_settings_cannot_be_written_keeps_its_records(repo):
    source = repo.commit("Fix", FIX)
    (repo.path / ".git/config.lock").touch()
    repo.regraft("mark", source, "--onto", "rel", "--present").json()
    assert backport(repo, source)["matched_by"] == "mark"
    assert "regraft" not in (repo.path / ".git/config").read_text()
