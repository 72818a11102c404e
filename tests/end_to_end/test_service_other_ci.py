"""Fetching another CI's builds and asking for retries, against the fake GitHub."""

from support.fake_actions import job
from support.fake_jenkins import FakeJenkins
from support.loopback import Response
from support.other_ci import ACTIONS, FAILS, JENKINS, PASSES, UPLOADS, opened
from support.sandbox import FINE, UNDECIDED
from support.teams import FIX


def test_failed_jobs_are_retried_within_the_budget(team, actions):
    team.site.sign_in_as_app()
    pull = opened(team, ACTIONS + "ci.retries = 1\n")
    team.run_workflow(team.forge.work.id("rel"), PASSES, pushed=True)
    run = actions.run(pull.sha, job("a", "Ring.Small"), job("b", FAILS))
    team.verdict(pull, "has not finished")
    actions.finish(run, job("b", FAILS))
    team.verdict(pull, "This failure is new to the branch")
    assert "failed 2 of 2 runs" in team.said(pull)
    assert (actions.reruns, team.forge.check_runs[-1]["conclusion"]) == ([run], "action_required")
    actions.finish(actions.rerun(run), job("b", "Ring.Large"))  # By a person.
    team.verdict(pull, "1 flaky, 1 passed")
    assert team.forge.check_runs[-1]["conclusion"] == "success"


def test_a_job_that_died_passes_only_by_a_retry_that_reports(team, actions):
    pull = opened(team, ACTIONS)
    actions.may_rerun = False
    run = actions.run(pull.sha, job("a", "Ring.Small"), job("b", log="error: out of memory"))
    assert team.verdict(pull, "actions=write") == "error"
    assert "out of memory" in team.said(pull)
    actions.finish(actions.rerun(run), job("b", "Ring.Large"))
    assert team.verdict(pull, "2 passed") == "success"


def test_an_excused_test_does_not_excuse_the_steps_that_it_stopped(hub, team, jenkins):
    team.trust(jenkins)
    pull = opened(team, JENKINS + "ci.retries = 0\n")
    team.announce(jenkins.add_build("gpu", pull.sha, ["Ring.Small", FAILS], "FAILURE"))
    assert team.verdict(pull, "may not have run") == "error"
    hub.comment(pull, "/regraft waive Ring.Large It is being looked into")
    assert team.verdict(pull, "It is being looked into") == "error"
    team.announce(jenkins.add_build("gpu", pull.sha, ["Ring.Small", "Ring.Large", "Slow.One"]))
    assert team.verdict(pull, "2 passed") == "success"


def test_builds_of_other_code_do_not_count(hub, team, actions):
    pull = opened(team, ACTIONS)
    old = pull.sha
    hub.work.commit("More", {"value.txt": "three\n"}, pull.head)
    hub.push(pull.head)
    actions.run(old, PASSES)
    actions.run(pull.sha, PASSES, workflow="lint.yml")
    actions.run(pull.sha, PASSES, event="issue_comment")
    actions.run(pull.sha, PASSES, fork="stranger/project")
    actions.run(pull.sha, job("test", conclusion="skipped")).conclusion = "skipped"
    assert team.verdict(pull, "it has not reported") == "pending"
    assert team.states(old)["regraft"] == "error"
    actions.run(pull.sha, PASSES)
    assert team.verdict(pull, "1 passed") == "success"


def test_an_outsiders_results_wait_for_approval(hub, team, actions):
    pull = opened(team, ACTIONS, author="stranger", fork="stranger/project")
    actions.run(pull.sha, PASSES, fork="stranger/project")
    assert team.verdict(pull, "/regraft approve") == "pending"
    assert actions.storage.requests == []
    hub.comment(pull, f"/regraft approve {pull.sha}")
    assert team.verdict(pull, "1 passed") == "success"
    assert team.site.query("SELECT * FROM runs WHERE trusted") == []


def test_a_status_counts_only_by_a_named_servers_build_of_the_commit(box, team, jenkins):
    unnamed = FakeJenkins()
    box.cleanups.append(unnamed.close)
    team.trust(jenkins)
    pull = opened(team, JENKINS)
    team.announce(unnamed.add_build("gpu", pull.sha, ["Ring.Large"]))
    assert team.verdict(pull, "is no build on a [[jenkins]]") == "error"
    assert unnamed.requests == []
    stale = jenkins.add_build("gpu", team.forge.work.id("rel"), ["Ring.Large"])
    team.set_status(
        pull.sha, {"context": "ci/jenkins", "state": "success", "target_url": stale.url}
    )
    assert team.verdict(pull, "did not build") == "error"
    build = jenkins.add_build("gpu", pull.sha, ["Ring.Large"])
    check = {"id": 1, "name": "ci/checks", "head_sha": pull.sha, "app": {"slug": "jenkins"}}
    team.forge.check_runs.append(check | {"status": "completed", "details_url": build.url})
    team.forge.deliver("check_run", {"action": "completed", "check_run": check})
    assert team.verdict(pull, "1 passed") == "success"
    assert jenkins.queue == []


def test_a_download_goes_only_to_a_named_host(team, actions):
    del team.site.top["download_hosts"]
    pull = opened(team, ACTIONS)
    actions.run(pull.sha, PASSES)
    assert team.verdict(pull, "download hosts") == "error"
    assert actions.storage.requests == []


