"""Builds that install outside their tree: each attempt must still run its own side's code."""

import json
import signal
import sys
from pathlib import Path

import pytest
from support.jobs import Project, assert_certain_regression, lines_of, project, site, verdicts
from support.sandbox import (
    FINE,
    REGRAFT,
    REGRESSION,
    UNDECIDED,
    need_program,
    skip_without,
    wait_until,
)

INSTALLERS = {
    "copy": "cp value {prefix}/bin/value",
    "copy if newer": "cp -u value {prefix}/bin/value",
    "rename": "cp value {prefix}/bin/new && mv {prefix}/bin/new {prefix}/bin/value",
    "link": 'ln -sf "$PWD/value" {prefix}/bin/value',
    "relative": "v=$(cat value); cd {prefix}/bin && echo $v > value",
    "folder": "mkdir s; cp value s; rm -rf {prefix}/bin; mv s {prefix}/bin",
    "cmake": "cmake -P install.cmake",
}
SETUP = """from setuptools import setup
setup(name="pkg", version="1", packages=["pkg"], package_dir={"": "src"})
"""


def installing(box, installer, options=(), **platform):
    prefix = box.dir / "prefix"
    (prefix / "bin").mkdir(parents=True)
    build = f"echo >> {box.dir}/built; " + installer.format(prefix=prefix)
    config = project(f"grep good {prefix}/bin/value", {"build": build} | platform)
    files = {"value": "good\n", "install.cmake": f"file(INSTALL value DESTINATION {prefix}/bin)"}
    return Project(box, config, files, options)


@pytest.mark.parametrize("installer", INSTALLERS)
def test_each_side_runs_what_it_installed_and_is_built_once(box, installer):
    repo = installing(box, INSTALLERS[installer])
    assert_certain_regression(repo.verify({"value": "evil\n"}, REGRESSION))
    assert_certain_regression(repo.verify(status=REGRESSION))
    assert len(lines_of(box.dir / "built")) == 2


def test_a_file_that_only_base_installs_does_not_help_head(box):
    repo = installing(box, "for f in $(cat list); do cp $f {prefix}/bin; done")
    repo.verify({"list": "value\n"}, options=["--max-reruns", "0"], status=FINE)
    assert_certain_regression(repo.verify({"list": "README\n"}, REGRESSION))
    assert_certain_regression(repo.verify(status=REGRESSION))


def test_a_generated_file_that_head_no_longer_installs_is_gone(box):
    repo = installing(box, "test -e drop || sed s/o/o/ README value > {prefix}/bin/value")
    assert_certain_regression(repo.verify({"drop": ""}, REGRESSION))
    assert_certain_regression(repo.verify(status=REGRESSION))


def test_what_an_interrupted_build_installed_does_not_help_a_later_one(box):
    hang = f"test ! -e hang || {{{{ touch {box.dir}/hung; sleep 600; }}}}"
    repo = installing(box, "test -e drop || cp value {prefix}/bin; " + hang)
    repo.commit("Hang", {"hang": ""})
    job = repo.start_verify()
    wait_until((box.dir / "hung").exists, "the build")
    job.send_signal(signal.SIGINT)
    job.wait()
    repo.git("reset", "-q", "--hard", "main~")
    assert_certain_regression(repo.verify({"drop": ""}, REGRESSION))


@pytest.mark.parametrize("folder", ["lib", "site-packages"])
def test_a_dependency_that_a_build_fetches_only_once_serves_both_sides(box, folder):
    fetch = "test -d {prefix}/F || {{ mkdir {prefix}/F; echo 1.0 > {prefix}/F/dep; }}"
    repo = installing(
        box,
        f"{fetch}; cat {{prefix}}/F/dep value > out && cp value {{prefix}}/bin".replace(
            "F", folder
        ),
    )
    assert_certain_regression(repo.verify({"value": "evil\n"}, REGRESSION))


def test_a_dependency_that_base_replaces_is_installed_again_for_head(box):
    """Head's build finds the version that it wants, and so installs nothing."""
    installer = (
        "grep -qf value {prefix}/bin/value || echo version $(cat value) > {prefix}/bin/value"
    )
    repo = installing(box, installer)
    box.write("prefix/bin/value", "version evil\n")
    assert_certain_regression(repo.verify({"value": "evil\n"}, REGRESSION))


def test_what_the_user_did_to_an_installed_file_is_not_undone_from_a_copy(box):
    repo = installing(box, "cp value {prefix}/bin; touch {prefix}/list; sed -i 1ia {prefix}/list")
    box.write("prefix/list", "first\n")
    repo.verify()
    box.write("prefix/list", "mine\n")
    repo.verify()
    assert lines_of(box.dir / "prefix/list") == ["a", "mine"]


