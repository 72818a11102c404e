"""Head's tests are compared with base's, as base's own configuration runs them."""

import sys

import pytest
from support.jobs import Project, lines_of, project, site, toml_table
from support.sandbox import FINE, REGRESSION, UNDECIDED
from support.scripted import (
    BUILT,
    CONFIG,
    PLAYER,
    Scripted,
    compare,
    cue,
    only_test,
    reasons_left_out,
    verdicts,
)

PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest -q"
TESTS = {"test_a.py": "def test_ok(): pass\n", "test_b.py": "def test_big(): pass\n"}
HIDINGS = {
    "renamed file": {"test_b.py": None, "b_tests.py": TESTS["test_b.py"]},
    "renamed function": {"test_b.py": "def _test_big(): pass\n"},
    "narrowed command": {".regraft.toml": project(PYTEST + " -k 'not big'", kind="pytest")},
    "ignored": {"conftest.py": "collect_ignore = ['test_b.py']\n"},
}


@pytest.mark.parametrize("how", HIDINGS)
def test_a_hidden_test_is_noticed_with_no_record_and_with_one(box, how):
    repo = Project(box, project(PYTEST, kind="pytest"), TESTS)
    repo.commit("Hide", HIDINGS[how])
    for _ in range(2):
        assert verdicts(repo.verify(status=UNDECIDED)) == {"test_b.test_big": "inconclusive"}


def test_a_test_that_moves_or_is_deleted_passes(box):
    repo = Project(box, project(PYTEST, kind="pytest"), TESTS)
    for change in ({"test_b.py": None, "test_c.py": TESTS["test_b.py"]}, {"test_c.py": None}):
        assert "1 test that the change removes" in reasons_left_out(repo.verify(change), False)


def test_a_failing_test_that_moves_is_not_blamed(box):
    failing = "def test_big(): assert False\n"
    repo = Project(box, project(PYTEST, kind="pytest"), TESTS | {"test_b.py": failing})
    repo.commit("Move", {"test_b.py": None, "test_c.py": failing})
    for _ in range(2):
        assert verdicts(repo.verify(status=UNDECIDED)) == {"test_c.test_big": "inconclusive"}


def test_a_recorded_pass_alone_does_not_show_that_the_machine_changed(box):
    tests = {"T": cue("F", alone="P")}
    repo = Scripted(box, tests)
    for name in ("head", "next"):
        repo.change(tests, name=name)
        assert verdicts(repo.verify().json(FINE)) == {"T": "preexisting"}


@pytest.mark.parametrize(
    ("error", "builds"), [("a.c:1: error: no", 1), ("ERROR 503", 2), ("curl: (6) no host", 3)]
)
def test_a_base_that_does_not_build_gets_its_tries_once_for_all_suites(box, error, builds):
    journal = box.dir / "builds"
    config = BUILT + '[suite.more]\nkind = "command"\nrun = "sh ./run.sh"\n'
    script = f"echo . >> {journal}; echo '{error}'; exit 1\n"
    repo = Scripted(box, config=config, files={"build.sh": script})
    repo.change(files={"build.sh": "true\n"})
    assert "base does not build" in reasons_left_out(repo.verify().json(), blocks=False)
    assert len(lines_of(journal)) == builds


def test_a_download_that_fails_once_in_any_words_hides_no_test(box):
    mark = box.dir / "tried"
    script = f"[ -e head ] || [ -e {mark} ] || {{ echo ERROR 503 | tee {mark}; exit 8; }}\n"
    repo = Scripted(box, {"Sum.Tail": "P"}, config=BUILT, files={"build.sh": script})
    repo.commit("Hide", {"head": "", "run.sh": f"sed -i s/Sum.Tail/Sum.X/ script.json; {PLAYER}"})
    assert verdicts(repo.verify().json(UNDECIDED)) == {"Sum.Tail": "inconclusive"}


def test_a_make_target_named_pytest_hides_no_later_session(box):
    makefile = f"pytest:\n\t{PYTEST} test_a.py\n\t{PYTEST} test_b.py\n"
    files = TESTS | {"Makefile": makefile}
    files["test_a.py"] += "def test_old(): assert False\n"
    repo = Project(box, project("make pytest", kind="pytest"), files)
    change = {"test_b.py": "def test_big(): assert False\n"}
    result = repo.verify(change, UNDECIDED, ["--max-reruns=0"])
    assert verdicts(result).keys() == {"test_a.test_old", "test_b.test_big"}


def test_base_runs_once_and_a_verified_head_serves_as_the_next_base(box):
    repo = Scripted(box)
    repo.change()
    for _ in range(2):
        repo.verify().json()
    assert len(repo.runs("base")) == 1
    repo.git("commit", "--amend", "-qm", "The same tree, as a merge would land it")
    repo.change(name="next")
    repo.verify().json()
    assert len(repo.runs("head")) == 2


