"""Building on one runner and testing in shards on others: here, through Slurm and through SSH."""

import json
import os
import signal
from collections import Counter

import pytest
from support.cluster import Cluster
from support.jobs import Project, lines_of, toml_table, verdicts
from support.jobs import site as site_options
from support.sandbox import REGRAFT, REGRESSION, wait_until

TESTS = [f"unit.t{n}" for n in range(12)]
WHERE = "where=$WHO$SLURM_JOB_PARTITION$(echo $SSH_CONNECTION | cut -d ' ' -f 3)\n"
BUILD = WHERE + 'echo "$where" >> "$LOGS/builds"; mkdir out; cp failing out/\n'
# A test for which there is a trap names its worker, and stands still.
RUN = (
    WHERE
    + """worker=$PPID
until grep -qzx worker /proc/$worker/cmdline; do worker=$(cut -d ' ' -f 4 /proc/$worker/stat); done
status=0
for id in $(cat "$REGRAFT_TESTS"); do
  rm "$LOGS/trap-$id" 2> /dev/null && echo $worker > "$LOGS/held" && exec sleep 600
  failure=; grep -qx $id out/failing && failure='<failure message="wrong"/>' status=1
  cases="$cases<testcase classname='unit' name='${id#unit.}'>$failure</testcase>"
  echo "$id $where $worker" >> "$LOGS/attempts"
done
echo "<testsuite>$cases</testsuite>" > "$REGRAFT_REPORT"; exit $status
"""
)


def sharded_project(logs, **labels):
    return {
        ".regraft.toml": toml_table(
            "[platform.cpu]", build="sh build.sh", env={"LOGS": logs}, **labels
        )
        + toml_table("[suite.unit]", kind="command", run="sh run.sh", list="cat tests", shards=3),
        "tests": "\n".join(TESTS),
        "build.sh": BUILD,
        "run.sh": RUN,
        "failing": "",
    }


def here(box):
    runners = [{"name": name, "command": ["env", f"WHO={name}"]} for name in ("cpu", "gpu")]
    return box, runners, ("cpu", "gpu")


def slurm(box):
    cluster = Cluster(box)
    cluster.start_slurm()
    runners = [{"name": name, "slurm": [f"--partition={name}"]} for name in ("cpu", "gpu")]
    return cluster, runners, ("cpu", "gpu")


def ssh(box):
    cluster = Cluster(box)
    return cluster, cluster.start_ssh(), ("127.0.0.1", "127.0.0.2")


@pytest.mark.parametrize("launcher", [here, slurm, ssh])
def test_a_regression_is_told_at_once_and_a_killed_shard_is_redone_alone(box, launcher):
    machine, (builder, device), (built_on, tested_on) = launcher(box)
    options = site_options(
        box,
        builder | {"labels": ["compiler"], "work_dir": box.dir / "builder"},
        device | {"labels": ["device"], "work_dir": box.dir / "device", "slots": 3},
    )
    files = sharded_project(box.dir, needs=["device"], build_needs=["compiler"])
    project = Project(box, files.pop(".regraft.toml"), files, options)
    project.commit("Break one", {"failing": "unit.t1\n"})
    box.write("trap-unit.t8", "")  # The first test of the last shard.

    verify = machine.start(REGRAFT, "--json", *project.arguments())
    wait_until(
        lambda: (
            verify.poll() is not None
            or ("regression in unit.t1" in verify.log.read_text() and lines_of(box.dir / "held"))
        ),
        "the news of the regression",
        600,
    )
    assert verify.poll() is None, verify.log.read_text()
    os.kill(int((box.dir / "held").read_text()), signal.SIGKILL)
    assert verify.wait(600) == REGRESSION, verify.log.read_text()

    result = json.loads(lines_of(verify.log)[-1])
    assert verdicts(result) == {"unit.t1": "regression"}
    assert result["counts"]["passed"] == len(TESTS) - 1
    assert ["unfinished try" in gap["reason"] for gap in result["left_out"]] == [True]
    assert lines_of(box.dir / "builds") == [built_on] * 2
    attempts = [line.split() for line in lines_of(box.dir / "attempts")]
    assert {where for _, where, _ in attempts} == {tested_on}
    assert Counter(test for test, _, _ in attempts if test != "unit.t1") == dict.fromkeys(
        set(TESTS) - {"unit.t1"}, 1
    )
    assert len({worker for test, _, worker in attempts if test != "unit.t1"}) == 3
    _, *reruns = (worker for test, _, worker in attempts if test == "unit.t1")
    assert len(set(reruns)) == 1
    if launcher is slurm:
        wait_until(lambda: not machine.slurm_jobs(), "the jobs to end")


def test_the_service_fails_the_status_while_the_run_goes_on(box, hub, site):
    site.runner["labels"] = ["compiler"]
    hub.work.commit("Split", sharded_project(box.dir, build_needs=["compiler"]), "rel")
    hub.push("rel")
    site.start().settle()
    box.write("trap-unit.t11", "")
    pull = hub.propose("Break one", {"failing": "unit.t1\n"}, base="rel")
    failed = {"regraft": "failure", "regraft/cpu": "failure"}
    site.wait_for(lambda: hub.states(pull.sha) == failed, "the early status")
    assert "the run goes on" in hub.statuses[-1]["description"]
    assert site.query("SELECT finished_at FROM runs") == [{"finished_at": None}]

    site.wait_for(lambda: lines_of(box.dir / "held"), "the other shard")
    os.kill(int((box.dir / "held").read_text()), signal.SIGKILL)
    site.settle()
    assert hub.states(pull.sha) == failed
    assert "1 regression, 11 passed" in hub.statuses[-1]["description"]
