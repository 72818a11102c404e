"""What another CI's results prove and what they leave open, against the fake GitHub."""

import json

from support.fake_actions import job
from support.fake_github_reviews import Reviewing
from support.other_ci import ACTIONS, FAILS, PASSES, UPLOADS, opened, trial_merge
from support.scripted import PLAYER, SUITE, cue
from support.service import PROJECT
from support.teams import FIX


def test_an_upload_counts_for_a_trial_merge_that_adds_nothing(hub, team):
    pull = opened(team, UPLOADS)
    old, tip = team.advance(2)

    team.upload(trial_merge(hub, pull, tip, f"{tip}^{{tree}}"), "Ring.Large")  # Without the change.
    team.upload(pull.sha, "Ring.Large", platform="cpu")
    assert team.verdict(pull, "it has not reported") == "pending"
    team.upload(merge := trial_merge(hub, pull, tip), "Ring.Large", key="merge", part="1/1")
    assert team.verdict(pull, "1 passed") == "success"
    assert "newer commits" not in team.said(pull)

    # What passes later, on less of the branch, does not hide a failure of the merge.
    team.upload(merge, FAILS, key="merge", part="1/1")
    team.upload(trial_merge(hub, pull, old), "Ring.Large", "Ring.Old", key="old", part="1/1")
    team.upload(pull.sha, "Ring.Large", "Ring.Odd", key="push", part="1/1")
    assert team.verdict(pull, "failed 1 of 3 runs") == "error"


def test_a_status_does_not_claim_a_base_that_their_ci_lacked(hub, team):
    pull = opened(team, UPLOADS)
    team.advance()
    team.upload(pull.sha, "Ring.Large", key="push", part="1/1")
    assert team.verdict(pull, "newer commits") == "success"
    last = [each for each in hub.statuses if each["context"] == "regraft"][-1]
    assert last["description"] == "passed, perhaps without the base's newer commits: 1 passed"


def test_shards_without_parts_pass_only_with_all_the_branchs_tests(team):
    pull = opened(team, UPLOADS)
    team.upload(pull.sha, "Ring.Small")
    assert team.verdict(pull, "nothing shows that all its uploads have come") == "error"
    team.upload(team.forge.work.id("rel"), "Ring.Small", "Ring.Large", branch="rel")
    assert team.verdict(pull, "**inconclusive** `Ring.Large`") == "error"
    team.upload(pull.sha, "Ring.Large")
    assert team.verdict(pull, "2 passed") == "success"
    assert "unnoticed" not in team.said(pull)


def test_a_job_that_stops_at_the_branchs_own_failure_does_not_pass(hub, team):
    whole = team.configure(UPLOADS, {"value.txt": "TEST(Ring, Deleted)\n"})
    team.start()
    team.upload(whole, "Ring.Small", "Ring.Large", "Ring.Later", "Ring.Deleted", branch="rel")
    for commit in team.advance(3):
        team.upload(commit, "Ring.Small", FAILS, branch="rel")
    pull = hub.propose("Fix", FIX, base="rel")
    team.upload(pull.sha, "Ring.Small", FAILS, key="build", part="1/1")
    assert team.verdict(pull, "**inconclusive** `Ring.Later`") == "error"
    assert "Ring.Deleted" not in team.said(pull)
    team.upload(pull.sha, "Ring.Small", FAILS, "Ring.Later", key="build", part="1/1")
    assert team.verdict(pull, "1 preexisting, 2 passed") == "success"


def test_tests_that_their_ci_stops_running_are_missed(hub, team, actions):
    def reporting(**cases):
        made = job("test", "Ring.Small")
        records = "".join(
            f'<testcase name="Ring.{name}">{what}</testcase>' for name, what in cases.items()
        )
        made.artifacts["reports-test"]["more.xml"] = f"<testsuite>{records}</testsuite>"
        return made

    fails, skips = "<failure>wrong</failure>", "<skipped/>"
    tip = team.configure(ACTIONS, {"value.txt": "TEST(Ring, Deleted)\n"})
    base = reporting(Cut="", Skips="", Deleted=fails, Muted=fails)
    team.run_workflow(tip, base, pushed=True)
    team.advance()  # Not yet built, so its parent's list stands in.
    team.start()
    pull = hub.propose("Fix", FIX, base="rel")
    actions.run(pull.sha, reporting(Skips=skips, Muted=skips))
    assert team.verdict(pull, "2 inconclusive, 1 passed, 1 skipped") == "error"
    for words in ("head has no result for it", "It passes on base, and head skips it"):
        assert words in team.said(pull)
    for test in ("Cut", "Skips"):
        hub.comment(pull, f"/regraft waive Ring.{test} It is meant to go")
    assert team.verdict(pull, "2 failures excused") == "success"
    assert "the change removes or renames, such as Ring.Deleted" in team.said(pull)
    assert "that head skips, such as Ring.Muted" in team.said(pull)