def test_a_side_is_built_again_where_its_result_cannot_be_seen(box):
    """Appending is not watched, so it stands in for a daemon that makes an image."""
    installer = "rm -f {prefix}/bin/value; cat value >> {prefix}/bin/value"
    repo = installing(box, installer, rebuild_on_switch=True)
    repo.commit("Break", {"value": "evil\n"})
    (test,) = repo.verify(status=UNDECIDED, options=["--max-reruns", "3"])["tests"]
    assert (test["head"]["failures"], test["base"]["failures"]) == (test["head"]["runs"], 0)
    assert test["head"]["runs"] > 1


def test_two_jobs_on_one_machine_keep_out_of_each_other(box):
    repo = installing(box, "cp value {prefix}/bin; sleep 0.2")
    repo.commit("Break", {"value": "evil\n"})
    repo.commit("Mend", {"value": "good too\n"})
    box.git("clone", "-q", repo.path, "other")
    jobs = [
        box.start(REGRAFT, "--json", "-C", folder, "verify", head)
        for folder, head in ((repo.path, "main~"), ("other", "main"), (repo.path, "main~2"))
    ]
    assert [job.wait() for job in jobs] == [REGRESSION, FINE, FINE]
    results = [json.loads(text[text.index("{") :]) for text in (j.log.read_text() for j in jobs)]
    assert_certain_regression(results[0])
    assert [verdicts(result) for result in results[1:]] == [{}, {}]


def test_a_write_that_failed_after_waiting_for_another_job_is_made_again(box):
    """As cp does, the first job sees no file and then insists on making one."""
    target, looked, go = (box.dir / name for name in ("prefix/bin/value", "looked", "go"))
    until = "until test -e {}; do sleep 0.05; done".format
    late = f"sh -c 'echo $$ >> {looked}; {until(target)}; exec ln value {target}'"
    installer = f"if test -e late -a ! -e {target}; then {late}; else cp value {target}; fi"
    repo = installing(box, f"{installer}; test -e late || {until(go)}")
    repo.commit("Break", {"value": "evil\n", "late": ""})
    box.git("clone", "-q", repo.path, "other")
    box.git("-C", "other", "remote", "remove", "origin")
    first = repo.start_verify()
    wait_until(lambda: looked.exists() and lines_of(looked), "the first job's look")
    state = Path("/proc", lines_of(looked)[0], "stat")
    second = box.start(REGRAFT, "-C", "other", "verify", "main~")
    wait_until(lambda: "(ln) S" in state.read_text(), "the first job's wait")
    go.touch()
    assert [first.wait(), second.wait()] == [REGRESSION, FINE]


@pytest.mark.parametrize("command", ["develop", "install --old-and-unmanageable"])
def test_a_python_package_in_a_shared_environment(box, command):
    if box.run(sys.executable, "-c", "import setuptools").status != 0:
        skip_without("setuptools")
    box.run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "v").expect()
    python = box.dir / "v/bin/python"
    config = project(f"{python} test.py", {"build": f"{python} setup.py -q {command}"})
    files = {
        "setup.py": SETUP,
        "src/pkg/__init__.py": "def add(a, b): return a + b\n",
        "test.py": "import pkg\nassert pkg.add(1, 2) == 3\n",
    }
    repo = Project(box, config, files)
    broken = {"src/pkg/__init__.py": "def add(a, b): return a - b\n"}
    assert_certain_regression(repo.verify(broken, REGRESSION))
    assert_certain_regression(repo.verify(status=REGRESSION))


@pytest.mark.parametrize("sandbox", [False, True])
def test_the_home_folder(box, sandbox):
    if sandbox:
        need_program("bwrap")
    config = project("grep good ~/value", {"build": "cp value ~/"})
    options = site(box, {"name": "here", "sandbox": sandbox})
    repo = Project(box, config, {"value": "good\n"}, options)
    assert_certain_regression(repo.verify({"value": "evil\n"}, REGRESSION))


def test_a_search_path_into_the_users_checkout_finds_the_side_first(box):
    repo = Project(box, project("tool", {"build": "mkdir out; cp tool.sh out/tool"}))
    repo.commit("Add the tool", {"tool.sh": "#!/bin/sh\nexit 0\n"})
    repo.commit("Break it", {"tool.sh": "#!/bin/sh\nexit 1\n"})
    box.write(repo.path / "out/tool", "#!/bin/sh\nexit 0\n", executable=True)
    path = {"PATH": f"{repo.path}/out:{box.env['PATH']}"}
    assert_certain_regression(repo.verify(status=REGRESSION, env=path))
