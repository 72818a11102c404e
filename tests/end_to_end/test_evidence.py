"""Each way in which a run can lack evidence. None of them may end green."""

import contextlib
import signal
import sqlite3

import pytest
from support.sandbox import FINE, REGRAFT, REGRESSION, UNDECIDED, wait_until
from support.scripted import (
    BUILT,
    CONFIG,
    PLATFORM,
    PLAYER,
    SUITE,
    Scripted,
    compare,
    reasons_left_out,
    verdicts,
)

BROKEN_SUITES = {
    "bad exit, clean report": f"{PLAYER}; exit 3\n",
    "no report": "exit 0\n",
    "empty report": "echo '<testsuite/>' > \"$REGRAFT_REPORT\"\n",
    "crash": "kill -KILL $$\n",
}
EXOTIC = '[platform.exotic]\nneeds = ["exotic"]\n'


@pytest.mark.parametrize("kind", BROKEN_SUITES)
def test_a_suite_that_breaks_is_a_regression_and_then_undecided(box, kind):
    repo = Scripted(box)
    repo.change(files={"run.sh": BROKEN_SUITES[kind]})
    assert verdicts(repo.verify().json(REGRESSION)) == {"(suite)": "regression"}
    repo.change()
    assert verdicts(repo.verify().json(UNDECIDED)) == {"(suite)": "inconclusive"}


@pytest.mark.parametrize(
    ("claimed", "status", "verdict"), [(1, FINE, "preexisting"), (9, UNDECIDED, "inconclusive")]
)
def test_a_finding_that_base_shares_excuses_no_lost_result(box, claimed, status, verdict):
    run = f"""echo '<testsuite tests="{claimed}"><testcase name="a"/></testsuite>' > $REGRAFT_REPORT
echo '==7==ERROR: AddressSanitizer: heap-use-after-free'; exit 1"""
    result = compare(box, {}, {}, files={"run.sh": run}).json(status)
    assert verdicts(result) == {"(suite)": verdict}


def test_everything_skipped(box):
    result = compare(box, {"T": "S"}, {"T": "S"}, steady={}).json(UNDECIDED)
    assert verdicts(result) == {"T": "skipped"}
    assert "none of them executed" in reasons_left_out(result)


def test_a_suite_that_now_skips_as_a_whole(box):
    other = '[suite.other]\nkind = "command"\nrun = "true"\nreport = false\n'
    repo = Scripted(box, config=CONFIG + "skip_exit_code = 77\n" + other)
    repo.change(files={"run.sh": "exit 77\n"})
    assert verdicts(repo.verify().json(UNDECIDED))["Steady.One"] == "inconclusive"


def verified_base(box, tests, **setup):
    repo = Scripted(box, tests, **setup)
    repo.regraft("verify", "main").json()
    return repo


def test_a_test_that_silently_stops_running(box):
    repo = verified_base(box, {"Sum.Tail": "P"})
    hide = "sed 's/Sum.Tail/Sum.Other/' script.json > s && mv s script.json; "
    repo.commit("Change", {"run.sh": f"{hide}exec {PLAYER}\n"})
    assert verdicts(repo.verify().json(UNDECIDED)) == {"Sum.Tail": "inconclusive"}


def test_a_test_that_the_change_deletes_is_listed(box):
    repo = verified_base(box, {"Sum.Tail": "P"})
    repo.change()
    assert "Sum.Tail" in reasons_left_out(repo.verify().json(), blocks=False)


def test_a_test_that_base_had_already_lost_is_not_missed(box):
    repo = verified_base(box, {"Sum.Tail": "P"})
    repo.change(name="without")
    repo.commit("Change", {"README": "More.\n"})
    assert repo.verify().json()["tests"] == []


def test_a_skip_that_history_knows_needs_no_base(box):
    repo = verified_base(box, {"T": "S"})
    before = repo.runs("base")
    repo.change({"T": "S"})
    assert verdicts(repo.verify().json()) == {"T": "skipped"}
    assert repo.runs("base") == before


def test_a_named_test_that_nothing_has(box):
    result = compare(box, {}, {}, "--test", "Steady.One", "--test", "Typo").json(UNDECIDED)
    assert "Typo" in reasons_left_out(result)


def test_a_named_test_that_only_base_has(box):
    result = compare(box, {"T": "P"}, {}, "--test", "T").json(UNDECIDED)
    assert verdicts(result) == {"T": "inconclusive"}


