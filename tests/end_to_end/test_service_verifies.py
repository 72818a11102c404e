"""Which pull requests and pushes the service verifies, and whose code it trusts."""

import re

import pytest
from support.fake_github import FakeGithub
from support.repo import Repo
from support.sandbox import need_program
from support.service import PASSED, PROJECT, Service


def wait_until_running(service, hub, sha):
    service.wait_for(lambda: hub.states(sha).get("regraft/cpu") == "pending", "the run to start")


def test_a_regression_blocks_until_it_is_waived(hub, service):
    pull = hub.propose("Break it", {"value.txt": "BROKEN @someone\n"}, base="rel")
    service.settle()
    assert hub.states(pull.sha) == {"regraft": "failure", "regraft/cpu": "failure"}
    assert "regression" in hub.said(pull)[0].splitlines()[1].lower()

    hub.comment(pull, "/regraft waive check the value is meant to change", by="stranger")
    service.settle()
    assert hub.states(pull.sha)["regraft"] == "failure"
    hub.comment(pull, "/regraft waive check the value is meant to change")
    service.settle()
    assert hub.states(pull.sha) == PASSED
    [verdict] = hub.said(pull)
    assert "the value is meant to change" in verdict
    assert all(
        "passed, with 1 failure excused" in status["description"] for status in hub.statuses[-2:]
    )

    hub.comment(pull, "/regraft cancel")
    service.settle()
    assert hub.states(pull.sha) == PASSED
    assert "Nothing is waiting or running" in hub.said(pull)[0]


def test_pull_requests_into_other_branches_are_left_alone(hub, service):
    pull = hub.propose("Anything", {"value.txt": "two\n"})
    service.settle()
    assert (service.runs(), hub.said(pull), hub.statuses) == ([], [], [])


def test_a_newer_push_supersedes_the_run_in_progress(hub, service):
    pull = hub.propose("Slow", {"hold": ""}, base="rel")
    first = pull.sha
    wait_until_running(service, hub, first)
    hub.work.commit("Quick", {"hold": None}, pull.head)
    hub.push(pull.head)
    service.settle()
    assert set(hub.states(first).values()) == {"error"}
    assert hub.states(pull.sha) == PASSED
    assert [bool(run["interruption"]) for run in service.runs()] == [True, False]


def test_cancel_and_rerun(hub, service):
    pull = hub.propose("Slow", {"hold": ""}, base="rel")
    wait_until_running(service, hub, pull.sha)
    hub.comment(pull, "/regraft cancel")
    service.settle()
    hub.label(pull, "unrelated")
    service.settle()
    assert set(hub.states(pull.sha).values()) == {"error"}
    assert "cancelled" in hub.said(pull)[0]

    hub.comment(pull, "/regraft rerun")
    wait_until_running(service, hub, pull.sha)
    hub.close(pull)
    service.settle()
    assert [job["state"] for job in service.jobs("verify")] == ["cancelled"]


def test_a_moved_base_is_verified_again_as_the_merge(hub, service):
    pull = hub.propose("Add", {"new.dat": "BROKEN\n"}, base="rel")
    service.settle()
    assert hub.states(pull.sha) == PASSED

    # Each side passes alone.
    base = hub.work.commit(
        "Check more", {"check.sh": "! grep -r BROKEN *.txt *.dat | grep .\n"}, "rel"
    )
    hub.push("rel")
    service.settle()
    assert hub.states(pull.sha)["regraft"] == "failure"
    assert service.runs()[-1]["base"] == base
    # Only the service has the merge, so the command makes it again.
    command = re.search(r"^\(tmp=.*", hub.said(pull)[0], re.MULTILINE)[0]
    assert service.runs()[-1]["head"] not in command
    reply = hub.work.box.run("sh", "-c", f"cd {hub.work.path} && {command}")
    assert "new.dat:BROKEN" in reply.expect(1).out

    hub.work.commit("Collide", {"new.dat": "other\n"}, "rel")
    hub.push("rel")
    service.settle()
    assert set(hub.states(pull.sha).values()) == {"error"}
    assert "conflicts with rel" in hub.said(pull)[0]


def test_pushes_to_a_watched_branch_build_its_history(hub, site):
    site.repo["watch"] = ["rel"]
    site.start().settle()
    assert site.runs() == []
    hub.work.commit("Break it", {"value.txt": "BROKEN\n"}, "rel")
    tip = hub.work.commit("Something else", {"other.c": "x\n"}, "rel")
    hub.work.commit("Not watched", {"other.c": "x\n"})
    hub.push("rel", "main")
    site.settle()
    assert [(r["branch"], r["head"], r["base"]) for r in site.runs()] == [
        ("rel", tip, hub.work.root)
    ]
    assert hub.states(tip) == {"regraft-push": "failure", "regraft-push/cpu": "failure"}


