"""Each kind of suite against its real framework."""

import json
import sys

import pytest
from support.frameworks import PYTEST, Ctest, Gtest, Pytest
from support.jobs import Project, lines_of, project, verdicts
from support.repo import Repo
from support.sandbox import FINE, REGRESSION, UNDECIDED, skip_without

AWKWARD = ["a b", "x[1-2]", "k::v", 'it\'s "so"', "-dash", "$(exit 3) `x`;&", "a*?.|(+)", "é"]


@pytest.fixture
def compare(box, gtest):
    """Verifies one plan against another, and gives the verdicts by the plans' names."""

    def compare(kind, base, head, status, options=(), **suite):
        framework = {"gtest": gtest, "ctest": Ctest(), "pytest": Pytest()}[kind]
        suite = {"run": "{}"} | suite
        suite["run"] = suite["run"].replace("{}", framework.run)
        compare.repo = Project(box, project(kind=kind, **suite), framework.files(base))
        compare.result = compare.repo.verify(framework.files(head), status, options)
        names = {framework.id(name): name for name in base | head}
        return {names.get(test, test): v for test, v in verdicts(compare.result).items()}

    return compare


KINDS = pytest.mark.parametrize("kind", ["gtest", "ctest", "pytest"])


@KINDS
def test_awkward_names_rerun_and_reproduce(box, compare, kind):
    base = dict.fromkeys([*AWKWARD, "a", "a bc"], "pass") | {"idle": "skip"}
    failing = dict.fromkeys([*AWKWARD, "new"], "fail")
    found = compare(kind, base, base | failing, REGRESSION)
    assert found == dict.fromkeys(failing, "regression") | {"idle": "skipped"}
    assert compare.result["counts"]["passed"] == 2
    for test in compare.result["tests"]:
        if test["verdict"] == "regression" and "new" not in test["id"]:
            assert test["base"]["runs"] > 1
    for test in [
        test for test in compare.result["tests"] if "so" in test["id"] or "|" in test["id"]
    ]:
        assert box.run("sh", "-c", f"cd repo && {test['reproduce']}").status in (1, 8), test


@pytest.mark.parametrize(
    ("kind", "death"),
    [
        ("gtest", "crash"),
        ("gtest", "exit"),
        ("ctest", "crash"),
        ("pytest", "crash"),
        ("pytest", "exit"),
    ],
)
def test_a_crash_that_base_shares_hides_no_later_test(compare, kind, death):
    base = {"first": "pass", "dies": death, "later": "pass", "last": "pass"}
    found = compare(kind, base, base | {"later": "fail"}, REGRESSION)
    assert found == {"dies": "preexisting", "later": "regression"}
    assert compare.result["counts"]["passed"] == 2


@KINDS
def test_a_time_out_names_the_test_that_hung(box, gtest, kind):
    """The limit also covers the framework's start, so it grows until the machine keeps up."""
    framework = {"gtest": gtest, "ctest": Ctest(), "pytest": Pytest()}[kind]
    repo = Repo(box, framework.files(dict.fromkeys(("first", "hangs", "later"), "pass")))
    repo.commit("Hang", framework.files({"first": "pass", "hangs": "hang", "later": "pass"}))
    wanted = ({framework.id("hangs"): "inconclusive"}, 2)
    for limit in ("2s", "8s", "30s", "2m"):
        config = box.write("limit.toml", project(framework.run, kind=kind, timeout=limit))
        options = ["--config", config, "--db", box.dir / f"{limit}.db", "--max-reruns", "0"]
        reply = repo.regraft("verify", "main", "--base", "main~", *options, timeout=900)
        result = json.loads(reply.out)
        if (found := (verdicts(result), result["counts"]["passed"])) == wanted:
            break
    assert (found, reply.status) == (wanted, UNDECIDED)
    assert result["tests"][0]["message"].startswith("timed out after")


