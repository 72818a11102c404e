"""Named batches, from the command line."""

from pathlib import Path

import pytest
from support.picking import (
    FIX,
    START,
    backport,
    branches,
    changes,
    clone_of,
    copied,
    fixing,
    missing,
    reverting,
    subjects,
    try_backport,
)
from support.repo import Repo, numbered
from support.sandbox import CONFLICT, FINE, REGRESSION

BRANCH = "backport/rel/batch/1.0.1"
FAILING = '<testcase name="new"><failure message="wrong"/></testcase>'
# Fails on a file that says BROKEN, or where both `left` and `right` are there.
PROJECT = {
    ".regraft.toml": '[platform.cpu]\n[suite.s]\nkind = "command"\nreport = false\nrun = "sh t"\n',
    "t": "! grep -qs BROKEN *.txt && ! { [ -e left ] && [ -e right ]; }\n",
}


@pytest.fixture
def repo(box):
    return Repo(box, START | PROJECT)


def batch(repo, *args, **options):
    return backport(repo, *args, "--batch", "1.0.1", **options)


def rows(result):
    return {row["subject"]: row["status"] for row in result["changes"]}


def test_it_takes_what_applies_grows_and_keeps_resolutions(repo, box):
    first = repo.commit("First", {"1": "1\n"})
    clash = repo.commit("Clash", FIX)
    undone = repo.commit("Undone", {"2": "2\n"})
    repo.commit(reverting("Undone", undone), {"2": None})
    later = repo.commit("Later", {"3": "3\n"})
    repo.commit("Differ", {"a.c": numbered("a", l5="ours")}, "rel")

    start = batch(repo, undone, clash, first, status=CONFLICT)
    assert rows(start) == {"First": "picked", "Clash": "conflict", "Undone": "reverted"}
    assert [row["reason"] for row in start["changes"][:2]] == [None, "in a.c"]
    grown = batch(repo, later, "--drop", undone, status=CONFLICT)
    assert (grown["branch"], repo.id(BRANCH + "~")) == (BRANCH, start["commit"])
    assert [row["commit"] for row in grown["dropped"]] == [undone]

    tree = Path(batch(repo, "--resolve", status=CONFLICT)["work_tree"])
    (tree / "a.c").write_text("resolved\n")
    box.git("-C", tree, "add", "a.c")
    repo.regraft("backport", "--continue", "--no-verify").expect(FINE)
    repo.commit("Meanwhile", {"4": "4\n"}, "rel")
    (again,) = repo.regraft("backport", "--batch", "1.0.1", "--no-verify").json(FINE)["backports"]
    assert changes(repo, again) == {"1": "1\n", "a.c": "resolved\n", "3": "3\n"}
    (change,) = repo.regraft("status").json()["changes"]
    assert rows(change["backports"][0]) == dict.fromkeys(["First", "Clash", "Later"], "picked")


def test_a_pull_request_is_set_aside_whole_and_stays_missing_after_the_batch_lands(repo):
    repo.git("branch", "topic")
    repo.commit("Prepare", {"1": "1\n"}, "topic")
    repo.commit("Clash", FIX, "topic")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge pull request #7 from x/topic", "topic")
    other = repo.commit("Other", {"2": "2\n"})
    repo.commit("Differ", {"a.c": numbered("a", l5="ours")}, "rel")
    result = batch(repo, "#7", other, status=CONFLICT)
    assert changes(repo, result) == {"2": "2\n"}
    repo.git("branch", "-f", "rel", BRANCH)
    assert "landed, 2 left out" in repo.regraft_text("status").expect().out
    assert missing(repo) == ["Prepare", "Clash"]


def test_it_goes_on_after_it_was_squashed_onto_the_target(repo):
    steps = [repo.commit(f"Step {n}", {"a.c": numbered("a", l5=f"{n}")}) for n in range(2)]
    batch(repo, *steps)
    repo.commit("All at once", {"a.c": numbered("a", l5="1")}, "rel")
    for result in (batch(repo, repo.commit("More", {"b.c": "b\n"})), batch(repo)):
        assert rows(result) == {"Step 0": "landed", "Step 1": "present", "More": "picked"}


