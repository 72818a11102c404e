"""`regraft backport --push`, against the fake GitHub."""

import pytest
from support.sandbox import BAD_INPUT, CONFLICT, FINE, REGRESSION, UNDECIDED


@pytest.fixture
def push(hub):
    hub.work.git("remote", "add", "origin", hub.clone_url)

    def run(change, *options, token=hub.token):
        words = ("backport", change, "--onto", "rel", "--push", *options)
        return hub.work.regraft(*words, env={"GITHUB_TOKEN": token})

    return run


def land(hub, files):
    commit = hub.work.commit("Fix", files)
    hub.push("main")
    return commit


def test_a_regression_is_published_red_and_unpushed_work_stays_home(hub, push):
    fix = land(hub, {"value.txt": "BROKEN\n"})
    hub.work.commit("Not for anybody yet", {"private.c": "x\n"}, "rel")
    [result] = push(fix).json(REGRESSION)["backports"]
    [pull] = hub.backports()
    assert result["published"]["number"] == pull.number
    assert (pull.title, pull.commits) == ("[rel] Fix", [result["commit"]])
    assert pull.body.startswith(f"Backport of {fix} ")
    assert hub.states(pull.sha) == {"regraft": "failure", "regraft/cpu": "failure"}
    assert len(hub.said(pull)) == 1
    assert hub.token not in (hub.work.path / ".git/config").read_text()


def test_asking_again_moves_our_own_branch_and_nobody_elses(hub, push):
    fix = land(hub, {"value.txt": "two\n"})
    push(fix, "--no-verify").expect(FINE)
    moved = hub.work.commit("Move on", {"other.c": "x\n"}, "rel")
    hub.push("rel")
    push(fix, "--no-verify").expect(FINE)
    [pull] = hub.backports()
    assert hub.git("rev-parse", f"{pull.sha}^") == moved

    theirs = hub.git("commit-tree", "-m", "A colleague's", "-p", pull.sha, f"{pull.sha}^{{tree}}")
    hub.git("update-ref", f"refs/heads/{pull.head}", theirs)
    assert "left as it is" in push(fix).error(UNDECIDED)
    assert (hub.branches()[pull.head], hub.statuses) == (theirs, [])


def test_a_narrowed_run_sets_no_status(hub, push):
    push(land(hub, {"value.txt": "two\n"}), "--platform", "cpu").expect(FINE)
    assert (hub.statuses, len(hub.said(*hub.backports()))) == ([], 1)


def test_a_conflict_is_published_only_once_resolved(box, hub, push):
    hub.work.commit("Differ", {"value.txt": "other\n"}, "rel")
    hub.push("rel")
    fix = land(hub, {"value.txt": "two\n"})
    [result] = push(fix, "--resolve").json(CONFLICT)["backports"]
    assert (result["published"], hub.backports()) == (None, [])

    box.write(f"{result['work_tree']}/value.txt", "both\n")
    box.git("-C", result["work_tree"], "add", "value.txt")
    words = ("-C", result["work_tree"], "backport", "--continue", "--push")
    box.regraft(*words, env={"GITHUB_TOKEN": hub.token}).expect(FINE)
    [pull] = hub.backports()
    assert (hub.git("show", f"{pull.sha}:value.txt"), hub.states(pull.sha)["regraft"]) == (
        "both",
        "success",
    )


@pytest.mark.parametrize("token", ["", "wrong", "two\nlines"])
def test_a_bad_token_is_refused_before_anything_is_picked(hub, push, token):
    assert "GITHUB_TOKEN" in push(land(hub, {"value.txt": "two\n"}), token=token).error(BAD_INPUT)
    assert hub.work.git("branch", "--list", "backport*") == ""
