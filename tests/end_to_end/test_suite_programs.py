"""Suites that start several programs: none hides another's tests, and namesakes stay apart."""

import sys

import pytest
from support.frameworks import PYTEST, Ctest, Pytest
from support.jobs import Project, project, verdicts
from support.sandbox import FINE, REGRESSION, UNDECIDED

WRITES_A_REPORT = """import json, os, sys
plan = json.load(open("plan"))
asked = open(os.environ["REGRAFT_TESTS"]).read().splitlines() or plan
plan = {name: "<failure/>" * (plan[name] == "fail") for name in plan if name in asked}
cases = "".join(f'<testcase name="{name}">{child}</testcase>' for name, child in plan.items())
open(os.environ["REGRAFT_REPORT"], "w").write(f"<testsuite>{cases}</testsuite>")
sys.exit(any(plan.values()))
"""
CHAIN = "cd a && {0} && cd ../b && {0}"


class Command:
    run = f"{sys.executable} -S tests.py"

    def id(self, name):
        return name

    def files(self, plan):
        return {"plan": Pytest().files(plan)["plan"], "tests.py": WRITES_A_REPORT}


class TwoPrograms:
    """One framework, started in the folders a and b."""

    def __init__(self, box, gtest, kind, run, a, b, script=False):
        kinds = {"gtest": gtest, "ctest": Ctest(), "pytest": Pytest(), "command": Command()}
        self.framework = kinds[kind]
        run = run.format(self.framework.run.removeprefix("PYTHONPATH=src "))
        files = self.files("a", a) | self.files("b", b) | {"all.sh": run}
        self.repo = Project(box, project("sh all.sh" if script else run, kind=kind), files)

    def files(self, folder, plan):
        files = self.framework.files(plan) | {"pytest.ini": "[pytest]\n"}
        return {f"{folder}/{name}": text for name, text in files.items()}

    def verify(self, b, status, options=()):
        self.result = self.repo.verify(self.files("b", b), status, options)
        return verdicts(self.result)


@pytest.mark.parametrize(
    ("kind", "run", "script"),
    [
        ("gtest", CHAIN, False),
        ("gtest", "set -e; for d in a b; do (cd $d; {0}); done", True),
        ("ctest", "{0} --test-dir a --no-tests=error && {0} --test-dir b", False),
        ("pytest", "set -e\ncd a\n{0}\ncd ../b\n{0}\n", True),
        ("command", CHAIN, False),
        ("command", "set -e\ncd a\n{0}\ncd ../b\n{0}\n", False),
    ],
)
def test_an_old_failure_does_not_hide_the_next_program(box, gtest, kind, run, script):
    a = {"ok": "pass", "old": "fail"}
    suite = TwoPrograms(box, gtest, kind, run, a, {"later": "pass"}, script)
    name = suite.framework.id
    found = suite.verify({"later": "fail"}, REGRESSION)
    assert found == {name("old"): "preexisting", name("later"): "regression"}
    assert suite.result["counts"]["passed"] == 1
    assert suite.result["tests"][0]["reason"].startswith("Head is worse than base")


def test_an_old_crash_does_not_hide_the_next_run_of_pytest(box, gtest):
    a = {"dies": "crash", "ok": "pass"}
    suite = TwoPrograms(box, gtest, "pytest", CHAIN, a, {"later": "pass"})
    suite.verify({"later": "fail"}, UNDECIDED, ["--max-reruns=0"])
    failed = {test["id"] for test in suite.result["tests"] if test["head"]["failures"]}
    assert failed == {Pytest().id("dies"), Pytest().id("later")}
    assert suite.result["counts"]["passed"] == 1


def test_a_failed_step_that_is_no_test_still_stops_the_chain(box, gtest):
    run = "cd a && {0} && test -e absent && touch " + str(box.dir / "reached")
    suite = TwoPrograms(box, gtest, "gtest", run, {"ok": "pass"}, {})
    assert suite.verify({}, UNDECIDED) == {"(suite)": "inconclusive"}
    assert not (box.dir / "reached").exists()


@pytest.mark.parametrize("kind", ["gtest", "ctest", "pytest"])
def test_two_programs_tests_of_one_name_are_two_tests(box, gtest, kind):
    suite = TwoPrograms(box, gtest, kind, CHAIN, {"x": "fail", "ok": "pass"}, {"x": "pass"})
    name = suite.framework.id("x")
    other = f"{name} (same name, {'in scripted_1' if kind == 'gtest' else '#2'})"
    assert suite.verify({"x": "fail"}, REGRESSION) == {name: "preexisting", other: "regression"}


@pytest.mark.parametrize("kind", ["gtest", "pytest"])
def test_an_or_that_only_handles_an_error_makes_no_retry(box, gtest, kind):
    run = "cd b || exit 1; {0} || status=$?; cd ../a; {0} || status=$?; exit $status"
    suite = TwoPrograms(box, gtest, kind, run, {"x": "fail", "ok": "pass"}, {"x": "pass"})
    found = suite.verify({"x": "fail"}, REGRESSION)
    assert sorted(found.values()) == ["preexisting", "regression"]


def test_a_second_run_of_pytest_after_a_failure_is_a_retry(box):
    once = "import os\ndef test_a():\n    assert os.path.exists('ran') or os.mkdir('ran')\n"
    repo = Project(box, project(f"{PYTEST} || {PYTEST}", kind="pytest"), {"test_m.py": once})
    result = repo.verify(None, FINE, ["--max-reruns=0"])
    assert [(test["id"], test["head"]) for test in result["tests"]] == [
        ("test_m.test_a", {"runs": 2, "failures": 1})
    ]


def test_an_earlier_run_of_pytest_may_find_no_test(box):
    files = {"a/README": "", "b/test_b.py": "def test_b(): pass\n"}
    repo = Project(box, project(f"{PYTEST} a && {PYTEST} b", kind="pytest"), files)
    assert repo.verify(None, FINE)["counts"]["passed"] == 1