def test_an_unknown_platform_is_refused_with_nothing_stored(box):
    repo = Scripted(box)
    repo.change()
    assert "host" in repo.verify("--platform", "hots").error()
    assert "no " in repo.regraft("show").error()


@pytest.mark.parametrize(
    ("config", "args", "words"),
    [
        (PLATFORM, (), "no suite runs on it"),
        (EXOTIC + CONFIG, (), "label exotic"),
        (CONFIG + 'needs = ["exotic"]\n', (), "label exotic"),
        (EXOTIC + "optional = true\n" + CONFIG, ("--platform", "exotic"), "label exotic"),
        (EXOTIC + "optional = true\n" + SUITE, (), "no platform executed"),
    ],
)
def test_work_that_no_runner_did(box, config, args, words):
    assert words in reasons_left_out(compare(box, {}, {}, *args, config=config).json(UNDECIDED))


def test_optional_and_build_only_platforms_are_named_as_that(box):
    compiles = '[platform.compiles]\nbuild = "true"\nbuild_only = true\n'
    result = compare(box, {}, {}, config=EXOTIC + "optional = true\n" + compiles + CONFIG).json()
    assert [(p["name"], p["coverage"], p["conclusion"]) for p in result["platforms"]] == [
        ("exotic", "left_out", None),
        ("compiles", "build_only", "passed"),
        ("host", "tested", "passed"),
    ]


def test_a_change_that_selects_no_suite_must_still_build(box):
    config = 'ignore_paths = ["README", "build.sh"]\n' + BUILT + 'paths = ["src/**"]\n'
    repo = Scripted(box, config=config)
    repo.commit("Change", {"README": "More.\n"})
    result = repo.verify().json()
    assert result["platforms"][0]["coverage"] == "build_only"
    assert "none of its paths" in reasons_left_out(result, blocks=False)
    repo.commit("Change", {"build.sh": "echo 'a.c:1: error: no'; exit 1\n"})
    assert verdicts(repo.verify().json(REGRESSION)) == {"(build)": "regression"}


def test_neither_side_builds_and_no_waiver_mends_that(box):
    repo = Scripted(box, config=BUILT, files={"build.sh": "exit 1\n"})
    repo.change()
    result = repo.verify().json(UNDECIDED)
    assert verdicts(result) == {"(build)": "inconclusive"}
    waived = repo.regraft("waive", result["run"], "(build)", "--reason", "known").json()
    assert waived["conclusion"] == "undecided"


def test_base_does_not_build(box):
    repo = Scripted(box, {"T": "F"}, config=BUILT, files={"build.sh": "exit 1\n"})
    repo.change({"T": "F"}, {"build.sh": "true\n"})
    assert verdicts(repo.verify().json(UNDECIDED)) == {"T": "inconclusive"}


def test_a_new_suites_failure_is_a_regression(box):
    repo = Scripted(box)
    new = '[suite.new]\nkind = "command"\nrun = "./new.sh"\nreport = false\n'
    repo.change(files={".regraft.toml": CONFIG + new, "new.sh": "#!/bin/sh\nexit 1\n"})
    assert verdicts(repo.verify().json(REGRESSION)) == {"new": "regression"}


def test_a_suite_that_the_change_drops_takes_a_waiver(box):
    repo = Scripted(box, config=CONFIG + SUITE.replace("unit", "slow"))
    repo.change(files={".regraft.toml": CONFIG})
    result = repo.verify().json(UNDECIDED)
    assert [(test["suite"], test["id"]) for test in result["tests"]] == [("slow", "(suite)")]
    waived = repo.regraft("waive", result["run"], "(suite)", "--reason", "retired").json()
    assert waived["conclusion"] == "passed"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_stopped_is_neither_green_nor_running_for_ever(box, number):
    repo = Scripted(box)
    repo.change(files={"run.sh": "echo waiting; exec sleep 200\n"})
    process = box.start(REGRAFT, "-C", repo.path, "verify", "main")
    wait_until(lambda: "waiting" in repo.regraft("show", "1", "--log", "2").out, "the live log")
    assert repo.regraft("show").json()["state"] == "running"
    process.send_signal(number)
    assert process.wait(60) != 0
    with contextlib.closing(sqlite3.connect(repo.path / ".git/regraft/regraft.db")) as db, db:
        db.execute("UPDATE runs SET alive_until = alive_until - 120")
    result = repo.regraft("show").json()
    assert (result["state"], result["conclusion"]) == ("interrupted", "undecided")