def test_an_outage_of_the_ci_is_waited_out(team, jenkins):
    team.trust(jenkins)
    pull = opened(team, JENKINS)
    jenkins.overrides["/api/json"] = Response(429, headers={"retry-after": "600"})
    team.announce(jenkins.add_build("gpu", pull.sha, ["Ring.Large"]))
    team.site.wait_for(lambda: "cannot be read" in team.said(pull), "the outage")
    assert team.states(pull.sha)["regraft"] == "pending"
    jenkins.overrides.clear()
    team.site.stop()
    team.start()
    assert team.verdict(pull, "1 passed") == "success"


def test_a_pass_waits_for_the_branchs_build_that_cannot_be_read(team, jenkins):
    team.trust(jenkins)
    tip = team.configure(JENKINS)
    team.announce(jenkins.add_build("rel", tip, ["Ring.Small", "Ring.Large"]))
    jenkins.overrides["/rel/1/api/json"] = Response(429, headers={"retry-after": "600"})
    team.start()
    pull = team.forge.propose("Fix", FIX, base="rel")
    team.announce(jenkins.add_build("gpu", pull.sha, ["Ring.Large"]))
    team.site.wait_for(lambda: "builds cannot be read" in team.said(pull), "the outage")
    assert team.states(pull.sha)["regraft"] == "pending"


def test_catching_up_notices_a_time_out_and_a_lost_webhook(hub, team, actions):
    team.site.settings["catch_up_interval"] = "1s"
    pull = opened(team, ACTIONS + 'ci.timeout = "1s"\n')
    team.site.wait_for(lambda: team.states(pull.sha)["regraft"] == "error", "the time-out")
    hub.hook_port = None
    actions.run(pull.sha, PASSES)
    team.site.wait_for(lambda: team.states(pull.sha)["regraft"] == "success", "the results")


def test_an_upload_of_a_job_that_died_has_its_build_retried(team, jenkins):
    team.trust(jenkins)
    pull = opened(team, UPLOADS)
    build = jenkins.add_build("gpu", pull.sha, result=None)
    how = {"key": "gpu", "part": "1/1", "url": build.url}
    team.upload(pull.sha, "Ring.Small", job_status="failure", **how)
    team.site.wait_for(lambda: "has not finished" in team.said(pull), "the upload to be seen")
    build.result = "FAILURE"
    team.announce(build)
    assert team.verdict(pull, "run the failed jobs again") == "pending"
    assert jenkins.queue == [("job/gpu", {})]
    team.upload(pull.sha, "Ring.Small", "Ring.Large", **how)
    assert team.verdict(pull, "2 passed") == "success"


def test_a_watched_branch_and_a_merge_group_get_verdicts(hub, team, actions):
    team.site.repo["watch"] = ["rel"]
    pull = opened(team, ACTIONS + "ci.retries = 0\n")
    for cases, state in ((["Ring.Large"], "success"), (["Ring.Small", FAILS], "error")):
        [tip] = team.advance()
        team.run_workflow(tip, job("test", *cases), pushed=True)
        team.site.settle()
        assert team.states(tip)["regraft-push"] == state
    group = hub.enqueue(pull)["head_sha"]
    team.site.settle()
    assert team.states(group)["regraft"] == "pending"
    actions.run(group, job("test", "Ring.Small", "Ring.Large"), event="merge_group")
    team.site.settle()
    assert team.states(group)["regraft"] == "success"


def test_a_branchs_health_follows_the_verdict_on_its_uploads(hub, team):
    def health(status):
        team.site.settle()
        [branch] = team.site.regraft("health", "rel", "--repo", hub.name).json(status)["branches"]
        return branch["state"]

    team.site.repo["watch"] = ["rel"]
    team.configure(UPLOADS + "ci.retries = 0\n")
    team.start()
    [tip] = team.advance()
    assert health(UNDECIDED) == "running"
    team.upload(tip, "Ring.Small", FAILS, branch="rel", key="debug", part="1/1")
    team.upload(tip, "Ring.Small", "Ring.Large", branch="rel", key="release", part="1/1")
    assert health(UNDECIDED) == "undecided"
    assert team.states(tip)["regraft-push"] == "error"
    [tip] = team.advance()
    team.upload(tip, "Ring.Small", "Ring.Large", branch="rel")
    assert health(FINE) == "healthy"


def test_a_branch_is_not_healthy_while_one_of_its_builds_is_awaited(hub, team, actions):
    team.site.repo["watch"] = ["rel"]
    team.configure(ACTIONS)
    team.start()
    [tip] = team.advance()
    slow = actions.start(tip, event="push", branch="rel")
    team.run_workflow(tip, PASSES, pushed=True)
    team.site.settle()
    team.site.regraft("health", "rel", "--repo", hub.name).json(UNDECIDED)
    actions.finish(slow, PASSES)
    team.site.settle()
    team.site.regraft("health", "rel", "--repo", hub.name).json(FINE)


def test_doctor_and_a_laptop_know_that_another_ci_runs_it(team, jenkins):
    team.configure(JENKINS)
    assert "has no [[jenkins]]" in team.site.regraft("doctor").out
    team.trust(jenkins)
    assert {check["result"] for check in team.site.regraft("doctor").json()["checks"]} == {"ok"}
    work = team.forge.work
    fix = work.commit("Fix", FIX)
    [gap] = [gap for gap in work.regraft("verify", fix).json(4)["left_out"] if gap["blocks"]]
    assert "another CI runs it" in gap["reason"]
    assert "not verified here" in work.regraft("backport", fix, "--onto", "rel").expect().err
