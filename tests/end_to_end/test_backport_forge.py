"""`backport` asks the forge what landed only where history cannot say."""

import pytest
from support.loopback import Response, Server
from support.picking import backport, clone_of, subjects, try_backport
from support.sandbox import UNDECIDED

PARTS = [{"one.c": "1\n"}, {"two.c": "2\n"}, {"three.c": "3\n"}]


@pytest.fixture
def work(hub):
    hub.work.git("remote", "add", "origin", hub.clone_url)
    hub.box.env["GITHUB_TOKEN"] = hub.token
    return hub.work


def questions(hub):
    return [(r.method, r.target) for r in hub.api.requests if "/pulls/" in r.target]


def test_a_rebased_pull_request_gives_each_of_its_commits(hub, work):
    """sorenlouv/backport#417: the forge names only the last one."""
    pull = hub.propose("Fix", PARTS)
    work.commit("Somebody else's", {"other.c": "x\n"})
    hub.merge(pull, "rebase")
    work.commit("Later", {"later.c": "x\n"})
    result = backport(work, f"#{pull.number}")
    assert subjects(work, result) == ["Fix", "Fix, part 1", "Fix, part 2"]
    assert {method for method, _ in questions(hub)} == {"GET"}


def test_a_squash_that_lost_its_number_gives_one_commit(hub, work):
    """sorenlouv/backport#417: one parent alone does not tell a squash from a rebase."""
    pull = hub.propose("Fix", PARTS)
    work.commit("Somebody else's", {"other.c": "x\n"})
    work.git("merge", "-q", "--squash", pull.head)
    pull.merge_commit = work.commit("All of the fix", {})
    pull.events.append({"event": "merged", "commit_id": pull.merge_commit})
    hub.push("main")
    hub.close(pull)
    assert backport(work, f"#{pull.number}")["sources"] == [pull.merge_commit]


@pytest.mark.parametrize(("how", "count"), [("squash", 1), ("merge", 3)])
def test_the_forge_is_not_asked_what_history_knows(hub, work, how, count):
    pull = hub.propose("Fix", PARTS)
    hub.merge(pull, how)
    assert len(backport(work, f"#{pull.number}")["sources"]) == count
    assert questions(hub) == []


@pytest.mark.parametrize("how", ["squash", "rebase", "push"])
def test_of_more_commits_than_github_lists_only_a_squash_is_taken(hub, work, how):
    pull = hub.propose("Fix", PARTS)
    if how == "squash":
        work.git("merge", "-q", "--squash", pull.head)
        work.commit("All of the fix", {})
    elif how == "rebase":
        work.commit("Somebody else's", {"other.c": "x\n"})
        work.git("cherry-pick", f"main..{pull.head}")
    else:
        work.git("merge", "-q", "--ff-only", pull.head)
    pull.merge_commit = work.id("main")
    pull.commits *= 100
    work.git("branch", "-D", pull.head)
    hub.push("main")
    hub.close(pull)
    clone = clone_of(work)  # It lacks the commits as they were written.
    clone.git("remote", "set-url", "origin", hub.clone_url.replace("//", f"//me:{hub.token}@"))
    if how == "squash":
        assert backport(clone, "#1")["sources"] == [pull.merge_commit]
    else:
        assert "300 commits and GitHub lists only 250" in try_backport(clone, "#1").error()


def test_github_api_url_is_only_for_its_own_server(hub, work):
    hub.merge(hub.propose("Fix", PARTS), "rebase")
    asked = []
    other = Server(lambda request: asked.append(request.target) or Response(404))
    hub.box.cleanups.append(other.close)
    variables = {"GITHUB_API_URL": f"{other.url}/api/v3"}
    assert len(backport(work, "#1", env=variables)["sources"]) == 3
    assert asked == []

    # A path tells nothing. A person who sets the variable means it; Actions sets it regardless.
    work.git("remote", "set-url", "origin", hub.bare)
    variables = {"GITHUB_API_URL": f"{hub.api.url}/api/v3"}
    assert len(backport(work, "#1", env=variables)["sources"]) == 3
    variables["GITHUB_SERVER_URL"] = hub.api.url
    assert "was not found" in try_backport(work, "#1", env=variables).error()


def test_what_has_not_landed_is_refused_with_the_reason(hub, work):
    pull = hub.propose("Fix", PARTS[0])
    assert "still open" in try_backport(work, f"#{pull.number}").error()
    hub.close(pull)
    assert "closed without a merge" in try_backport(work, f"#{pull.number}").error()
    assert "#99 was not found" in try_backport(work, "#99").error()


def test_a_forge_that_cannot_be_reached_is_not_the_users_mistake(hub, work):
    hub.api.close()
    assert "cannot reach" in try_backport(work, "#1").error(UNDECIDED)
