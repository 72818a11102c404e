"""The service when the forge misbehaves, and when it is stopped or killed."""

import time

import pytest
from support.fake_github_api import refusal
from support.kill_proxy import KillProxy, at_each_new_step
from support.loopback import Request, Response
from support.openapi import github_descriptions, need_validator
from support.sandbox import skip_without
from support.service import Service


def merge_a_labelled_fix(hub, **options):
    source = hub.propose("Fix", {"value.txt": "two\n"}, **options)
    hub.label(source, "backport rel")
    hub.merge(source)
    return source


def assert_backported_once(hub, source):
    [backport] = hub.backports()
    assert [name for name in hub.branches() if name.startswith("backport")] == [backport.head]
    assert (len(hub.said(source)), len(hub.said(backport))) == (1, 1)
    assert hub.states(backport.sha) == {"regraft": "success", "regraft/cpu": "success"}
    return backport


def store_then_drop(act):
    act()


def test_what_the_forge_stored_before_dropping_the_connection_is_adopted(hub, service):
    """Mergifyio/mergify#5066"""
    hub.api.fault("POST", "/pulls$", store_then_drop)
    hub.api.fault("POST", "/comments$", store_then_drop, times=2)
    source = merge_a_labelled_fix(hub)
    service.settle()
    assert_backported_once(hub, source)
    assert (hub.api.count("POST", "/pulls$"), hub.api.count("POST", "/comments$")) == (1, 2)


def test_outages_and_time_outs_are_outlasted(hub, site):
    site.repo["api_timeout"] = "2s"
    site.start().settle()
    hub.api.fault("GET", "/pulls/1$", lambda act: time.sleep(2.5))
    hub.api.fault(
        "GET", "/events$", lambda act: Response(502, b"<html>Bad gateway</html>"), times=2
    )
    hub.api.fault("POST", "/pulls$", lambda act: refusal(500, "Server Error"))
    hub.api.fault("POST", "/statuses/", lambda act: None, times=2)
    source = merge_a_labelled_fix(hub)
    site.settle()
    assert_backported_once(hub, source)
    assert len(site.query("SELECT id FROM runs")) == 1


def test_a_long_description_is_cut_between_characters(hub, service):
    """sorenlouv/backport#521"""
    source = merge_a_labelled_fix(hub, body="é✓" * 32750)
    service.settle()
    body = assert_backported_once(hub, source).body
    assert body.startswith("Backport of #1 ") and "cut short" in body
    assert len(body.encode()) > 60000 and "\ufffd" not in body


def test_a_pull_request_without_merge_commit_sha(hub, service):
    hub.api.omits_merge_commit = True
    source = hub.propose("Fix", [{"a.c": "1\n"}, {"b.c": "2\n"}])
    hub.work.commit("Meanwhile", {"other.c": "x\n"})
    hub.merge(source, "rebase")
    hub.label(source, "backport rel")
    service.settle()
    assert len(assert_backported_once(hub, source).commits) == 2


def test_a_push_refused_for_workflows_is_named_and_not_retried(box, hub, service):
    """pylint-dev/pylint#10269"""
    source = hub.propose("Fix", {"value.txt": "two\n"})
    hub.merge(source)
    said = (
        "refusing to allow a GitHub App to create or update workflow without workflows permission"
    )
    hook = f"#!/bin/sh\necho >> {box.dir}/pushes\necho {said} >&2\nexit 1\n"
    box.write(hub.bare / "hooks/pre-receive", hook, executable=True)
    hub.label(source, "backport rel")
    service.settle()
    assert "lack the `workflows` permission" in hub.said(source)[0]
    assert [job["state"] for job in service.jobs("backport")] == ["failed"]
    assert (box.dir / "pushes").read_text() == "\n"


def test_a_secondary_limit_silences_the_service_for_a_minute(hub, service):
    """googleapis/release-please#1503"""
    limit = refusal(403, "You have exceeded a secondary rate limit.")
    hub.api.fault("POST", "/pulls$", lambda act: limit)
    source = merge_a_labelled_fix(hub)
    [job] = service.wait_for(
        lambda: [j for j in service.jobs("backport") if j["error"]], "the limit"
    )
    assert job["state"] == "queued" and "rate limit" in job["error"]
    assert job["not_before"] >= time.time() - (time.monotonic() - hub.api.requests[-1].time) + 60

    hub.comment(source, "/regraft rerun")
    service.wait_for(lambda: any(job["error"] for job in service.jobs("command")), "the command")
    assert (hub.api.requests[-1].method, hub.api.count("POST", "/pulls$")) == ("POST", 1)


@pytest.mark.parametrize("header", ["retry-after", "x-ratelimit-reset"])
def test_work_resumes_when_a_limit_ends(hub, service, header):
    def limited(act):
        value = {"retry-after": 4, "x-ratelimit-reset": int(time.time()) + 2}[header]
        return refusal(403, "Slow down", {header: str(value), "x-ratelimit-remaining": "0"})

    hub.api.fault("POST", "/pulls$", limited)
    source = merge_a_labelled_fix(hub)
    service.settle()
    assert_backported_once(hub, source)
    requests = hub.api.requests
    at = next(n for n, r in enumerate(requests) if r.method == "POST" and r.path.endswith("/pulls"))
    assert requests[at + 1].time - requests[at].time >= (4 if header == "retry-after" else 1)


