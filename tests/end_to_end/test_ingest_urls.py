"""`ingest URL` and `verify --failed-in URL`, against imitations of Jenkins and GitHub's Actions."""

import pytest
from support.dashboard import Dashboard
from support.fake_actions import Job, job
from support.fake_github_api import refusal
from support.loopback import Response
from support.reports import commit, counts, junit, shown, zipped
from support.sandbox import FINE, REGRESSION, UNDECIDED
from support.scripted import Scripted, reasons_left_out, verdicts

SHA = commit(1)
FAILS = ("Ring.Large", "Tensor-likes are not close!")


@pytest.fixture
def jenkins(box, jenkins):
    box.env |= {"JENKINS_URL": jenkins.root + "/", "JENKINS_USER_ID": jenkins.user}
    box.env["JENKINS_API_TOKEN"] = jenkins.token
    return jenkins


@pytest.fixture
def actions(box, hub, actions):
    box.env |= {"GITHUB_API_URL": hub.api.url + hub.api_path, "GITHUB_TOKEN": hub.token}
    return actions


def fetch(box, url, *options):
    return box.regraft("--db", "regraft.db", "ingest", url, "--platform", "rocm", *options)


def doubts(box, url, *options):
    """Why its run cannot pass, whatever becomes of its failures."""
    return reasons_left_out(shown(box, fetch(box, url, *options).json()))


def test_a_branchs_build_is_one_run_by_any_of_its_addresses(box, jenkins):
    build = jenkins.add_build(("gpu", "fork", "release/2.12"), SHA, ["Ring.Small", FAILS])
    first = fetch(box, build.url + "console", "--branch", "release/2.12").json()
    assert (first["counts"], first["warnings"]) == (counts(1, 1), [])
    run = shown(box, first)
    assert (run["head"], run["url"], run["tests"][0]["id"]) == (SHA, build.url, "Ring.Large")
    blue = "/blue/organizations/jenkins/gpu%2Ffork/detail/release%2F2.12/1/pipeline"
    for url in (jenkins.root + blue, build.url.replace("/1/", "/lastBuild/")):
        again = fetch(box, url).json()
        assert (again["run"], again["repeated"]) == (first["run"], True)


def test_the_commit_is_a_pull_requests_head_and_is_never_guessed(box, jenkins):
    merged = [{"revision": {"pullHash": SHA}}]
    build = jenkins.add_build("PR-80", commit(2), ["a"], actions=merged)
    assert shown(box, fetch(box, build.url).json())["head"] == SHA
    library = [{"lastBuiltRevision": {"SHA1": commit(2)}}]
    build = jenkins.add_build("fork", SHA, ["a"], actions=library)
    assert "--commit" in fetch(box, build.url).error()
    assert fetch(box, build.url, "--commit", SHA).json()["warnings"] == []
    assert "--commit" in fetch(box, jenkins.add_build("fork", None, ["a"]).url).error()


def test_a_build_with_no_report_keeps_the_end_of_its_console(box, jenkins):
    console = (
        "compiling\n" * 300_000 + "ring.cu(7): error: no such type\nscript returned exit code 2"
    )
    reply = fetch(box, jenkins.add_build("fork", SHA, console=console).url).json()
    run = shown(box, reply)
    assert run["conclusion"] == "undecided"
    assert reasons_left_out(run) == (
        "the build ended as FAILURE with no test report; its log says: "
        "ring.cu(7): error: no such type"
    )
    site = Dashboard(box)
    (log,) = {link.partition("#")[0] for link in site.page("/runs/1").links() if "/logs/" in link}
    kept = site.get(log + "/raw").text
    assert len(kept) <= 2**20 and kept.endswith("exit code 2\nFinished: FAILURE\n")