def test_its_pull_request_grows_under_what_was_pushed_to_it(hub):
    work = hub.work
    work.git("remote", "add", "origin", hub.clone_url)
    first, second = (work.commit(f"Fix {n}", {f"{n}": "x\n"}) for n in range(2))
    hub.push("main")
    batch(work, first, "--push", env={"GITHUB_TOKEN": hub.token})
    work.git("branch", "theirs", BRANCH)
    work.commit("Release 1.0.1", {"VERSION": "1.0.1\n"}, "theirs")
    work.git("push", "-q", hub.bare, f"theirs:{BRANCH}")
    result = batch(work, second, "--push", env={"GITHUB_TOKEN": hub.token})
    [pull] = hub.backports()
    assert pull.sha == result["commit"]
    assert subjects(work, result) == ["Fix 0", "Fix 1", "Release 1.0.1"]
    [table] = hub.said(pull)
    assert f"| {second} | `Fix 1` | picked |" in table
    batch(work, "--retire", "--push", env={"GITHUB_TOKEN": hub.token})
    assert pull.closed_at


def test_prerequisites_and_follow_ups_join_it_unless_they_were_dropped(repo):
    needed = repo.commit("Needed", {"a.c": numbered("a", l5="api")})
    source = repo.commit("Fix", FIX)
    repo.commit(fixing(source), {"1": "1\n"})
    (row,) = batch(repo, source, status=CONFLICT)["changes"]
    assert row["reason"] == f"in a.c; it applies after {needed[:10]} (2 lines)"
    whole = batch(repo, "--with-prerequisites", "--with-follow-ups")
    assert subjects(repo, whole) == ["Needed", "Fix", "Mend it"]
    left = batch(repo, "--drop", needed, "--with-prerequisites", status=CONFLICT)
    assert rows(left) == {"Fix": "conflict", "Mend it": "picked"}
    assert "which rel seems to lack" in left["warnings"][-1]


def test_a_persons_commits_stay_on_top(repo):
    first, second = (repo.commit(f"Fix {n}", {f"{n}": "x\n"}) for n in range(2))
    batch(repo, first)
    repo.commit("Release 1.0.1", {"VERSION": "1.0.1\n"}, BRANCH)
    grown = batch(repo, second)
    assert subjects(repo, grown) == ["Fix 0", "Fix 1", "Release 1.0.1"]
    assert "(Release 1.0.1), which was added by hand, stays on top" in grown["warnings"][0]
    assert subjects(repo, batch(repo, "--drop", first)) == ["Fix 1", "Release 1.0.1"]
    repo.git("branch", "-f", BRANCH, BRANCH + "~2")
    rewritten = repo.commit("All by hand", {"1": "y\n"}, BRANCH)
    assert "rewritten by hand" in try_backport(repo, first, "--batch", "1.0.1").error()
    assert repo.id(BRANCH) == rewritten


def test_culprits_are_found_and_dropped(repo):
    files = [{"left": ""}, {"1.txt": "BROKEN"}, {"2.txt": ""}, {"right": ""}, {"3.txt": ""}]
    commits = [repo.commit(f"Fix {n}", each) for n, each in enumerate(files)]
    words = ("backport", "--onto", "rel", "--batch", "1.0.1")
    (found,) = repo.regraft(*words, *commits).json(REGRESSION)["backports"]
    assert found["culprits"] == [commits[0], commits[1], commits[3]]
    assert found["changes"][3]["blame"] == f"breaks s on cpu, together with {commits[0][:10]}"

    worse = repo.commit("Fix 5", {"4.txt": "BROKEN"})
    (rest,) = repo.regraft(*words, worse, "--drop-culprits").json(FINE)["backports"]
    assert (rest["culprits"], rest["verification"]["conclusion"]) == ([worse], "passed")
    assert subjects(repo, rest) == ["Fix 0", "Fix 2", "Fix 4"]
    assert [row["blame"] for row in rest["changes"]] == [None] * 3


def test_retiring_frees_the_branch_and_the_name(repo):
    first, second = (repo.commit(f"Fix {n}", {f"{n}": "x\n"}) for n in range(2))
    batch(repo, first)
    backport(repo, second)
    assert (
        batch(repo, "--retire")["status"]
        == backport(repo, second, "--retire")["status"]
        == "retired"
    )
    assert (branches(repo), missing(repo)) == ({"main", "rel"}, [])
    assert rows(batch(repo, second)) == {"Fix 1": "picked"}
    assert batch(repo, "--drop", second)["status"] == "retired"
    assert branches(repo) == {"main", "rel"}


