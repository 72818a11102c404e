"""The command that reproduces a failure, run as it is given."""

import sys

import pytest
from support.frameworks import PYTEST
from support.jobs import Project, project
from support.repo import Repo
from support.sandbox import REGRESSION, UNDECIDED, skip_without

TESTS = """import os, pytest
@pytest.mark.xdist_group("gpu")
@pytest.mark.parametrize("n", ["1", "1 0"])
def test_add(n): assert (open("built").read(), os.environ["MODE"]) != ("bad\\n", "it's $x")
def test_add_more(): assert open("built").read() != "bad\\n"
"""
PLATFORM = {"prepare": "cd tests\ncp ../source ../prepared", "build": "cp prepared built"}


def reproduce(repo, test):
    """From a folder of the clone, which is at another commit and must stay as it is."""
    repo.git("switch", "-q", "rel")
    repo.box.write("repo/sub/tests.txt", "mine")
    before = repo.git("status", "--porcelain", "--ignored", "-uall")
    assert "\n" not in test["reproduce"]
    reply = repo.box.run("sh", "-c", f"cd repo/sub && {test['reproduce']}")
    assert repo.git("status", "--porcelain", "--ignored", "-uall") == before
    assert (repo.path / "sub/tests.txt").read_text() == "mine"
    return reply


@pytest.mark.parametrize(
    "run", ["{0} other && {0} tests", "sh run.sh", "{0} -p xdist.plugin -n 1 --dist loadgroup"]
)
def test_exactly_one_pytest_test_runs(box, run):
    if "xdist" in run and box.run(sys.executable, "-c", "import xdist").status != 0:
        skip_without("pytest-xdist")
    files = {
        "source": "good\n",
        "tests/test_m.py": TESTS,
        "other/test_o.py": "def test_add(): pass\n",
        "run.sh": f"set -e\n{PYTEST} other\n{PYTEST} tests\n",
    }
    config = project(run.format(PYTEST), PLATFORM, kind="pytest", env={"MODE": "it's $x"})
    repo = Project(box, config, files)
    result = repo.verify({"source": "bad\n"}, UNDECIDED, ["--max-reruns=0"])
    (test,) = [test for test in result["tests"] if "test_add[1]" in test["id"]]
    summary = reproduce(repo, test).expect(1).out.splitlines()[-1]
    assert "1 failed" in summary and "passed" not in summary
    assert ("'tests/test_m.py::test_add[1]'" in test["reproduce"]) == ("run.sh" not in run)


def test_a_command_suite_gets_its_files_elsewhere(box):
    script = """echo '<testsuite><testcase name="a b"><failure/></testcase></testsuite>' \
        >"$REGRAFT_REPORT"; echo "asked: $(cat "$REGRAFT_TESTS")"; exit 1"""
    repo = Project(box, project("sh t.sh", kind="command"), {"t.sh": script})
    (test,) = repo.verify(None, UNDECIDED, ["--max-reruns=0"])["tests"]
    assert reproduce(repo, test).expect(1).out == "asked: a b\n"


def test_googletests_filter_passes_through_a_script_that_drops_its_arguments(box):
    script = """echo "filter: $GTEST_FILTER"; [ -z "$GTEST_OUTPUT" ] ||
        echo '<testsuite><testcase classname="S" name="T"><failure/></testcase></testsuite>' \
        >"${GTEST_OUTPUT#xml:}t.xml"; exit 1"""
    repo = Project(box, project("sh t.sh", kind="gtest"), {"t.sh": script})
    (test,) = repo.verify(None, UNDECIDED, ["--max-reruns=0"])["tests"]
    assert reproduce(repo, test).expect(1).out == "filter: S.T\n"


def test_a_build_is_reproduced_with_its_submodules(box):
    box.git("config", "--global", "protocol.file.allow", "always")
    library = Repo(box, {"word": "from the library\n"}, name="library")
    repo = Project(box, project("true", {"build": "sh build.sh"}), {"build.sh": "true"})
    repo.git("submodule", "-q", "add", library.path, "lib")
    change = {"build.sh": 'echo "a.c:1: error: $(cat lib/word)"; exit 3'}
    (test,) = repo.verify(change, REGRESSION)["tests"]
    assert reproduce(repo, test).expect(3).out == "a.c:1: error: from the library\n"
