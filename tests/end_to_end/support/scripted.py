"""Repositories whose tests pass, fail and skip on cue.

A pattern is a cycle of the letters P, F and S, one an attempt; "FF>P" fails twice and then always
passes. Each script keeps a journal outside the checkout, so it goes on where it stopped.
"""

import json
import shlex
import sys
from pathlib import Path

from support.repo import Repo

PLAYER = shlex.join([sys.executable, "-BSE", str(Path(__file__).with_name("play_script.py"))])
PLATFORM = "[platform.host]\n"
SUITE = '[suite.unit]\nkind = "command"\nrun = "sh run.sh"\n'
CONFIG = PLATFORM + SUITE
BUILT = PLATFORM + 'build = "sh build.sh"\n' + SUITE
STEADY = {"Steady.One": "P", "Steady.Two": "P"}


def cue(pattern, alone="", message="the sum is wrong", prints="", poisons=False):
    """`alone` is the pattern for runs by id. A test that poisons fails all after it."""
    return {
        "pattern": pattern,
        "alone": alone,
        "message": message,
        "prints": prints,
        "poisons": poisons,
    }


class Scripted(Repo):
    """The first commit, `root`, has these tests beside two that always pass."""

    def __init__(self, box, tests=None, config=CONFIG, files=None, steady=STEADY):
        self.box = box
        self._steady = steady
        self._journals = {}
        start = {".regraft.toml": config, "run.sh": f"exec {PLAYER}\n", "build.sh": "true\n"}
        super().__init__(box, start | self.script("base", tests or {}) | (files or {}))

    def script(self, name, tests):
        """The file that holds these tests. Scripts of one name share a journal."""
        self._journals[name] = self.box.dir / f"{name}.journal"
        cues = {
            test: cue(given) if isinstance(given, str) else given
            for test, given in (tests | self._steady).items()
        }
        return {"script.json": json.dumps({"journal": str(self._journals[name]), "tests": cues})}

    def change(self, tests=None, files=None, name="head", message="Change"):
        return self.commit(message, self.script(name, tests or {}) | (files or {}))

    def verify(self, *args, **options):
        """The latest commit against its parent."""
        return self.regraft("verify", "main", "--base", "main~", *args, **options)

    def runs(self, name):
        """What each process that played this script ran: `by_id` and `tests`."""
        journal = self._journals[name]
        lines = journal.read_text().splitlines() if journal.exists() else []
        return [json.loads(line) for line in lines]

    def ingest(self, commit, results, *args):
        """`results` are pairs of a test and its failure's message, or None for a pass."""
        cases = "".join(
            f'<testcase name="{test}">{f"<failure>{text}</failure>" if text else ""}</testcase>'
            for test, text in results
        )
        report = self.box.write("report.xml", f"<testsuite>{cases}</testsuite>")
        where = ("--commit", self.id(commit), "--platform", "host")
        return self.regraft("ingest", report, *where, *args).json()


def compare(box, base, head, *args, **setup):
    """The reply for a change from base's tests to head's."""
    repo = Scripted(box, base, **setup)
    repo.change(head)
    return repo.verify(*args)


def verdicts(result):
    return {test["id"]: test["verdict"] for test in result["tests"]}


def only_test(result):
    (test,) = result["tests"]
    return test


def reasons_left_out(result, blocks=True):
    return " ".join(gap["reason"] for gap in result["left_out"] if gap["blocks"] == blocks)
