"""Runners on this machine: labels, GPUs, slots, faults, secrets and the sandbox."""

import json
import os
import signal

import pytest
from support.jobs import (
    ROCMINFO,
    Project,
    is_alive,
    lines_of,
    nvidia_gpus,
    project,
    site,
    stand_in,
    toml_table,
    verdicts,
)
from support.sandbox import FINE, REGRAFT, UNDECIDED, need_program, skip_without, wait_until


def behind(script, name="far", **keys):
    """A runner reached through a shell script, to which the worker's command is "$@"."""
    return {"name": name, "command": ["sh", "-c", script, "sh"], **keys}


def probe(box, runner, status=UNDECIDED):
    return box.regraft("runners", *site(box, runner)).json(status)["runners"][0]


def test_this_machine_offers_what_it_detects(box):
    nvidia_gpus(box, 2)
    stand_in(box, "nvcc", "#!/bin/sh\necho 'Cuda compilation tools, release 12.4, V12.4.1'\n")
    (runner,) = box.regraft("runners").json()["runners"]
    assert {"cuda", "sm90", "wave32", "gpus:2", "nvcc"} <= set(runner["labels"])
    assert (
        "2 x NVIDIA H100 (sm90, warp 32, driver 580.65, CUDA 12.4)"
        in box.regraft_text("runners").out
    )

    repo = Project(box, project("true", {"needs": ["cuda"]}))
    repo.verify()
    devices = """SELECT DISTINCT architecture, toolkit FROM attempts
        JOIN batches b ON b.id = batch_id JOIN devices d ON d.id = b.device_id"""
    assert repo.query(devices) == [("sm90", "CUDA 12.4")]


def test_a_runner_whose_labels_are_wrong_is_refused(box):
    stand_in(box, "rocminfo", ROCMINFO)
    stand_in(box, "hipcc", "#!/bin/sh\n")
    runner = {"name": "amd", "labels": ["rocm", "wave32"]}
    assert "labelled wave32, but" in probe(box, runner)["problem"]
    repo = Project(box, project(f"touch {box.dir}/ran"), options=site(box, runner))
    assert verdicts(repo.verify(status=UNDECIDED)) == {"(suite)": "infrastructure"}
    assert not (box.dir / "ran").exists()


def test_a_build_only_platform_needs_a_compiler_and_no_gpu(box):
    stand_in(box, "hipcc", "#!/bin/sh\n")
    config = project("false", {"needs": ["hipcc"], "build": "hipcc", "build_only": True})
    assert Project(box, config).verify()["platforms"][0]["coverage"] == "build_only"


def test_a_probe_notices_ecc_errors(box):
    nvidia_gpus(box, 1, ecc=2)
    assert "2 uncorrectable ECC errors" in probe(box, {"name": "here"})["problem"]


@pytest.mark.parametrize(
    ("script", "wording"),
    [
        ("echo 'regraft-worker protocol 99 version 7.0'; cat", "version mismatch"),
        ("echo 'Your password has expired'; exit 1", "Your password has expired"),
        ('"$@" | { head -n 2; echo You have mail; cat; }', 'garbage on the pipe: "You have mail"'),
        ("echo 'no route' >&2; exit 255", "exit status 255; it printed: no route"),
        ("yes", "no worker's greeting"),
    ],
)
def test_a_bad_pipe_is_explained(box, script, wording):
    assert wording in probe(box, behind(script))["problem"]


def test_a_worker_that_never_starts_is_given_up(box):
    problem = probe(box, behind("sleep 600", start_timeout="200ms"))["problem"]
    assert "did not start within 200ms" in problem


def test_a_banner_is_passed_over_and_the_program_is_sought_on_the_path(box):
    script = (
        'echo Welcome; printf "Last login"; [ "$1" = regraft ] && exec "$REAL" worker; exit 127'
    )
    assert probe(box, behind(script.replace("$REAL", str(REGRAFT))), FINE)["ok"]


@pytest.mark.parametrize(
    ("keys", "wording"),
    [
        ({"ssh": "-oProxyCommand=x"}, "ssh"),
        ({"ssh": "a", "slurm": []}, "only one of"),
        ({"command": []}, "command"),
        ({"max_disk": "lots"}, "max_disk"),
        ({"work_dir": "relative"}, "work_dir"),
    ],
)
def test_a_bad_runner_is_refused(box, keys, wording):
    assert wording in box.regraft("runners", *site(box, {"name": "r", **keys})).error()


def meeting(box, count):
    """A command that notes its GPUs, then waits until `count` such commands have."""
    seen = box.dir / "seen"
    return f"""echo "$CUDA_VISIBLE_DEVICES" >> {seen}
until [ $(wc -l < {seen}) = {count} ]; do sleep 0.05; done"""


def test_platforms_run_side_by_side_on_different_gpus(box):
    nvidia_gpus(box, 2)
    config = project(meeting(box, 3), timeout="2m") + "[platform.other]\n[platform.emulated]\n"
    Project(box, config, options=site(box, {"name": "here", "slots": 3})).verify()
    assert sorted(line[-2:] for line in lines_of(box.dir / "seen")) == ["", "-0", "-1"]