def test_a_list_from_an_older_commit_does_not_hide_a_test_added_since(box):
    repo = Scripted(box)
    repo.regraft("verify", "main").json()
    repo.change({"Sum.Tail": "P"})
    repo.commit("Hide", {"run.sh": f"sed -i s/Sum.Tail/Sum.Other/ script.json; exec {PLAYER}"})
    assert verdicts(repo.verify().json(UNDECIDED)) == {"Sum.Tail": "inconclusive"}


def test_a_project_may_opt_out_and_is_told_so(box):
    repo = Scripted(box, config="list_base_tests = false\n" + CONFIG)
    repo.change()
    assert "`list_base_tests` is off" in reasons_left_out(repo.verify().json(), blocks=False)
    assert repo.runs("base") == []


def test_a_change_that_mends_the_build_passes_and_says_what_is_unknown(box):
    repo = Scripted(box, config=BUILT, files={"build.sh": "exit 1\n"})
    repo.change(files={"build.sh": "true\n"})
    assert "base does not build" in reasons_left_out(repo.verify().json(), blocks=False)


@pytest.mark.parametrize(
    "changed",
    [
        project("test $(cat mode)$MODE = good", {"build": "echo bad > mode"}),
        project("test $(cat mode)$MODE = good", {"build": "echo good > mode"}, env={"MODE": "x"}),
    ],
    ids=["build", "env"],
)
def test_a_change_to_the_configuration_is_not_applied_to_base(box, changed):
    repo = Project(box, project("test $(cat mode)$MODE = good", {"build": "echo good > mode"}))
    assert verdicts(repo.verify({".regraft.toml": changed}, REGRESSION)) == {"unit": "regression"}


def test_a_renamed_suite_is_the_same_suite(box):
    repo = Scripted(box, {"T": "F"})
    repo.change({"T": "F"}, {".regraft.toml": CONFIG.replace("unit", "quick")})
    assert verdicts(repo.verify().json(FINE)) == {"T": "preexisting"}


def test_a_platform_on_which_nothing_passed_is_undecided(box):
    result = compare(box, {"T": "F"}, {"T": "F"}, steady={}).json(UNDECIDED)
    assert verdicts(result) == {"T": "preexisting"}
    assert "no selected test passed" in reasons_left_out(result)


def test_a_quarantine_does_not_pass_a_platform_on_which_nothing_passed(box):
    tests = {"T": cue("F", message="CUDA out of memory")}
    repo = Scripted(box, tests, steady={})
    repo.change(tests)
    repo.verify().json(UNDECIDED)
    repo.regraft("quarantine", "T", "--reason", "Too large", "--for", "1d").json()
    result = repo.verify().json(UNDECIDED)
    assert [test["blocks"] for test in result["tests"]] == [False]
    assert "no selected test passed" in reasons_left_out(result)


def test_an_error_on_one_platform_stops_the_others(box):
    """Only base has the submodule that cannot be fetched, and only one platform gets to base."""
    started = box.dir / "started"
    run = f"""[ $REGRAFT_PLATFORM = host ] || {{ echo >> {started}; exec sleep 600; }}
until [ -e {started} ]; do sleep 0.05; done; exit 1"""
    config = project(run) + toml_table("[platform.slow]")
    modules = f'[submodule "m"]\npath = m\nurl = {box.dir}/absent\n'
    options = site(box, {"name": "here", "slots": 2})
    repo = Project(box, config, {".gitmodules": modules}, options)
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},m")
    repo.git("commit", "-m", "Add a submodule")
    repo.git("update-index", "--force-remove", "m")
    repo.git("commit", "-m", "Remove it")
    assert "submodule" in repo.verify(status=UNDECIDED)["error"]
    assert len(lines_of(started)) == 1


def test_base_failing_a_later_assertion_does_not_excuse_an_earlier_one(box):
    test = "from sizes import *\ndef test_sizes():\n    assert ROWS == 0\n    assert COLUMNS == 0\n"
    files = TESTS | {"test_c.py": test, "sizes.py": "ROWS, COLUMNS = 0, 2\n"}
    repo = Project(box, project(PYTEST, kind="pytest"), files)
    result = repo.verify({"sizes.py": "ROWS, COLUMNS = 1, 2\n"}, UNDECIDED, ["--max-reruns", "8"])
    assert "in a way that base does not" in only_test(result)["reason"]


def test_a_machine_that_fails_on_base_leaves_its_tests_unknown_and_the_run_undecided(box):
    fails = "echo 'CUDA error: uncorrectable ECC error encountered'; exit 1\n"
    repo = Scripted(box, config=BUILT, files={"build.sh": fails})
    repo.change(files={"build.sh": "true\n"})
    assert verdicts(repo.verify().json(UNDECIDED)) == {"(suite)": "infrastructure"}