def test_bad_requests_change_nothing(repo):
    first, second = (repo.commit(f"Fix {n}", {f"{n}": "x\n"}) for n in range(2))
    tip = batch(repo, first)["commit"]
    for words, said in [
        ((second, "--batch", "a/b"), "cannot name a batch"),
        (("--batch", "other"), "there is no batch other on rel"),
        (("--batch", "1.0.1", "--drop", second), "does not hold"),
        ((first, "--batch", "1.0.1", "--drop", first), "both added and dropped"),
        ((second, "--drop", first), "only a batch"),
        ((first, "--batch", "1.0.1", "--retire"), "--drop takes one out"),
        ((second, "--retire"), "no such backport"),
    ]:
        assert said in try_backport(repo, *words).error()
    assert (repo.id(BRANCH), len(branches(repo))) == (tip, 3)


@pytest.mark.parametrize("fault", ["the build", "new"])
def test_a_broken_build_or_a_new_test_has_a_culprit_too(box, fault):
    config = '[platform.cpu]\nbuild = "[ ! -e bad.c ]"\n[suite.s]\nkind = "command"\nrun = "sh t"\n'
    script = 'echo "<testsuite>$(cat *.case)</testsuite>" >"$REGRAFT_REPORT"\n'
    repo = Repo(box, {".regraft.toml": config, "t": script, "a.case": '<testcase name="old"/>'})
    bad = {"bad.c": ""} if fault == "the build" else {"b.case": FAILING}
    commits = [repo.commit(f"Fix {n}", bad if n == 1 else {f"{n}": ""}) for n in range(3)]
    reply = repo.regraft("backport", *commits, "--batch", "1", "--onto", "rel")
    (found,) = reply.json(REGRESSION)["backports"]
    assert (found["culprits"], found["culprit_problem"]) == ([commits[1]], None)
    assert found["changes"][1]["blame"] == f"breaks {fault} on cpu"


def test_a_dropped_change_leaves_the_branch_when_the_rest_is_present(repo):
    held, bad = repo.commit("Held", {"1": "1\n"}), repo.commit("Bad", {"2": "2\n"})
    repo.commit("Held too", {"1": "1\n"}, "rel")
    batch(repo, held, bad)
    assert batch(repo, "--drop", bad)["status"] == "present"
    assert branches(repo) == {"main", "rel"}


def test_what_is_set_aside_stays_missing_when_trunk_reverts_the_rest(repo):
    other, clash = repo.commit("Other", {"1": "1\n"}), repo.commit("Clash", FIX)
    repo.commit("Differ", {"a.c": numbered("a", l5="ours")}, "rel")
    batch(repo, other, clash, status=CONFLICT)
    repo.commit(reverting("Other", other), {"1": None})
    assert missing(repo) == missing(repo) == ["Clash"]


def test_a_culprit_whose_partner_was_dropped_stays(repo):
    left, right = (repo.commit(name, {name: ""}) for name in ("left", "right"))
    repo.regraft("backport", left, right, "--onto", "rel", "--batch", "1.0.1").expect(REGRESSION)
    assert [row["blame"] for row in batch(repo, "--drop", left)["changes"]] == [None]
    assert rows(batch(repo, "--drop-culprits")) == {"right": "picked"}


def test_a_culprit_that_was_picked_by_hand_cannot_be_dropped(repo):
    good, bad = repo.commit("Good", {"1": ""}), repo.commit("Bad", {"1.txt": "BROKEN"})
    batch(repo, good, bad)
    batch(repo, "--drop", bad)
    own = repo.commit(copied("Bad", bad), {"1.txt": "BROKEN"}, BRANCH)
    reply = repo.regraft("backport", "--batch", "1.0.1", "--drop-culprits")
    assert reply.json(REGRESSION)["backports"][0]["culprits"] == [own]


def test_each_change_is_reverted_where_it_came_from(repo):
    repo.git("branch", "newer")
    first, third = repo.commit("First", {"1": "1\n"}), repo.commit("Third", {"3": "3\n"})
    second = repo.commit("Second", {"2": "2\n"}, "newer")
    repo.commit(reverting("First", first), {"1": None})
    batch(repo, second, "--from", "newer")
    assert rows(batch(repo, first, status=CONFLICT))["First"] == "reverted"
    repo.commit(reverting("Second", second), {"2": None}, "newer")
    result = batch(repo, third, "--from", "main", status=CONFLICT)
    assert rows(result) == {"First": "reverted", "Second": "reverted", "Third": "picked"}