def test_a_suite_gets_the_gpus_that_it_needs(box):
    nvidia_gpus(box, 3)
    config = project(meeting(box, 1), needs=["gpus:2"])
    Project(box, config).verify()
    assert [line.count("GPU-") for line in lines_of(box.dir / "seen")] == [2]


@pytest.mark.parametrize("shared", ["slot", "gpu"])
def test_processes_take_turns(box, shared):
    if shared == "gpu":
        nvidia_gpus(box, 1)
    runners = [{"name": name} for name in (["one"] if shared == "slot" else ["one", "two"])]
    run = f"mkdir {box.dir}/busy || touch {box.dir}/clash; sleep 0.3; rmdir {box.dir}/busy"
    repo = Project(box, project(run) + "[platform.other]\n", options=site(box, *runners))
    assert [process.wait(120) for process in [repo.start_verify(), repo.start_verify()]] == [0, 0]
    assert not (box.dir / "clash").exists()


class Stalled:
    """A verify whose first job waits, with a child that has left its group and ignores SIGTERM."""

    def __init__(self, box, *runners):
        pids = box.dir / "pids"
        run = f"""mkdir {box.dir}/once || exit 0
setsid sh -c 'trap "" TERM; echo $0 $1 $$ > {pids}; exec sleep 600' $PPID $$ &
sleep 600"""
        self.repo = Project(box, project(run), options=site(box, *runners))
        self.process = self.repo.start_verify()
        line = wait_until(lambda: lines_of(pids), "the job to start")[0]
        self.worker, *self.job = map(int, line.split())

    def expect_nothing_left(self):
        wait_until(lambda: not any(map(is_alive, [self.worker, *self.job])), "processes to end")

    def result(self):
        assert self.process.wait(120) == 0, self.process.log.read_text()
        return json.loads(lines_of(self.process.log)[-1])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_ending_the_coordinator_leaves_no_process(box, number):
    stalled = Stalled(box)
    os.killpg(stalled.process.pid, number)
    stalled.expect_nothing_left()
    assert stalled.repo.query("SELECT faults FROM runners") == [(0,)]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_work_moves_when_a_worker_dies(box, number):
    stalled = Stalled(box, {"name": "first"}, {"name": "second"})
    os.kill(stalled.worker, number)
    result = stalled.result()
    assert (verdicts(result), result["platforms"][0]["runner"]) == ({}, "second")
    stalled.expect_nothing_left()
    assert stalled.repo.query("SELECT name, faults FROM runners") == [("first", 1), ("second", 0)]


def test_work_moves_when_a_worker_falls_silent(box):
    """The job stops its own worker. One that a busy machine silences sooner ends the same way."""
    pids = box.dir / "pids"
    run = f"""[ -n "$FREEZES" ] || exit 0
setsid sh -c 'trap "" TERM; echo $0 $1 $$ > {pids}; kill -STOP $0; exec sleep 600' $PPID $$ &
sleep 600"""
    first = behind('exec env FREEZES=1 "$@"', "first", silence_timeout="2s")
    repo = Project(box, project(run), options=site(box, first, {"name": "second"}))
    result = repo.verify()
    assert (verdicts(result), result["platforms"][0]["runner"]) == ({}, "second")
    started = " ".join(lines_of(pids)).split()
    wait_until(lambda: not any(map(is_alive, started)), "processes to end")
    assert repo.query("SELECT name, faults FROM runners") == [("first", 1), ("second", 0)]


def test_a_daemon_does_not_outlive_its_command(box):
    pid = box.dir / "pid"
    build = f"setsid env -i sleep 600 > /dev/null 2>&1 & echo $! > {pid}; sleep 0.1"
    assert (
        verdicts(Project(box, project(f"! kill -0 $(cat {pid})", {"build": build})).verify()) == {}
    )


def test_a_runner_that_keeps_failing_is_set_aside_until_a_probe_passes(box):
    tries = box.dir / "tries"
    flaky = behind(f'echo >> {tries}; test -e {box.dir}/mended && exec "$@"', "flaky")
    repo = Project(box, project("true"), options=site(box, flaky, {"name": "sound"}))

    def runner_used():
        return repo.verify()["platforms"][0]["runner"]

    assert [runner_used() for _ in range(4)] == ["sound"] * 4
    assert len(lines_of(tries)) == 3
    box.write("mended", "")
    assert runner_used() == "sound"
    repo.regraft(*repo.options, "runners").expect()
    assert runner_used() == "flaky"


def test_a_full_disk_is_the_runners_fault(box):
    small = box.write("small/.keep", "").parent
    mount = [
        "unshare",
        "-rm",
        "sh",
        "-c",
        f'mount -t tmpfs -o size=20m tmpfs {small} && exec "$@"',
        "sh",
    ]
    if box.run(*mount, "true").status != 0:
        skip_without("mount namespaces")
    runners = {"name": "small", "command": mount, "work_dir": small}, {"name": "roomy"}
    config = project("true", {"build": "head -c 25000000 /dev/zero > out || { rm out; exit 1; }"})
    repo = Project(box, config, options=site(box, *runners))
    result = repo.verify()
    assert (verdicts(result), result["platforms"][0]["runner"]) == ({}, "roomy")
    assert "the disk is full" in repo.query("SELECT problem FROM runners WHERE faults = 1")[0][0]


