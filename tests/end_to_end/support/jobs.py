"""Verifying small projects on runners, and looking at what their jobs did."""

import contextlib
import json
import sqlite3
from pathlib import Path

from support.repo import Repo
from support.sandbox import FINE, REGRAFT

NVIDIA_SMI = """#!/bin/sh
for index in {indexes}; do echo "$index, GPU-{name}-$index, 9.0, 580.65, {ecc}, NVIDIA H100"; done
"""
ROCMINFO = """#!/bin/sh
cat <<END
ROCk module version 6.7.0 is loaded
Agent 1
  Name:                    gfx90a
  Uuid:                    GPU-{name}
  Marketing Name:          AMD Instinct MI210
  Device Type:             GPU
  Wavefront Size:          64(0x40)
END
"""


def toml_table(header, **keys):
    def value(item):
        if isinstance(item, dict):
            return "{" + ", ".join(f"{name} = {value(v)}" for name, v in item.items()) + "}"
        return json.dumps(item, default=str)

    return f"{header}\n" + "".join(f"{name} = {value(item)}\n" for name, item in keys.items())


def project(run="sh test.sh", platform=None, **suite):
    """A .regraft.toml. Its one suite is judged by its exit status unless it is given a kind."""
    suite = suite if "kind" in suite else {"kind": "command", "report": False} | suite
    return toml_table("[platform.host]", **platform or {}) + toml_table(
        "[suite.unit]", run=run, **suite
    )


def site(box, *runners):
    """The options that name a site file with these runners."""
    tables = "".join(toml_table("[[runner]]", **runner) for runner in runners)
    return "--site", box.write("site.toml", 'state_dir = "state"\n' + tables)


def stand_in(box, tool, script, **values):
    """Puts a vendor's tool on the PATH. The ids of its GPUs are this test's alone."""
    name = f"test{box.dir.stat().st_ino}"
    box.write(f"tools/{tool}", script.format(name=name, **values), executable=True)
    box.env["PATH"] = f"{box.dir}/tools:{box.env['PATH']}"
    box.cleanups.append(
        lambda: [lock.unlink() for lock in Path("/dev/shm").glob(f"regraft-*GPU-{name}*")]
    )


def nvidia_gpus(box, count, ecc=0):
    stand_in(box, "nvidia-smi", NVIDIA_SMI, indexes=" ".join(map(str, range(count))), ecc=ecc)


def is_alive(pid):
    """A zombie, which only waits for its parent, is not."""
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


def lines_of(path):
    return path.read_text().splitlines() if path.exists() else []


def verdicts(result):
    """Those other than `passed`, by test id."""
    return {test["id"]: test["verdict"] for test in result["tests"] if test["verdict"] != "passed"}


class Project(Repo):
    """A repository whose newest commit is verified against its parent."""

    def __init__(self, box, config, files=None, options=()):
        super().__init__(box, {".regraft.toml": config} | (files or {}))
        self.database = box.dir / "regraft.db"
        self.options = ["--db", self.database, *options]
        self.commit("Change", {"README": "Changed.\n"})

    def arguments(self):
        return ["-C", self.path, *self.options, "verify", "main", "--base", "main~"]

    def verify(self, files=None, status=FINE, options=(), env=None):
        if files:
            self.commit("Change", files)
        return self.box.regraft(*self.arguments(), *options, env=env).json(status)

    def start_verify(self, *options):
        return self.box.start(REGRAFT, "--json", *self.arguments(), *options)

    def query(self, sql):
        with contextlib.closing(sqlite3.connect(self.database, timeout=60)) as database:
            return database.execute(sql).fetchall()

    def execute(self, script):
        with contextlib.closing(sqlite3.connect(self.database, timeout=60)) as database:
            database.executescript(script)


def assert_certain_regression(result):
    (test,) = result["tests"]
    assert test["verdict"] == "regression"
    assert (test["head"]["failures"], test["base"]["failures"]) == (test["head"]["runs"], 0)
