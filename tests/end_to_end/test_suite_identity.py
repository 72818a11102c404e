"""Tests that never ran, tests whose ids vary, and pytest's own ways of hiding a result."""

import os
import sys
from pathlib import Path

from support.frameworks import PYTEST
from support.jobs import Project, project, verdicts
from support.sandbox import FINE, REGRESSION, UNDECIDED, skip_without

FINE_TEST = "def test_fine(): pass\n"
BAD_FIXTURE = """import pytest
@pytest.fixture
def data(): raise OSError("no data")
def test_uses_data(data): pass
"""
CTEST_FIXTURE = """add_test(fine true)
add_test(fetch false)
add_test(uses_data true)
set_tests_properties(fetch PROPERTIES FIXTURES_SETUP data)
set_tests_properties(uses_data PROPERTIES FIXTURES_REQUIRED data)
"""
VARYING = """import os, uuid, pytest, lib
KEYS = [str(uuid.uuid4()), str(uuid.uuid4()), os.getcwd() + "/data", repr(object())]
KEYS += [f"{digit * 8}-0000-0000-0000-{digit * 12}" for digit in "ab"]
@pytest.mark.parametrize("key", KEYS)
def test_key(key): assert KEYS.index(key) not in lib.BROKEN
"""
SUBTESTS = """import pytest, lib
def test_sizes(subtests):
    for size in range(4):
        with subtests.test(size=size):
            if size == 0: pytest.skip("too small")
            assert size not in lib.BROKEN, f"wrong at {size}"
def test_fine(subtests):
    with subtests.test(): pytest.skip("not here")
"""


def never_ran(result):
    return {test["id"] for test in result["tests"] if "keeps it from running" in test["reason"]}


def test_what_pytest_could_not_run_on_either_side_is_undecided(box):
    files = {"test_a.py": FINE_TEST, "test_b.py": "import absent\n", "test_c.py": BAD_FIXTURE}
    result = Project(box, project(PYTEST, kind="pytest"), files).verify(status=UNDECIDED)
    assert never_ran(result) == {"test_b", "test_c.test_uses_data"}


def test_a_module_that_only_head_cannot_import_is_a_regression(box):
    repo = Project(box, project(PYTEST, kind="pytest"), {"test_a.py": FINE_TEST, "test_b.py": ""})
    (test,) = repo.verify({"test_b.py": "import absent\n"}, REGRESSION)["tests"]
    assert "keeps it from running on head, and not on base" in test["reason"]


def test_what_a_ctest_fixture_kept_from_running_is_undecided(box):
    repo = Project(box, project("ctest", kind="ctest"), {"CTestTestfile.cmake": CTEST_FIXTURE})
    assert never_ran(repo.verify(status=UNDECIDED)) == {"uses_data"}


def test_what_a_gtest_fixture_kept_from_running_is_undecided(box, gtest):
    files = {"plan": "S\ta\tpass\nT\tb\tbad set-up\n"}
    repo = Project(box, project(gtest.run, kind="gtest"), files)
    assert never_ran(repo.verify(status=UNDECIDED)) == {"T.b"}


def test_pytest_ids_that_vary_keep_their_identity(box):
    files = {"test_m.py": VARYING, "lib.py": "BROKEN = [0, 4]\n"}
    repo = Project(box, project(PYTEST, kind="pytest"), files)
    result = repo.verify({"lib.py": "BROKEN = [0, 4, 1, 2, 3]\n"}, REGRESSION)
    counts = result["counts"]
    assert (counts["regression"], counts["preexisting"], counts["passed"]) == (3, 2, 1)
    assert len(result["tests"]) == 5
    assert all(test["base"]["runs"] > 1 for test in result["tests"])
    assert verdicts(result)["test_m.test_key[<checkout>/data]"] == "regression"

    again = repo.verify({"README": "Again.\n"}, FINE, ["--max-reruns=10"])
    assert verdicts(again) == dict.fromkeys(verdicts(result), "preexisting")


def test_a_ctest_name_may_hold_what_differs_between_builds(box):
    build = 'echo "add_test(at_$(cat /proc/sys/kernel/random/uuid) sh t.sh)" >CTestTestfile.cmake'
    repo = Project(box, project("ctest", {"build": build}, kind="ctest"), {"t.sh": "true"})
    (test,) = repo.verify({"t.sh": "false"}, REGRESSION)["tests"]
    assert test["reason"].startswith("Head is worse than base")


def test_under_xdist_a_vanished_test_is_missed_and_a_mended_module_is_not(box):
    if box.run(sys.executable, "-c", "import xdist").status != 0:
        skip_without("pytest-xdist")
    files = {"test_a.py": FINE_TEST, "test_b.py": FINE_TEST, "test_c.py": "import absent\n"}
    repo = Project(box, project(f"{PYTEST} -p xdist.plugin -n 1", kind="pytest"), files)
    change = {"test_b.py": None, "b_tests.py": FINE_TEST, "test_c.py": "def test_c(): pass\n"}
    result = repo.verify(change, UNDECIDED, ["--max-reruns=2"])
    assert [test["id"] for test in result["tests"] if test["blocks"]] == ["test_b.test_fine"]


def test_subtests_neither_skip_their_test_nor_hide_each_other(box):
    tools = Path(os.environ.get("REGRAFT_TOOLS", "/opt/regraft-tools"))
    if not (program := tools / "pytest9/bin/pytest").exists():
        skip_without("pytest 9")
    files = {"test_m.py": SUBTESTS, "lib.py": "BROKEN = []\n"}
    repo = Project(box, project(str(program), kind="pytest"), files)
    result = repo.verify({"lib.py": "BROKEN = [1, 3]\n"}, UNDECIDED, ["--max-reruns=0"])
    (test,) = result["tests"]
    assert result["counts"]["passed"] == 1
    assert test["message"].splitlines()[:3] == [
        "2 failed subtests",
        "subtest (size=1): AssertionError: wrong at 1",
        "subtest (size=3): AssertionError: wrong at 3",
    ]