@pytest.mark.parametrize(
    ("cases", "result", "stages", "reason"),
    [
        (None, "SUCCESS", {}, "with no test report"),
        (["a"], "FAILURE", {}, "though no test failed"),
        ([FAILS], "ABORTED", {}, "may not have run every test"),
        ({"cuda": [FAILS]}, "FAILURE", {"cuda": "FAILED", "rocm": "FAILED"}, "the stage rocm"),
        (
            {"unit": [FAILS]},
            "FAILURE",
            {"unit": "FAILED", "slow": "NOT_EXECUTED"},
            "slow was skipped",
        ),
        ({"unit": [FAILS]}, "FAILURE", {"unit": "ABORTED"}, "unit did not finish"),
        ({"unit": [FAILS]}, "FAILURE", {"unit": "FAILED"}, "may not have run"),
        ([FAILS], "FAILURE", {}, "may not have run"),
    ],
)
def test_what_no_failed_test_accounts_for_is_a_doubt(box, jenkins, cases, result, stages, reason):
    assert reason in doubts(box, jenkins.add_build("fork", SHA, cases, result, stages=stages).url)


def test_a_stage_that_was_left_out_is_missed_with_no_plug_in(box, jenkins):
    console = 'Stage "slow" skipped due to earlier stage(s) marking the build as unstable'
    build = jenkins.add_build("fork", SHA, {"unit": [FAILS]}, console=console)
    assert doubts(box, build.url) == "the stage slow was skipped after another failed"
    assert doubts(box, build.url, "--job", "unit") == ""
    cause = "org.jenkinsci.plugins.pipeline.modeldefinition.causes.RestartDeclarativePipelineCause"
    build = jenkins.add_build("fork", SHA, ["a"], actions=[{"causes": [{"_class": cause}]}])
    assert "restarted from a stage" in doubts(box, build.url)


def test_a_choice_that_matches_nothing_hides_no_death(box, jenkins, actions):
    stages = {"cuda": "SUCCESS", "rocm": "FAILED"}
    build = jenkins.add_build("fork", SHA, ["a"], "FAILURE", stages=stages)
    assert doubts(box, build.url, "--job", "cuda") == ""
    assert "though no test failed" in doubts(box, build.url, "--job", "ROCm")
    run = actions.run(SHA, job("cuda", "a"), job("rocm"))
    assert doubts(box, run.url, "--job", "ROCm") == "no job of the run matches ROCm"


def test_a_dead_configuration_is_cleared_only_by_its_own_next_build(box, jenkins):
    def build(result, name, cases):
        parent = jenkins.add_build("fork", SHA, result=result)
        jenkins.add_configuration(parent, name, cases)
        return doubts(box, parent.url, "--key", "fork")

    assert "gpu=rocm ended as FAILURE" in build("FAILURE", "gpu=rocm", None)
    assert "gpu=rocm ended as FAILURE" in build("SUCCESS", "gpu=cuda", ["a"])
    assert build("SUCCESS", "gpu=rocm", ["b"]) == ""


def test_a_matrix_is_read_whole_or_by_configuration(box, jenkins):
    build = jenkins.add_build("fork", SHA, result="FAILURE")
    jenkins.add_configuration(build, "gpu=cuda", ["a"])
    jenkins.add_configuration(build, "gpu=rocm", console="FATAL: the agent went offline")
    whole = fetch(box, build.url).json()
    assert shown(box, fetch(box, build.url, "--job", "*=cuda").json())["conclusion"] == "passed"
    assert reasons_left_out(shown(box, whole)) == (
        "gpu=rocm ended as FAILURE with no test report; its log says: FATAL: the agent went offline"
    )


def test_another_build_with_the_same_key_follows_the_first(box, jenkins):
    for cases in (None, [FAILS], ["Ring.Large"]):
        reply = fetch(box, jenkins.add_build("fork", SHA, cases).url, "--key", "fork").json()
    assert (reply["counts"], shown(box, reply)["left_out"]) == (counts(flaky=1), [])


def test_a_build_that_cannot_be_read_stores_nothing(box, jenkins):
    assert "still running" in fetch(box, jenkins.add_build("fork", SHA, ["a"], None).url).error()
    assert "404" in fetch(box, jenkins.root + "/job/fork/9/").error()
    assert "neither a Jenkins build's" in fetch(box, jenkins.root + "/job/fork/").error()
    build = jenkins.add_build("fork", SHA, ["a"])
    jenkins.overrides["testReport/api/json"] = Response(200, b"<html>Sign in</html>")
    assert "a web page" in fetch(box, build.url).error()
    jenkins.overrides["testReport/api/json"] = Response(200, b'{"suites": [')
    assert "testReport" in fetch(box, build.url).error(UNDECIDED)
    assert not (box.dir / "regraft.db").exists()