def test_a_new_branch_answers_for_every_commit_of_its_first_push(hub, site):
    site.repo["watch"] = ["rel", "new/*"]
    fork = hub.work.commit("Before the service", {"old.c": "x\n"}, "rel")
    hub.push("rel")
    site.start().settle()
    hub.work.git("branch", "new/1", "rel")
    hub.work.commit("Break it", {"value.txt": "BROKEN\n"}, "new/1")
    tip = hub.work.commit("Harmless", {"other.c": "x\n"}, "new/1")
    hub.push("new/1")
    site.settle()
    assert [(r["head"], r["base"]) for r in site.runs()] == [(tip, fork)]
    assert hub.states(tip)["regraft-push"] == "failure"

    fork = hub.work.commit("On trunk", {"trunk.c": "x\n"})
    hub.work.git("branch", "new/2", fork)
    hub.work.commit("Harmless", {"other.c": "y\n"}, "new/2")
    tip = hub.work.commit("Harmless too", {"other.c": "z\n"}, "new/2")
    hub.push("main", "new/2")
    site.settle()
    assert (site.runs()[-1]["head"], site.runs()[-1]["base"]) == (tip, fork)

    hub.work.commit("Mistype", {".regraft.toml": "[suite"}, "new/2")
    hub.push("new/2")
    site.settle()
    assert re.match("Verification failed: .*regraft.toml", hub.statuses[-1]["description"])


def test_a_commit_in_two_pull_requests_shows_the_graver_verdict(hub, service):
    hub.work.git("branch", "release/1", "rel")
    hub.work.commit("Check more", {"check.sh": "! grep -r BROKEN *.dat | grep .\n"}, "release/1")
    hub.push("release/1")
    harmless = hub.propose("Add", {"new.dat": "BROKEN\n"}, base="rel")
    harmful = hub.add_pull("Add", None, "maintainer", "release/1", harmless.head)
    service.settle()
    hub.comment(harmless, "/regraft rerun")
    service.settle()
    assert set(hub.states(harmful.sha).values()) == {"failure"}
    assert "Passed" in hub.said(harmless)[0]
    hub.close(harmful)
    service.settle()
    assert hub.states(harmless.sha) == PASSED


def test_a_platform_that_loses_its_runner_does_not_turn_green(hub, site):
    optional = '[platform.gpu]\nneeds = ["big"]\noptional = true\n'
    hub.work.commit("Add", {".regraft.toml": PROJECT[".regraft.toml"] + optional}, "rel")
    hub.push("rel")
    site.runner["labels"] = ["big"]
    site.start()
    pull = hub.propose("Fix", {"value.txt": "two\n"}, base="rel")
    site.settle()
    assert hub.states(pull.sha) == PASSED | {"regraft/gpu": "success"}
    site.stop()
    del site.runner["labels"]
    hub.comment(pull, "/regraft rerun")
    site.start().settle()
    assert hub.states(pull.sha) == PASSED | {"regraft/gpu": "error"}


@pytest.mark.parametrize("killed", [False, True])
def test_a_push_is_compared_with_the_last_that_got_a_verdict(box, hub, site, killed):
    wait = f"[ ! -e wait ] || until [ -e {box.dir}/go ]; do sleep 0.1; done\n"
    start = hub.work.commit("Start", {"check.sh": wait + PROJECT["check.sh"]}, "rel")
    hub.push("rel")
    site.repo["watch"] = ["rel"]
    site.start().settle()
    first = hub.work.commit("Break it", {"value.txt": "BROKEN\n", "wait": ""}, "rel")
    hub.push("rel")
    site.wait_for(lambda: "regraft-push/cpu" in hub.states(first), "the first run")
    second = hub.work.commit("Something else", {"other.c": "x\n"}, "rel")
    hub.push("rel")
    site.wait_for(lambda: hub.states(second), "the second push to be queued")
    if killed:
        site.kill()
        site.process.wait()
    box.write("go", "")
    (site.start() if killed else site).settle()
    assert (site.runs()[-1]["head"], site.runs()[-1]["base"]) == (
        second,
        start if killed else first,
    )
    states = [hub.states(commit)["regraft-push"] for commit in (first, second)]
    # Against the first, the second is not to blame, but neither does any of its tests pass.
    assert states == (["error", "failure"] if killed else ["failure", "error"])


