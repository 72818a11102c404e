"""Each rung of docs/other-ci.md, against a real Gitea and against the fake GitHub."""

import json

import pytest
from support.fake_actions import job
from support.fake_github_reviews import Reviewing
from support.gitea import GiteaRepo
from support.repo import Repo
from support.scripted import PLAYER, cue
from support.service import PROJECT, Service
from support.teams import GiteaTeam, GithubTeam

OLD, FLAKY, NEW = ((f"Ring.{name}", "the sum is wrong") for name in ("Old", "Flaky", "New"))
SUITE = f'[suite.unit]\nkind = "command"\nplatforms = ["gpu"]\nrun = "{PLAYER}"\n'


@pytest.fixture(params=["github", "gitea"])
def team(request, box):
    if request.param == "github":
        Reviewing(request.getfixturevalue("hub"))
        made = GithubTeam(*map(request.getfixturevalue, ("hub", "site", "actions")))
    else:
        forge = GiteaRepo(request.getfixturevalue("gitea"), Repo(box, PROJECT), in_org=True)
        made = GiteaTeam(forge, Service(box, forge))
    made.site.repo |= {"auto_merge": True, "auto_merge_approvals": 0}
    return made


def results(*failures):
    return [case if case in failures else case[0] for case in (OLD, FLAKY, NEW)] + ["Ring.Steady"]


def script(box, name, **patterns):
    """The tests of our own runner."""
    tests = {f"Ring.{test}": cue(patterns.get(test, "P")) for test in ("Old", "Flaky", "New")}
    return {"script.json": json.dumps({"journal": str(box.dir / name), "tests": tests})}


def row(test, verdict):
    return f"| `{test[0]}` | `gpu` | {verdict} |"


def test_rung_1_only_picks(team):
    team.configure(None)
    team.site.repo["watch"] = ["rel"]
    team.start()
    pull = team.backport()
    team.verdict(pull, "no platform is configured")
    assert "merged automatically" not in team.said(pull)
    assert team.states(pull.sha) == team.states(team.forge.work.id("rel")) == {}
    assert not team.is_merged(pull)
    assert team.site.query("SELECT * FROM runs") == []
    assert team.site.query("SELECT * FROM jobs WHERE state = 'failed'") == []


def test_rung_2_judges_jenkins_by_the_branchs_builds_and_by_retries(team, jenkins):
    team.configure('[platform.gpu]\nci.status = "ci/*"\n')
    for age, commit in enumerate(reversed(team.advance(20))):  # All before the service came.
        failures = [OLD] * (age < 3) + [FLAKY] * (age % 3 == 1)
        team.announce(jenkins.add_build(("fork", "rel"), commit, results(*failures)))
    team.trust(jenkins)
    team.start()
    pull = team.backport()
    assert team.verdict(pull, "Waiting for CI") == "pending"

    def build(*failures):
        name = ("fork", f"PR-{pull.number}")
        team.announce(jenkins.add_build(name, pull.sha, results(*failures)))

    for asked in (1, 2):
        build(OLD, FLAKY, NEW) if asked == 1 else build(OLD, NEW)
        team.site.wait_for(lambda count=asked: len(jenkins.queue) == count, "a retry")
        assert team.verdict(pull, "run the failed jobs again") == "pending"
    build(OLD, NEW)
    assert team.verdict(pull, "**regression** `Ring.New` on `gpu`") == "failure"
    assert row(OLD, "preexisting") in team.said(pull)
    assert row(FLAKY, "flaky") in team.said(pull)
    assert f"{jenkins.root}/job/fork/job/PR-{pull.number}/3/" in team.said(pull)
    assert jenkins.queue == [(f"job/fork/job/PR-{pull.number}", {})] * 2
    assert not team.is_merged(pull)


def test_rung_2_judges_actions_and_merges_only_what_was_tested(team):
    tip = team.use_actions('[platform.gpu]\nci.workflow = "gpu.yml"\nci.retries = 0\n')
    team.run_workflow(tip, job("test", *results(OLD, FLAKY)), pushed=True)
    for failures in ([OLD], [OLD, FLAKY]):
        team.run_workflow(*team.advance(), job("test", *results(*failures)), pushed=True)
    team.start()

    pull = team.backport()
    assert team.verdict(pull, "Waiting for CI") == "pending"
    team.run_workflow(pull.sha, job("test", log="error: no space left on device"))
    assert team.verdict(pull, "no space left on device") == "error"
    team.rerun_workflow(pull.sha, job("test", *results(OLD, NEW)))
    assert team.verdict(pull, "This failure is new to the branch") == "error"
    assert not team.is_merged(pull)
    team.rerun_workflow(pull.sha, job("test", *results(OLD, FLAKY)))
    assert team.verdict(pull, "**Merged.**") == "success"
    for test, verdict in ((OLD, "preexisting"), (FLAKY, "flaky"), (NEW, "flaky")):
        assert row(test, verdict) in team.said(pull)
    assert team.is_merged(pull)


def test_rung_3_reruns_their_failures_on_both_sides(box, team):
    project = "max_reruns = 14\n[platform.gpu]\nci.upload = true\n" + SUITE
    team.configure(project, script(box, "base", Old="F"))
    team.start()
    pull = team.backport(script(box, "head", Old="F", New="F"))
    team.upload(pull.sha, "Ring.Steady", key="build", part="1/2")
    assert team.verdict(pull, "lacks 1 part") == "pending"
    assert not (box.dir / "head").exists()
    team.upload(pull.sha, OLD, FLAKY, NEW, key="build", part="2/2")
    assert team.verdict(pull, "**regression** `Ring.New` on `gpu`") == "failure"
    assert row(OLD, "preexisting") in team.said(pull)
    assert row(FLAKY, "flaky") in team.said(pull)
    assert "Ring.New" in (box.dir / "base").read_text()
    assert not team.is_merged(pull)


def test_rung_4_tests_by_itself_and_goes_by_no_upload(box, team):
    team.configure("[platform.gpu]\n" + SUITE, script(box, "base"))
    team.start()
    pull = team.backport(script(box, "head", New="F"))
    team.upload(pull.sha, *results())
    assert team.verdict(pull, "**regression** `Ring.New` on `gpu`") == "failure"
    assert not team.is_merged(pull)