def test_jenkins_token_goes_only_to_jenkins_url(box, jenkins):
    build = jenkins.add_build("fork", SHA, ["a"])
    box.env["JENKINS_URL"] = jenkins.url + "/another"
    assert f"sent only with JENKINS_URL={jenkins.root}" in fetch(box, build.url).error()
    jenkins.private = False
    assert fetch(box, build.url).json()["counts"] == counts(1)
    assert not any("authorization" in request.headers for request in jenkins.requests)


def test_a_runs_artifacts_are_read_from_all_pages_and_without_the_token(box, hub, actions):
    hub.api.page_size = 2
    packed = Job("packed", artifacts={"logs": {"reports.zip": zipped({"r.xml": junit("p")})}})
    wheel = Job("build", artifacts={"wheel": {"torch.whl": b"\0", "build.json": "{}"}})
    run = actions.run(SHA, packed, wheel, job("one", "a"), job("two", "b"), job("three", FAILS))
    actions.storage.late = 1
    hub.api.fault("GET", "/artifacts$", lambda act: refusal(502, "Bad gateway"))
    reply = fetch(box, run.url + "/job/1").json()
    stored = shown(box, reply)
    assert (reply["counts"], stored["head"], stored["left_out"]) == (counts(3, 1), SHA, [])
    assert not any("authorization" in request.headers for request in actions.storage.requests)


def test_a_dead_job_is_not_hidden_by_anothers_failed_test(box, actions):
    died = job("rocm", log="##[error]The runner has received a shutdown signal")
    run = actions.run(SHA, job("cuda", FAILS), died, job("cpu", "a", conclusion="cancelled"))
    assert doubts(box, run.url) == (
        "the job cpu did not finish (cancelled) the job rocm failed, and left no report of a "
        "failed test; its log says: The runner has received a shutdown signal"
    )
    assert doubts(box, run.url, "--job", "cuda", "--artifact", "*-cuda") == ""


def test_a_failed_test_does_not_account_for_the_steps_after_it(box, actions):
    steps = {"Set up job": "success", "unit": "failure", "slow": "skipped", "upload": "success"}
    run = actions.run(SHA, job("cuda", FAILS, steps=steps))
    assert doubts(box, run.url) == 'the job cuda skipped its step "slow" after another failed'
    actions.finish(actions.rerun(run), job("cuda", FAILS, steps=steps | {"slow": "success"}))
    assert doubts(box, run.url) == ""


def test_a_run_that_was_cancelled_between_jobs_cannot_pass(box, actions):
    run = actions.run(SHA, job("cuda", FAILS))
    run.conclusion = "cancelled"
    assert "the run ended as cancelled" in doubts(box, run.url)


def test_a_dead_job_cannot_claim_the_report_of_one_that_was_not_chosen(box, actions):
    run = actions.run(SHA, job("cuda", FAILS), job("rocm"))
    run.jobs[1]["started_at"] = run.jobs[0]["started_at"]
    assert "the job rocm failed, and left no report" in doubts(box, run.url, "--job", "rocm")


def test_a_run_with_no_report_or_an_expired_one_cannot_pass(box, actions):
    assert "no artifact of the run" in doubts(box, actions.run(SHA, Job("build")).url)
    run = actions.run(SHA, job("one", "a"), job("two", "b"))
    run.artifacts[1]["expired"] = True
    assert doubts(box, run.url) == "the artifact reports-two has expired"


@pytest.mark.parametrize("everything", [False, True], ids=["failed jobs", "all jobs"])
def test_a_reruns_attempts_follow_the_first_ones(box, actions, everything):
    run = actions.run(SHA, job("cpu", "a"), job("cuda", FAILS), job("rocm"))
    first = fetch(box, run.url).json()
    assert "still running" in fetch(box, actions.rerun(run, everything).url).error()
    actions.finish(
        run, job("cuda", "Ring.Large"), job("rocm", "b"), *[job("cpu", "a")] * everything
    )
    second = fetch(box, run.url + "/attempts/2").json()
    assert (second["run"], second["counts"]) == (first["run"], counts(passed=2, flaky=1))
    assert shown(box, second)["left_out"] == []
    assert fetch(box, run.url).json()["repeated"]