@KINDS
def test_ten_thousand_tests_are_selected_at_once(compare, kind):
    plan = {f"a rather long name, number {n}": "pass" for n in range(10_001)}
    # Only GoogleTest is quick enough for them all to exist. Asking for others leaves it undecided.
    existing = dict.fromkeys(list(plan)[:: 1 if kind == "gtest" else 500], "pass")
    framework = {"gtest": Gtest(""), "ctest": Ctest(), "pytest": Pytest()}[kind]
    options = [f"--test={framework.id(name)}" for name in list(plan)[1:]]
    compare(kind, existing, existing, FINE if kind == "gtest" else UNDECIDED, options)
    assert compare.result["counts"]["passed"] == len(existing) - 1


@pytest.mark.parametrize("run", ["{} | cat", "{} --gtest_filter=S.* --gtest_output=json"])
def test_gtest_is_driven_whatever_the_command_looks_like(compare, run):
    base = {"a": "pass", "b": "echo"}
    assert compare("gtest", base, base | {"a": "fail"}, REGRESSION, run=run) == {"a": "regression"}
    assert compare.result["counts"]["passed"] == 1


def test_a_failed_gtest_fixture_fails_its_tests(compare):
    found = compare("gtest", {"a": "pass"}, {"a": "bad set-up"}, REGRESSION)
    assert found == {"a": "regression"}
    assert "the fixture is broken" in compare.result["tests"][0]["message"]


@pytest.mark.parametrize(
    ("kind", "run"),
    [("gtest", "{} --gtest_filter=None"), ("ctest", "{} -R none"), ("pytest", "{} -k absent")],
)
def test_selecting_nothing_is_not_a_pass(compare, kind, run):
    compare(kind, {"a": "pass"}, {"a": "pass"}, UNDECIDED, run=run)
    assert compare.result["counts"]["passed"] == 0


def test_an_old_gtest_failure_does_not_hide_a_new_one_outside_the_tests(compare):
    found = compare("gtest", {"a": "fail"}, {"a": "fail", "b": "leak"}, REGRESSION)
    assert found == {"a": "preexisting", "(suite)": "regression"}


@pytest.mark.parametrize(
    "first", ["./no-such-program", "sh -c 'kill -SEGV $$'", "(cd first && {})"]
)
def test_one_gtest_program_does_not_hide_the_loss_of_another(box, gtest, first):
    files = gtest.files({"a": "pass"}) | {"first/plan": "T\tb\tpass\nT\tc\tfatal set-up\n"}
    config = project(f"{first}; {{}}".replace("{}", gtest.run), kind="gtest")
    result = Project(box, config, files).verify(status=UNDECIDED)
    assert verdicts(result)["(suite)"] in ("inconclusive", "infrastructure")


def test_ctest_may_stop_at_an_old_failure(compare):
    base = {"a": "fail", "b": "pass"}
    found = compare("ctest", base, base | {"b": "fail"}, REGRESSION, run="{} --stop-on-failure")
    assert found == {"a": "preexisting", "b": "regression"}


@pytest.mark.parametrize("kind", ["ctest", "pytest"])
def test_a_finding_counts_in_output_that_the_framework_would_drop(compare, kind):
    head = {"a": "pass", "b": "finding", "c": "pass"}
    base = dict.fromkeys(head, "pass")
    assert compare(kind, base, head, UNDECIDED, ["--max-reruns=0"]) == {"b": "inconclusive"}
    assert "ERROR SUMMARY: 2 errors" in compare.result["tests"][0]["message"]


def test_a_missing_ctest_program_is_a_failure(compare):
    assert compare("ctest", {"a": "pass"}, {"a": "missing"}, REGRESSION) == {"a": "regression"}


