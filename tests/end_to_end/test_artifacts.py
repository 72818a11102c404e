"""Builds that are made on one runner and tested on another."""

import json
import sys
from pathlib import Path

import pytest
from support.jobs import (
    Project,
    assert_certain_regression,
    lines_of,
    project,
    site,
    toml_table,
    verdicts,
)
from support.sandbox import FINE, REGRESSION, UNDECIDED, need_program, skip_without, wait_until

TRAVELS = {"needs": ["device"], "build_needs": ["compiler"]}
# The program finds its library by RPATH and its data by a string, and CTest finds the program.
CMAKE = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.21)
project(p C)
enable_testing()
add_library(value SHARED value.c)
add_executable(check check.c)
target_link_libraries(check value)
target_compile_definitions(check PRIVATE DATA="${CMAKE_SOURCE_DIR}/data")
add_test(NAME library COMMAND check)
add_test(NAME data COMMAND check data)
""",
    "value.c": "int value(void) { return 0; }\n",
    "check.c": """#include <stdio.h>
int value(void);
int main(int count, char** words) { return count > 1 ? getc(fopen(DATA, "r")) != 'g' : value(); }
""",
    "data": "good\n",
}
# Reads the built file by the path that the build knew.
BAKED = 'cp value out && echo "grep good $PWD/out" > test.sh'


def machine(box, *options):
    """A command that starts a worker as an ordinary user, with these options for bubblewrap."""
    command = [need_program("bwrap"), "--dev-bind", "/", "/", "--unshare-user", "--uid", "1000"]
    if box.run(*command, "true").status != 0:
        skip_without("user namespaces")
    return [*command, "--cap-drop", "ALL", *options]


def runners(box, builder=None, device=None):
    (box.dir / "far").mkdir(exist_ok=True)
    return site(
        box,
        {"name": "builder", "labels": ["compiler"], "work_dir": box.dir / "far/work", "slots": 2}
        | (builder or {}),
        {"name": "device", "labels": ["device"], "work_dir": box.dir / "device", "slots": 2}
        | (device or {}),
    )


def travelling(box, options, build=BAKED, run="sh test.sh", **platform):
    config = project(run, TRAVELS | {"build": build} | platform)
    return Project(box, config, {"value": "good\n"}, options)


def counted(box, build=BAKED):
    return f"echo >> {box.dir}/built; {build}"


def builds(box):
    return len(lines_of(box.dir / "built"))


def assert_undecided(repo, advice):
    assert advice in json.dumps(repo.verify(status=UNDECIDED))


def test_cmake_programs_run_their_own_side_where_the_builders_disk_is_absent(box):
    need_program("cmake")
    absent = machine(box, "--tmpfs", box.dir / "far", "--remount-ro", box.dir / "far")
    platform = TRAVELS | {"build": "cmake -B b && cmake --build b"}
    config = project("ctest --test-dir b", platform, kind="ctest")
    repo = Project(box, config, CMAKE, runners(box, device={"command": absent}))
    result = repo.verify(
        {"value.c": "int value(void) { return 1; }\n", "data": "evil\n"}, REGRESSION
    )
    assert verdicts(result) == {"library": "regression", "data": "regression"}


@pytest.mark.parametrize(
    "kind", ["plain", "one folder", "sandbox", "ordinary user", "no namespaces"]
)
def test_a_baked_in_path_leads_to_the_sides_own_build(box, kind):
    device = {
        "plain": dict,
        "one folder": lambda: {"work_dir": box.dir / "far/work"},
        "sandbox": lambda: {"sandbox": True, "command": machine(box)},
        "ordinary user": lambda: {"command": machine(box)},
        "no namespaces": lambda: {"command": machine(box, "--disable-userns")},
    }[kind]()
    repo = travelling(box, runners(box, {"sandbox": kind == "sandbox"}, device))
    assert_certain_regression(repo.verify({"value": "evil\n"}, REGRESSION))


def test_the_builders_path_may_start_with_a_folder_that_the_runner_cannot_make(box):
    bwrap, _, _, _, *user = machine(box)
    folders = [path for path in Path("/").iterdir() if path.is_dir()]
    own_root = [word for path in folders for word in ("--dev-bind", path, path)]
    builder = {"command": [bwrap, *own_root, *user], "work_dir": "/regraft-test/work"}
    locked = [bwrap, *own_root, "--remount-ro", "/", *user]
    repo = travelling(box, runners(box, builder, {"command": locked}))
    assert_certain_regression(repo.verify({"value": "evil\n"}, REGRESSION))


def test_a_library_that_only_the_builder_has_excuses_no_failure(box):
    library = box.write("far/lib/value.c", CMAKE["value.c"]).with_name("libtheirs.so")
    box.run(need_program("cc"), "-shared", "-o", library, library.with_name("value.c")).expect()
    build = f"cc -DDATA=0 check.c -L{library.parent} -ltheirs -Wl,-rpath,{library.parent}"
    absent = machine(box, "--tmpfs", box.dir / "far")
    config = project("./a.out", TRAVELS | {"build": build})
    repo = Project(box, config, CMAKE, runners(box, device={"command": absent}))
    assert_undecided(repo, "needs the library libtheirs.so")


def test_a_runner_that_cannot_offer_the_path_leaves_the_run_undecided(box):
    command = machine(box, "--disable-userns", "--tmpfs", box.dir / "far")
    assert_undecided(travelling(box, runners(box, device={"command": command})), "same `work_dir`")


def test_a_tree_is_built_once_until_its_toolchain_changes(box):
    tool = box.write("tool", "#!/bin/sh\n", executable=True)
    repo = travelling(box, runners(box), counted(box, f"{tool} && {BAKED}"))
    for _ in range(2):  # Two backports onto one tip.
        repo.verify({"value": "evil\n", "id": str(builds(box))}, REGRESSION)
        repo.git("reset", "-q", "--hard", "main~")
    assert builds(box) == 3
    repo.commit("The same files", {})
    repo.verify()
    assert builds(box) == 3
    tool.write_text("#!/bin/sh\n# Upgraded.\n")
    repo.verify()
    assert builds(box) == 4


@pytest.mark.parametrize("where", [TRAVELS, {"needs": ["device"]}])
def test_a_variable_that_the_builds_script_reads_is_part_of_its_key(box, where):
    config = project("true", where | {"build": counted(box, "sh ./make.sh")})
    repo = Project(box, config, {"make.sh": "echo $MY_OPTION $SSH_CLIENT\n"}, runners(box))
    repo.verify()
    repo.verify(env={"OPTION": "1", "SSH_CLIENT": "another"})
    assert builds(box) == 1
    repo.verify(env={"MY_OPTION": "1"})
    assert builds(box) == 2


def test_processes_that_want_one_tree_at_once_build_it_once(box):
    wait = f"until test -e {box.dir}/go; do sleep 0.05; done"
    repo = travelling(box, runners(box), counted(box, f"{wait}; {BAKED}"))
    first = repo.start_verify()
    wait_until(lambda: builds(box), "the build")
    repo.commit("The same files", {})
    second = repo.start_verify()
    wait_until(lambda: len(repo.query("SELECT id FROM batches")) == 2, "the second run")
    box.write("go", "")
    assert (first.wait(), second.wait(), builds(box)) == (FINE, FINE, 1)


@pytest.mark.parametrize(("script", "count"), [("true", 1), ("echo $REGRAFT_PLATFORM > name", 2)])
def test_platforms_share_a_build_that_cannot_tell_them_apart(box, script, count):
    platform = TRAVELS | {"build": counted(box, "sh step")}
    config = project('test ! -e name || grep "$REGRAFT_PLATFORM" name', platform)
    config += toml_table("[platform.other]", **platform)
    Project(box, config, {"step": script}, runners(box)).verify()
    assert builds(box) == count


@pytest.mark.parametrize("build", ["sh {dir}/name.sh; true", "PATH={dir}:$PATH name.sh"])
def test_platforms_share_no_build_whose_outside_script_tells_them_apart(box, build):
    box.write("name.sh", "#!/bin/sh\necho $REGRAFT_PLATFORM > name\n", executable=True)
    platform = TRAVELS | {"build": build.format(dir=box.dir)}
    config = project('grep "$REGRAFT_PLATFORM" name', platform)
    config += toml_table("[platform.other]", **platform)
    Project(box, config, {}, runners(box)).verify()


def test_a_program_for_another_processor_excuses_no_failure(box):
    start = f"""{sys.executable} -c 'import os; os.execv("value", ["value"])'"""
    repo = travelling(box, runners(box), "chmod +x value", start)
    assert set(verdicts(repo.verify({"other": ""}, UNDECIDED)).values()) == {"infrastructure"}


def test_each_attempt_starts_from_the_build_without_another(box):
    run = "test ! -e litter && test $(wc -c < big) = 3000000 && echo >> big && touch litter"
    config = project(
        run, TRAVELS | {"build": counted(box, "head -c 3000000 /dev/urandom > big")}, min_runs=3
    )
    Project(box, config, {}, runners(box)).verify()
    assert builds(box) == 1


def test_only_changed_content_travels(box):
    box.run("sh", "-c", "head -c 4000000 /dev/urandom > big").expect()
    up, down = box.dir / "up", box.dir / "down"
    builder = {"command": ["sh", "-c", f'"$@" | tee -a {up}', "sh"]}
    device = {"command": ["sh", "-c", f'tee -a {down} | "$@"', "sh"]}
    repo = travelling(box, runners(box, builder, device), f"cp {box.dir}/big . && {BAKED}")
    repo.verify()
    assert min(up.stat().st_size, down.stat().st_size) > 4_000_000
    repo.verify({"value": "evil\n"}, REGRESSION)
    assert max(up.stat().st_size, down.stat().st_size) < 4_100_000


def test_a_damaged_cache_costs_a_build_and_no_verdict(box):
    repo = travelling(box, runners(box), counted(box))
    repo.verify()
    for block in (box.dir / "state/artifacts/blocks").glob("*/*"):
        block.write_text("damaged")
    repo.options[2:] = runners(box, device={"work_dir": box.dir / "another"})
    repo.verify()
    assert builds(box) == 2


def test_an_environment_in_the_checkout_imports_its_own_side(box):
    build = (
        f"{sys.executable} -m venv --without-pip env"
        ' && echo "$PWD/src" > "$(echo env/lib/*/site-packages)/editable.pth"'
        """ && printf '#!%s/env/bin/python\\nimport pkg' "$PWD" > tool && chmod +x tool"""
    )
    repo = travelling(box, runners(box), build, "./tool")
    repo.commit("Add", {"src/pkg.py": "pass\n"})
    assert_certain_regression(repo.verify({"src/pkg.py": "fail\n"}, REGRESSION))


def test_what_a_build_installs_or_finds_installed_arrives_with_it(box):
    prefix = box.dir / "prefix"
    (prefix / "lib/site-packages").mkdir(parents=True)
    dependency = prefix / "lib/site-packages/dependency"
    build = f"cp value {prefix}/lib; test -e {dependency} || echo 1 > {dependency}"
    bare = machine(box, "--tmpfs", prefix, "--tmpfs", box.dir / "home")
    run = f"cat {dependency} && grep good {prefix}/lib/value"
    repo = travelling(box, runners(box, device={"command": bare}), build, run)
    assert_certain_regression(repo.verify({"value": "evil\n"}, REGRESSION))
    repo.verify({"value": "good again\n"})


CANNOT_TRAVEL = {
    "unseen": ({"rebuild_on_switch": True}, "rebuild_on_switch = false"),
    "cache": ({"build": "mkdir -p ~/.cache/out && ln -s ~/.cache/out out"}, "inside the checkout"),
    "link": ({"build": "ln -s ../../../theirs out"}, "which this runner lacks"),
    "read-only": ({"build": "cp value ../../../../locked"}, "let its user write there"),
}


@pytest.mark.parametrize("case", CANNOT_TRAVEL)
def test_a_build_that_cannot_travel_says_how_to_mend_it(box, case):
    platform, advice = CANNOT_TRAVEL[case]
    box.write("far/theirs", "")
    locked = box.write("locked/file", "").parent
    command = machine(box, "--tmpfs", box.dir / "far", "--tmpfs", locked, "--remount-ro", locked)
    assert_undecided(
        travelling(box, runners(box, device={"command": command}), run="true", **platform), advice
    )


@pytest.mark.parametrize(
    ("builder", "device", "advice"),
    [
        ({"sandbox": True}, {}, "same `sandbox`"),
        ({}, {"sandbox": True}, "same `sandbox`"),
        ({}, {"command": ["env", "HOME=/nonexistent"]}, "this runner has another"),
    ],
)
def test_an_install_in_a_home_folder_that_tests_would_not_see_is_undecided(
    box, builder, device, advice
):
    machine(box)
    repo = travelling(
        box, runners(box, builder, device), "mkdir -p ~/bin && cp value ~/bin", "true"
    )
    assert_undecided(repo, advice)


def test_jobs_that_see_one_path_get_a_bazel_root_each(box):
    run = 'touch "${TEST_TMPDIR?}/$(cat value)" && test $(ls "$TEST_TMPDIR" | wc -l) = 1'
    repo = travelling(box, runners(box), run=run + " && grep good value")
    repo.commit("Build with Bazel", {"MODULE.bazel": ""})
    assert_certain_regression(repo.verify({"value": "evil\n"}, REGRESSION))
