"""What GitHub's own documents say can happen to a repository and to its credentials."""

import pytest
from support.loopback import json_response
from support.repo import Repo
from support.service import PASSED


def verdicts(hub, sha):
    checks = {r["name"]: r.get("conclusion") for r in hub.check_runs if r["head_sha"] == sha}
    return hub.states(sha) | checks


def test_a_pull_request_that_was_submitted_too_quickly_is_made_later(hub, service):
    errors = [{"resource": "Issue", "code": "custom", "message": "was submitted too quickly"}]
    reply = json_response({"message": "Validation Failed", "errors": errors}, 422)
    hub.api.fault("POST", "/pulls$", lambda act: reply)
    source = hub.propose("Fix", {"value.txt": "two\n"})
    hub.merge(source)
    hub.label(source, "backport rel")
    [job] = service.wait_for(lambda: [j for j in service.jobs("backport") if j["error"]], "the 422")
    assert job["state"] == "queued"
    service.stop()
    service.start().settle()  # A restart spares this test the minute's wait.
    assert len(hub.backports()) == 1


def test_an_app_fetches_a_private_submodule_after_its_tokens_have_expired(box, hub, site):
    library = Repo(box, {"part.txt": "here\n"}, name="library")
    modules = f'[submodule "lib"]\npath = lib\nurl = {hub.host("example/library", library)}\n'
    (hub.work.path / "lib").mkdir()
    hub.work.git("update-index", "--add", "--cacheinfo", f"160000,{library.root},lib")
    hub.work.commit("Use it", {".gitmodules": modules, "check.sh": "grep here lib/part.txt\n"})
    hub.work.git("branch", "release/1")
    hub.push("main", "release/1")
    waiting, free = box.dir / "waiting", box.dir / "free"
    queue = f'touch {waiting}; until [ -e {free} ]; do sleep 0.05; done; exec "$@"'
    site.runner["command"] = ["sh", "-c", queue, "queue"]
    site.sign_in_as_app()
    hub.api.app_token_seconds = 60
    site.start().settle()

    pull = hub.propose("Fix", {"value.txt": "two\n"}, base="release/1")
    site.wait_for(waiting.exists, "the job to wait for its runner")
    hub.api.tokens.clear()
    free.touch()
    site.settle()
    assert verdicts(hub, pull.sha) == PASSED
    for grant in hub.api.grants.values():
        assert grant in ({"repositories": ["project"]}, {"permissions": {"contents": "read"}})


@pytest.mark.parametrize("as_app", [False, True], ids=["token", "app"])
def test_a_repository_that_is_transferred_and_renamed(hub, site, as_app):
    if as_app:
        site.sign_in_as_app()
    site.start().settle()
    hub.rename("foundation/renamed")
    hub.api.tokens &= {hub.token}
    source = hub.propose("Fix", {"value.txt": "two\n"})
    trailer = "Pull Request resolved: https://github.com/foundation/renamed/pull/1"
    hub.work.commit(f"Fix\n\n{trailer}", {"value.txt": "two\n"})
    hub.push("main")
    hub.close(source)
    for _ in range(2):  # The second time must find the pull request that the first made.
        hub.comment(source, "/backport rel")
        site.settle()
    [backport] = hub.backports()
    assert verdicts(hub, backport.sha) == PASSED
    assert hub.api.count("POST", "/pulls$") == 1
    assert site.events("delivery_refused") == []
    assert hub.deliver("ping", {"repository": {"full_name": "foundation/other", "id": 1}}) == 401


@pytest.mark.parametrize(
    ("old", "new"), [("release/2", "release/2/main"), ("release/2/main", "release/2")]
)
def test_a_branch_can_follow_one_whose_name_is_in_its_way(hub, site, old, new):
    site.repo["watch"] = ["release/**"]
    site.start().settle()
    hub.work.git("branch", old)
    hub.push(old)
    site.settle()
    hub.work.git("branch", "-m", old, new)
    tip = hub.work.commit("Go on", {"value.txt": "two\n"}, new)
    hub.push(f":{old}")
    hub.push(new)
    site.settle()
    assert hub.states(tip)["regraft-push"] == "success"

    hub.push(f":{new}")
    site.stop()
    site.start().settle()
    mirror = site.state / f"mirrors/{hub.name}.git"
    assert "release/2" not in hub.box.git("-C", mirror, "for-each-ref", "refs/remotes")


@pytest.mark.parametrize("object_format", ["sha256"])
def test_a_sha256_repository(hub, site):
    assert {check["result"] for check in site.regraft("doctor").json()["checks"]} == {"ok"}
    site.start().settle()
    source = hub.propose("Fix", {"value.txt": "two\n"})
    hub.merge(source)
    hub.label(source, "backport rel")
    site.settle()
    [backport] = hub.backports()
    assert (len(backport.sha), verdicts(hub, backport.sha)) == (64, PASSED)
    assert [job["error"] for job in site.events("job") if "error" in job] == []