def test_secrets_are_withheld_or_masked(box):
    box.env |= {"GITHUB_TOKEN": "forge-credential", "PYPI_PASSWORD": "index-credential"}
    far = behind('FAR_SECRET=remote-credential exec "$@"')
    run = """echo "[$GITHUB_TOKEN] [$PYPI_PASSWORD] [$FAR_SECRET]"
printf [forge-; sleep 0.05; echo credential]; exit 1"""
    repo = Project(box, project(run), options=site(box, far))
    result = repo.verify(status=UNDECIDED)
    assert "[] [***] [***]\n[***]" in result["tests"][0]["message"]
    shown = repo.regraft_text(
        *repo.options, "show", result["run"], "--log", result["tests"][0]["log"]
    )
    assert "[] [***] [***]\n[***]" in shown.expect().out


def test_no_job_gets_a_jenkins_token_or_a_sign_in_secret(box):
    box.env |= dict.fromkeys(("JENKINS_API_TOKEN", "BUTLER", "DOORMAN"), "canary")
    settings = (
        toml_table("[service]", public_url="http://127.0.0.1:1")
        + toml_table("[[jenkins]]", url="http://127.0.0.1:1", user="me", token_env="BUTLER")
        + toml_table("[[repo]]", name="a/b", api_url="http://127.0.0.1:1/api/v3")
        + toml_table("[[sign_in]]", client_id="id", client_secret_env="DOORMAN")
    )
    options = "--site", box.write("site.toml", 'state_dir = "state"\n' + settings)
    run = 'test -z "$JENKINS_API_TOKEN$BUTLER$DOORMAN"'
    assert Project(box, project(run), options=options).verify()["conclusion"] == "passed"


@pytest.fixture
def sandboxed(box):
    if box.run(need_program("bwrap"), "--unshare-all", "--ro-bind", "/", "/", "true").status != 0:
        skip_without("user namespaces")
    return {"name": "boxed", "sandbox": True}


def test_a_sandboxed_test_finds_nothing_of_its_parent(box, sandboxed):
    box.env |= {"GITHUB_TOKEN": "canary-1", "ORDINARY": "canary-2", "CCACHE_DIR": "passed"}
    box.write("home/.netrc", "canary-3")
    shown = box.write("toolchain/compiler", "").parent
    looks = {
        "environment": "env | grep canary",
        "processes": "cat /proc/[0-9]*/environ | grep -a canary",
        "parent": "cat /proc/[0-9]*/cmdline | grep -qa -e '--ba[s]e'",
        "database": f"test -e {box.dir}/regraft.db",
        "site": f"test -e {box.dir}/site.toml",
        "state": f"test -e {box.dir}/state/locks",
        "repository": f"test -e {box.dir}/repo",
        "home": f"test -e {box.dir}/home/.netrc",
        "stamp": "test -e ../stamp",
        "network": f"test $(readlink /proc/self/ns/net) = '{os.readlink('/proc/self/ns/net')}'",
        "writing": f"touch {shown}/file",
    }
    needs = f'touch file && test -e {shown}/compiler && test "$CCACHE_DIR" = passed && cc --version'
    config = project(needs) + "".join(
        toml_table(f"[suite.{name}]", kind="command", report=False, run=f"! ({look})")
        for name, look in looks.items()
    )
    runner = sandboxed | {"sandbox_paths": [shown], "pass_env": ["CCACHE_*"]}
    repo = Project(box, config, options=site(box, runner))
    assert verdicts(repo.verify()) == {}
    # Each look does find something without the sandbox.
    site(box, runner | {"sandbox": False})
    assert set(verdicts(repo.verify(status=UNDECIDED, options=["--max-reruns", "0"]))) == set(looks)


def test_a_sandbox_covers_the_services_files_within_a_readable_path(box, sandboxed):
    run = f"test -e {box.dir}/home && test ! -s {box.dir}/site.toml -a ! -s {box.dir}/regraft.db"
    run += f" -a ! -e {box.dir}/repo/README -a ! -e {box.dir}/state/locks"
    options = site(box, sandboxed | {"sandbox_paths": [box.dir]})
    assert verdicts(Project(box, project(run), options=options).verify()) == {}


def test_a_platform_can_ask_for_the_network(box, sandboxed):
    run = f"test $(readlink /proc/self/ns/net) = '{os.readlink('/proc/self/ns/net')}'"
    repo = Project(box, project(run, {"network": True}), options=site(box, sandboxed))
    assert verdicts(repo.verify()) == {}


def test_a_sandbox_that_cannot_start_is_not_a_failed_build(box):
    stand_in(box, "bwrap", "#!/bin/sh\necho 'bwrap: No permissions'; exit 1\n")
    problem = probe(box, {"name": "boxed", "sandbox": True})["problem"]
    assert "the sandbox does not work" in problem
    assert "No permissions" in problem