def test_work_waits_for_an_expired_token_to_be_replaced(hub, service):
    hub.api.tokens = {"a-new-token"}
    source = merge_a_labelled_fix(hub)
    service.wait_for(
        lambda: any("FORGE_TOKEN" in j["error"] for j in service.jobs("pull_request")), "401"
    )
    assert service.stop() == 0
    assert hub.token not in service.process.log.read_text()
    service.env["FORGE_TOKEN"] = "a-new-token\n"
    service.start().settle()
    assert_backported_once(hub, source)


def test_a_status_that_the_forge_refused_is_sent_after_a_restart(hub, service):
    forbidden = refusal(403, "Resource not accessible by personal access token")
    hub.api.fault("POST", "/statuses/", lambda act: act() if service.logs[1:] else forbidden, 99)
    pull = hub.propose("Fix", {"value.txt": "two\n"}, base="rel")
    service.settle()
    assert [job["state"] for job in service.jobs("statuses")] == ["failed"]
    service.stop()
    service.start().settle()
    assert hub.states(pull.sha) == {"regraft": "success", "regraft/cpu": "success"}


def test_an_app_renews_its_token_and_reports_check_runs(hub, site):
    site.sign_in_as_app()
    site.start().settle()
    hub.api.tokens.clear()
    merge_a_labelled_fix(hub)
    site.settle()
    [backport] = hub.backports()
    assert hub.api.count("POST", "/access_tokens") == 2
    assert hub.statuses == []
    checks = {run["name"]: run["conclusion"] for run in hub.check_runs}
    assert (checks, len(hub.check_runs)) == ({"regraft": "success", "regraft/cpu": "success"}, 2)

    button = {"name": "regraft/cpu", "head_sha": backport.sha}
    for user in ("stranger", "maintainer"):
        hub.deliver(
            "check_run", {"action": "rerequested", "check_run": button, "sender": {"login": user}}
        )
        site.settle()
    assert len(site.query("SELECT id FROM runs")) == 2
    assert len(hub.said(backport)) == 1
    assert "ghs_" not in site.process.log.read_text()


def test_after_downtime_it_asks_what_it_missed(hub, site):
    site.repo["watch"] = ["rel"]
    old = merge_a_labelled_fix(hub)
    old.closed_at = old.events[0]["created_at"] = "2020-01-01T00:00:00Z"
    site.start().settle()
    assert site.stop() == 0

    hub.api.page_size = 2
    hub.comment(old, "Still thankful.")
    labelled, asked = (hub.propose(name, {name: "x\n"}) for name in ("a.c", "b.c"))
    hub.label(labelled, "backport rel")
    for pull in (labelled, asked):
        hub.merge(pull)
        hub.comment(pull, "Thanks.")
    hub.comment(asked, "/backport rel")
    tip = hub.work.commit("Pushed", {"c.c": "x\n"}, "rel")
    hub.push("rel")
    site.start().settle()
    assert sorted(pull.title for pull in hub.backports()) == ["[rel] a.c", "[rel] b.c"]
    assert hub.states(tip)["regraft-push"] == "success"


def test_sigterm_lets_a_run_finish_and_keeps_one_that_cannot(box, hub, site):
    script = f"touch {box.dir}/started; until [ -e {box.dir}/go ]; do sleep 0.05; done\n"
    site.settings["drain_timeout"] = "1ms"
    site.start()
    pull = hub.propose("Slow", {"check.sh": script}, base="rel")
    site.wait_for((box.dir / "started").exists, "the run")
    assert site.stop() == 0
    assert [job["state"] for job in site.jobs("verify")] == ["queued"]

    (box.dir / "started").unlink()
    site.settings["drain_timeout"] = "2m"
    site.start().wait_for((box.dir / "started").exists, "the second run")
    site.process.terminate()
    site.wait_for(lambda: site.events("draining"), "the drain")
    box.write("go", "")
    assert site.process.wait(120) == 0
    assert [job["state"] for job in site.jobs("verify")] == ["done"]

    site.start().settle()
    assert hub.states(pull.sha)["regraft"] == "success"
    assert len(site.query("SELECT id FROM runs")) == 2


def test_sigkill_at_each_step(box, hub):
    proxy = KillProxy(hub.port)
    service = Service(box, hub, via=proxy.port)
    proxy.kill = service.kill
    service.start().settle()
    source = hub.propose("Fix", {"value.txt": "two\n"})
    hub.merge(source)
    service.settle()
    proxy.should_kill = at_each_new_step()
    hub.label(source, "backport rel")
    service.wait_for(lambda: service.is_idle() and service.alive(), "the end", restarts=True)
    assert_backported_once(hub, source)
    assert ("after", "POST", f"/api/v3/repos/{hub.name}/pulls") in proxy.kills
    assert service.query("PRAGMA integrity_check") == [{"integrity_check": "ok"}]
    proxy.close()


@pytest.mark.parametrize(
    ("method", "target", "body"),
    [
        ("POST", "/repos/a/b/pulls", b'{"head": "x"}'),
        ("POST", "/repos/a/b/pulls", b'{"head": "x", "base": "y", "titel": "z"}'),
        ("POST", "/repos/a/b/statuses/abc", b'{"state": "green"}'),
        ("POST", "/repos/a/b/check-runs", b'{"name": "x", "head_sha": "y", "conclusion": "ok"}'),
        ("GET", "/repos/a/b/pulls?limit=5", b""),
        ("GET", "/repos/a/b/pulls/x/nothing", b""),
    ],
)
def test_the_description_that_every_test_is_held_to_refuses_bad_requests(method, target, body):
    need_validator()
    for description in github_descriptions() or skip_without("`npm ci` in tests/github_api"):
        assert description.request_problems(Request(method, target, {}, body))