def test_ctest_repeats_do_not_erase_a_failure(box):
    once = f'add_test(a sh -c "test -e {box.dir}/ran || ! touch {box.dir}/ran")\n'
    config = project("ctest --repeat until-pass:2", kind="ctest")
    repo = Project(box, config, {"CTestTestfile.cmake": once})
    result = repo.verify(None, UNDECIDED, ["--max-reruns=0"])
    assert [test["head"] for test in result["tests"]] == [{"runs": 2, "failures": 1}]


def test_pytest_reruns_do_not_erase_a_failure(box):
    if box.run(sys.executable, "-c", "import pytest_rerunfailures").status != 0:
        skip_without("pytest-rerunfailures")
    ran = repr(str(box.dir / "ran"))
    once = f"import os\ndef test_a():\n    assert os.path.exists({ran}) or os.mkdir({ran})\n"
    config = project(f"{sys.executable} -m pytest --reruns 2", kind="pytest")
    result = Project(box, config, {"test_m.py": once}).verify(None, UNDECIDED, ["--max-reruns=0"])
    assert [test["head"] for test in result["tests"]] == [{"runs": 2, "failures": 1}]


def test_pytest_can_spread_over_processes(box, compare):
    if box.run(sys.executable, "-c", "import xdist").status != 0:
        skip_without("pytest-xdist")
    plan = {"first": "pass", "dies": "exit", "fails": "fail", "last": "pass", "unasked": "fail"}
    options = ["--max-reruns=0", *(f"--test={Pytest().id(name)}" for name in list(plan)[:-1])]
    found = compare("pytest", plan, plan, UNDECIDED, options, run="{} -p xdist.plugin -n 1")
    assert (set(found), compare.result["counts"]["passed"]) == ({"dies", "fails"}, 2)


def test_a_pytest_module_that_cannot_be_imported_fails(box):
    files = {
        "test_a.py": "def test_a(): pass\n",
        "test_b.py": "class TestB:\n  def test_b(self): pass\n",
    }
    repo = Project(box, project(PYTEST, kind="pytest"), files)
    # The user's own checkout lies above the work trees, and must not configure them.
    repo.commit("Break", {"test_a.py": "import no_such_module\n"})
    box.write("repo/pytest.ini", "[pytest]\naddopts = --no-such-option\n")
    result = repo.verify(status=REGRESSION)
    assert verdicts(result)["test_a"] == "regression"
    assert ("test_b.TestB.test_b",) in repo.query("SELECT name FROM tests")


def test_a_suite_gets_its_wrapper_and_variables(box):
    seen = box.dir / "seen"
    config = project(
        f'cd . && echo "$A $B $C $REGRAFT_PLATFORM" > {seen}',
        {"env": {"A": "platform", "B": "platform"}},
        env={"B": "suite"},
        wrapper="env C=wrapper",
    )
    Project(box, config).verify()
    assert lines_of(seen) == ["platform suite wrapper host"]


def test_a_message_reads_the_same_from_every_work_tree(box):
    repo = Project(box, project('echo "$PWD/a.cpp: wrong"; exit 1'))
    (test,) = repo.verify(status=UNDECIDED)["tests"]
    assert test["message"].endswith("\na.cpp: wrong")


def test_a_report_is_read_only_where_it_lies(box):
    elsewhere = box.write("report.xml", '<testsuite><testcase name="a"/></testsuite>')
    config = project(f'ln -s {elsewhere} "$REGRAFT_REPORT"', kind="command")
    assert "wrote no report" in str(Project(box, config).verify(status=UNDECIDED))


def test_bazel_is_told_to_pass_on_the_platforms_env(box):
    config = f"""[platform.host]
env = {{ LANES = "64" }}
[suite.all]
kind = "bazel"
run = "sh record.sh {box.dir}/arguments"
"""
    repo = Project(box, config, {"record.sh": 'echo "$LANES $*" >"$1"\n'})
    repo.verify(None, UNDECIDED, ["--max-reruns=0"])
    lanes, *arguments = (box.dir / "arguments").read_text().split()
    assert lanes == "64" and "--test_env=LANES" in arguments