def test_an_outsiders_code_runs_only_at_the_approved_commit(hub, service):
    pull = hub.propose("Help", {"value.txt": "two\n"}, "rel", "stranger", fork="stranger/project")
    approved = pull.sha
    hub.comment(pull, f"/regraft approve {approved}", by="stranger")
    hub.comment(pull, f"/regraft approve {approved[:12]}")
    hub.comment(pull, "/regraft rerun")
    service.settle()
    assert service.runs() == []
    assert hub.states(approved) == {"regraft": "pending"}

    hub.comment(pull, re.search("/regraft approve .*", hub.said(pull)[0])[0])
    service.settle()
    assert hub.states(approved) == PASSED

    hub.work.commit("Something unread", {"value.txt": "three\n"}, pull.head)
    hub.push_to_fork(pull)
    hub.comment(pull, f"/regraft approve {approved}")
    service.settle()
    assert [(run["head"], run["trusted"]) for run in service.runs()] == [(approved, 0)]
    assert "Waiting for approval" in hub.said(pull)[0]


def test_a_waiver_does_not_revive_a_run_whose_approval_has_lapsed(hub, service):
    pull = hub.propose(
        "Help", {"value.txt": "BROKEN\n"}, "rel", "stranger", fork="stranger/project"
    )
    approved = pull.sha
    hub.comment(pull, f"/regraft approve {approved}")
    service.settle()
    for commit in (hub.work.commit("More", {"other.c": "x\n"}, pull.head), approved):
        hub.work.git("branch", "-f", pull.head, commit)
        hub.push_to_fork(pull)
        service.settle()
    hub.comment(pull, "/regraft waive check it is meant to")
    service.settle()
    assert set(hub.states(approved).values()) == {"pending"}
    assert "Waiting for approval" in hub.said(pull)[0]


def test_an_outsiders_run_shares_no_folder_with_trusted_ones(box, hub, service):
    record = {"check.sh": f"pwd >> {box.dir}/folders\n"}
    hub.propose("Ours", record, "rel")
    service.settle()
    pull = hub.propose("Theirs", record, "rel", "stranger", fork="stranger/project")
    hub.comment(pull, f"/regraft approve {pull.sha}")
    service.settle()
    assert len(set((box.dir / "folders").read_text().split())) == 2


def test_configuration_comes_from_the_base_until_approved(hub, service):
    config = PROJECT[".regraft.toml"]
    lax = {".regraft.toml": config.replace("sh check.sh", "true"), "value.txt": "BROKEN\n"}
    cheat = hub.propose("Hide it", lax, base="rel")
    suite = '[suite.new]\nkind = "command"\nreport = false\nrun = "true"\n'
    grows = hub.propose("Add a suite", {".regraft.toml": config + suite}, base="rel")
    service.settle()
    assert hub.states(cheat.sha)["regraft"] == "failure"
    assert hub.states(grows.sha)["regraft"] == "error"

    hub.comment(grows, re.search("/regraft approve .*", hub.said(grows)[0])[0])
    service.settle()
    assert hub.states(grows.sha) == PASSED
    assert "2 passed" in hub.said(grows)[0]


def test_a_platform_that_only_head_defines_awaits_approval(hub, service):
    config = PROJECT[".regraft.toml"] + '[platform.new]\nbuild = "true"\n'
    pull = hub.propose("Add a platform", {".regraft.toml": config}, base="rel")
    service.settle()
    assert hub.states(pull.sha) == PASSED | {"regraft": "error"}
    assert "only head defines it" in hub.said(pull)[0]

    hub.comment(pull, re.search("/regraft approve .*", hub.said(pull)[0])[0])
    service.settle()
    assert hub.states(pull.sha) == PASSED | {"regraft/new": "success"}


def test_a_build_cannot_read_the_services_secrets(box):
    """With no runner in the site file, as an operator would first try it."""
    need_program("bwrap")
    key = box.write("app.pem", "the App's key")
    files = [key, box.dir / "site.toml", box.dir / "state/regraft.db", box.dir / "state/inbox.db"]
    files.append(box.dir / "state/mirrors/example/project.git/config")
    checks = [f"if cat {file}; then exit 1; fi" for file in files]
    secrets = "t[0]ken|webhook.secre[t]|Authorizatio[n]"
    checks.append(f"! {{ env; cat /proc/*/environ /proc/*/cmdline; }} | grep -aE '{secrets}'")
    hub = FakeGithub(box, Repo(box, PROJECT))
    service = Service(box, hub)
    service.runner = None
    service.start()
    pull = hub.propose("Look around", {"check.sh": "\n".join(checks) + "\n"}, base="rel")
    service.settle()
    assert hub.states(pull.sha) == PASSED, hub.said(pull)

    # The same look does find the files when the sandbox is turned off.
    service.stop()
    service.runner = {"name": "here", "sandbox": False}
    service.start()
    hub.comment(pull, "/regraft rerun")
    service.settle()
    assert hub.states(pull.sha)["regraft"] == "failure"
    hub.api.close()