def test_a_ci_that_selects_tests_can_go_without_the_comparison(team, actions):
    pull = opened(team, "list_base_tests = false\n" + ACTIONS)
    team.run_workflow(team.forge.work.id("rel"), job("test", "Ring.Small"), pushed=True)
    actions.run(pull.sha, PASSES)
    assert team.verdict(pull, "would go unnoticed") == "success"


def test_a_failure_that_passes_alone_has_its_suite_run_whole(box, hub, team):
    """Ring.Large needs its suite to fail, and their job stopped there, short of Ring.Last."""

    def script(side, pattern, **more):
        tests = {"Ring.Small": cue("P"), "Ring.Large": cue(pattern, alone="P")} | more
        return {"script.json": json.dumps({"journal": str(box.dir / side), "tests": tests})}

    suite = f'[suite.unit]\nkind = "command"\nplatforms = ["gpu"]\nrun = "{PLAYER}"\n'
    team.configure("max_reruns = 4\n" + UPLOADS + suite, script("base", "P"))
    team.start()
    pull = hub.propose("Fix", script("head", "F", **{"Ring.Last": cue("F")}), base="rel")
    team.upload(pull.sha, "Ring.Small", FAILS, key="gpu", part="1/1", job_status="failure")
    assert team.verdict(pull, "**regression** `Ring.Last`") == "failure"
    assert "**inconclusive** `Ring.Large`" in team.said(pull)


def test_a_pass_in_another_jobs_upload_is_no_retry(team):
    pull = opened(team, UPLOADS)
    team.upload(pull.sha, FAILS, key="debug", part="1/1")
    team.upload(pull.sha, "Ring.Large", key="release", part="1/1")
    assert team.verdict(pull, "failed 1 of 2 runs") == "error"


def test_our_platform_runs_once_beside_theirs_and_a_waiver_lasts(hub, team):
    pull = opened(team, UPLOADS + PROJECT[".regraft.toml"])
    waiting = {"regraft": "pending", "regraft/gpu": "pending", "regraft/cpu": "success"}
    assert team.states(pull.sha) == waiting
    team.upload(pull.sha, "Ring.Small", FAILS, key="first", part="1/1")
    assert team.verdict(pull, "**inconclusive** `Ring.Large`") == "error"
    hub.comment(pull, "/regraft waive Ring.Large It is being looked into")
    assert team.verdict(pull, "1 failure excused") == "success"
    team.upload(pull.sha, "Ring.Odd", key="second", part="1/1")
    assert team.verdict(pull, "3 passed") == "success"
    assert len(team.site.query("SELECT * FROM platform_runs WHERE platform = 'cpu'")) == 1


def test_a_backport_is_merged_only_once_their_ci_has_tested_it_on_the_tip(hub, team):
    people = Reviewing(hub)
    team.site.repo["auto_merge"] = True
    team.configure(UPLOADS)
    team.start()
    pull = team.backport()
    [tip] = team.advance()
    team.upload(pull.sha, "Ring.Large", key="head", part="1/1")
    people.review(pull)
    assert team.verdict(pull, "or merge it by hand") == "success"
    assert not team.is_merged(pull)
    team.upload(trial_merge(hub, pull, tip), "Ring.Large", key="merge", part="1/1")
    team.verdict(pull, "**Merged.**")


def test_a_batchs_culprit_is_found_on_our_runner(hub, team):
    files = {"run.sh": "! grep -q BROKEN *.txt || F='<failure>wrong</failure>'\n"}
    files["run.sh"] += """echo "<testsuite><testcase name='t'>$F</testcase></testsuite>" """
    files["run.sh"] += '>"$REGRAFT_REPORT"\n'
    team.configure(UPLOADS + SUITE + 'platforms = ["gpu"]\n', files)
    team.start()
    for name, content in (("good", "fine\n"), ("bad", "BROKEN\n")):
        source = hub.propose(name, {f"{name}.txt": content})
        culprit = hub.merge(source)
        hub.comment(source, "/backport --onto rel --batch 1.0.1")
        team.site.settle()
    [pull] = hub.backports()
    team.upload(pull.sha, ("t", "wrong"))
    assert team.verdict(pull, "breaks t on gpu") == "failure"
    assert [culprit[:7] in line for line in team.said(pull).split("\n") if "breaks" in line] == [
        True
    ]