def test_an_earlier_attempts_report_does_not_speak_for_a_rerun_that_died(box, actions):
    run = actions.run(SHA, job("cuda", FAILS))
    actions.finish(actions.rerun(run), job("cuda"))
    assert "the job cuda failed, and left no report" in doubts(box, run.url)


@pytest.mark.parametrize(("fork", "verdict"), [(None, "preexisting"), ("x/y", "inconclusive")])
def test_a_forks_results_are_no_history(box, actions, fork, verdict):
    fetch(box, actions.run(SHA, job("cuda", *[FAILS] * 30), fork=fork).url).json()
    run = actions.run(commit(2), job("cuda", FAILS))
    judged = fetch(box, run.url, "--base", SHA).json()["verification"]
    assert verdicts(judged) == {"Ring.Large": verdict}


def test_a_rerun_that_begins_meanwhile_stores_nothing(box, hub, actions):
    run = actions.run(SHA, job("cuda", FAILS))
    hub.api.fault("GET", "/artifacts$", lambda act: actions.rerun(run, everything=True) and act())
    assert "started again" in fetch(box, run.url).error(UNDECIDED)
    assert not (box.dir / "regraft.db").exists()


def test_githubs_token_goes_only_to_a_server_that_the_user_named(box, hub, actions):
    run = actions.run(SHA, job("cuda", "a"))
    del box.env["GITHUB_API_URL"]
    command = ("ingest", run.url, "--platform", "cuda")
    hub.work.git("remote", "add", "origin", f"git@127.0.0.1:{hub.name}.git")  # Not this port.
    assert "sent only to the server of `origin`" in hub.work.regraft(*command).error()
    assert not any("authorization" in request.headers for request in hub.api.requests)
    hub.work.git("remote", "set-url", "origin", hub.clone_url)
    assert hub.work.regraft(*command).json()["counts"] == counts(1)


def test_one_command_tells_a_builds_flake_from_its_regression(box, jenkins):
    repo = Scripted(box, {"Ring.Large": "P", "Ring.Odd": "P"})
    head = repo.change({"Ring.Large": "P", "Ring.Odd": "F"})
    build = jenkins.add_build("fork", head, ["Steady.One", FAILS, ("Ring.Odd", "wrong")], "FAILURE")
    result = repo.verify("--failed-in", build.url).json(REGRESSION)
    assert verdicts(result) == {"Ring.Large": "flaky", "Ring.Odd": "regression"}
    assert not any("Steady.One" in run["tests"] for run in repo.runs("head"))


def test_verify_makes_no_dead_build_green(box, jenkins):
    repo = Scripted(box, {"Ring.Large": "P"})
    head = repo.change({"Ring.Large": "P"})

    def verify(sha, *build):
        return repo.verify("--failed-in", jenkins.add_build("fork", sha, *build).url)

    assert "no test report" in reasons_left_out(verify(head).json(UNDECIDED))
    assert verify(head, ["Ring.Large"]).json(FINE)["kind"] == "ingest"
    assert "has no failure to rerun" in verify(repo.root, ["Ring.Large"]).error()
    assert repo.runs("head") == []
    stopped = verify(head, [FAILS], "FAILURE").json(FINE)
    assert "may not have run" in reasons_left_out(stopped, blocks=False)
    aborted = verify(head, [FAILS], "ABORTED").json(UNDECIDED)
    assert verdicts(aborted) == {"Ring.Large": "flaky"} and "ABORTED" in reasons_left_out(aborted)


def test_an_old_summary_does_not_outlive_a_build_that_cannot_be_fetched(box, jenkins):
    repo = Scripted(box, {"Ring.Large": "P"})
    url = jenkins.add_build("fork", repo.change({"Ring.Large": "P"}), ["Ring.Large"]).url
    summary = box.dir / "summary.md"
    repo.verify("--failed-in", url, "--markdown", summary).json(FINE)
    assert "Passed" in summary.read_text()
    repo.verify("--failed-in", url.replace("fork", "gone"), "--markdown", summary).error()
    assert summary.read_text() == ""