@pytest.mark.parametrize(("later", "status"), [({"l20": "b 20\nguard"}, "landed"), ({}, "picked")])
def test_a_forced_change_that_has_landed_is_picked_again_only_if_it_is_gone(repo, later, status):
    repo.git("branch", "-f", "rel", repo.commit("Before", {"b.c": numbered("b")}))
    batch(repo, repo.commit("Forced", {"b.c": numbered("b", l7="b 7\nguard")}), "--force")
    repo.git("branch", "-f", "rel", BRANCH)
    repo.regraft("status").expect()
    repo.commit("Move it, or take it out", {"b.c": numbered("b", **later)}, "rel")
    result = batch(repo, repo.commit("More", {"1": "1\n"}))
    assert rows(result) == {"Forced": status, "More": "picked"}


def test_an_authors_sign_off_does_not_stand_for_yours(repo):
    batch(repo, repo.commit("Fix\n\nSigned-off-by: An Author <author@example.com>", FIX))
    tip = batch(repo, "--signoff")["commit"]
    assert repo.git("log", "-1", "--format=%B", tip).count("Signed-off-by") == 2


def test_a_push_that_failed_does_not_cost_a_persons_commit(hub):
    work, env = hub.work, {"GITHUB_TOKEN": hub.token}
    work.git("remote", "add", "origin", hub.clone_url)
    fix = work.commit("Fix", {"1": "x\n"})
    hub.push("main")
    picked = batch(work, fix, "--push", env=env)["commit"]
    own = work.commit("Release 1.0.1", {"VERSION": "1.0.1\n"}, BRANCH)
    lock = hub.bare / f"refs/heads/{BRANCH}.lock"
    lock.touch()
    assert try_backport(work, "--batch", "1.0.1", "--push", env=env).status != FINE
    lock.unlink()
    assert batch(work, "--push", env=env)["commit"] == hub.branches()[BRANCH] == own
    hub.git("branch", "-f", BRANCH, picked)
    assert batch(work, "--push", env=env)["commit"] == picked


def test_another_databases_batch_of_that_name_is_left_alone(hub):
    work, env = hub.work, {"GITHUB_TOKEN": hub.token}
    work.git("remote", "add", "origin", hub.clone_url)
    first, second = (work.commit(f"Fix {n}", {f"{n}": "x\n"}) for n in range(2))
    hub.push("main")
    theirs = batch(work, first, "--push", env=env)["commit"]
    other = clone_of(work)
    other.git("remote", "set-url", "origin", hub.clone_url)
    assert "left as it is" in try_backport(other, second, "--batch", "1.0.1", "--push", env=env).out
    batch(other, "--retire", "--push", env=env)
    [pull] = hub.backports()
    assert (hub.branches()[BRANCH], pull.closed_at) == (theirs, None)


def test_a_commit_says_that_it_was_adapted_only_while_it_is(repo):
    source = repo.commit("Fix", {"a.c": numbered("a", l6="fixed")})
    repo.commit("Differ", {"a.c": numbered("a", l5="ours")}, "rel")
    adapted = batch(repo, source, "--adapt")
    assert batch(repo)["commit"] == adapted["commit"]
    assert "Adapted-by" in repo.git("log", "-1", "--format=%B", BRANCH)
    by_hand = repo.git("commit-tree", "-p", "rel", "-m", "By hand", adapted["tree"])
    repo.git("update-ref", f"refs/regraft/resolutions/{source}/rel", by_hand)
    assert (rows(batch(repo)), repo.id(BRANCH + "^{tree}")) == ({"Fix": "picked"}, adapted["tree"])
    assert "Adapted-by" not in repo.git("log", "-1", "--format=%B", BRANCH)


def test_an_adapted_change_is_not_adapted_again_after_a_squash(repo):
    source = repo.commit("Fix", {"a.c": numbered("a", l6="fixed")})
    repo.commit("Differ", {"a.c": numbered("a", l5="ours")}, "rel")
    batch(repo, source, "--adapt")
    repo.commit("All at once", {"a.c": numbered("a", l5="ours", l6="fixed")}, "rel")
    result = batch(repo, repo.commit("More", {"1": "1\n"}))
    assert (subjects(repo, result), rows(result)["Fix"]) == (["More"], "landed")
