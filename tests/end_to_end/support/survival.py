"""What the tests of kills and faults share."""

import contextlib
import itertools
import os
import random
import signal
import sqlite3
import threading
import time

from support.jobs import project
from support.sandbox import wait_until

KILLS = int(os.environ.get("REGRAFT_KILLS", "4"))  # Of each kind of process.
SHARD = """for id in $(cat "$REGRAFT_TESTS"); do
  failure=; [ $id = unit ] && grep -q BROKEN built && failure='<failure message="wrong"/>' status=1
  cases="$cases<testcase name='$id'>$failure</testcase>"
done
echo "<testsuite>$cases</testsuite>" > "$REGRAFT_REPORT"; exit ${status:-0}
"""


def rows(file, sql):
    with contextlib.closing(sqlite3.connect(file, timeout=60)) as database, database:
        return database.execute(sql).fetchall()


def assert_sound(file):
    assert rows(file, "PRAGMA integrity_check") == [("ok",)]
    assert rows(file, "PRAGMA foreign_key_check") == []


def junit(passes, failures=0):
    cases = [f'<testcase classname="T" name="passes{n}"/>' for n in range(passes)]
    cases += [
        f'<testcase classname="T" name="fails{n}"><failure message="wrong sum"/></testcase>'
        for n in range(failures)
    ]
    return f"<testsuite>{''.join(cases)}</testsuite>"


def sharded(box):
    """The runners and the files of a project that one runner builds and another tests in shards.

    Of its four tests, `unit` fails if a file in src/ says BROKEN.
    """
    runners = [
        {"name": name, "labels": [name], "work_dir": box.dir / name, "slots": 2, "sandbox": False}
        for name in ("builder", "device")
    ]
    platform = {"build": "cat src/* > built", "build_needs": ["builder"], "needs": ["device"]}
    suite = {"kind": "command", "list": "printf '%s\\n' a b c unit", "shards": 2}
    config = project("sh run.sh", platform, **suite)
    return runners, {".regraft.toml": config, "run.sh": SHARD, "src/a": ""}


class Reaper:
    """Starts a service and kills it KILLS times, at random. A test that waits starts it again."""

    def __init__(self, service, seed):
        self.service, self.kills = service, 0
        self._chance, self._is_dead = random.Random(seed), False
        started = time.monotonic()
        service.start().settle()
        # In proportion to this machine's speed. Most lives are shorter, and a few far longer.
        self._mean_life = 2 * (time.monotonic() - started)
        self._begin_life()
        service.box.cleanups.append(lambda: self._timer.cancel())

    def rounds(self):
        """Numbers, until the kills are spent."""
        return itertools.takewhile(lambda _: self.kills < KILLS, itertools.count())

    def kill(self):
        self._is_dead = True
        self.service.kill()

    def wait_for(self, condition, what):
        """A condition counts only in a life that outlasts it: the dead miss webhooks."""

        def holds():
            if self._is_dead:
                self._restart()
            assert self.service.alive() or self._is_dead, self.service.process.log.read_text()
            return condition() and not self._is_dead

        wait_until(holds, what, 600)

    def settle(self):
        self.wait_for(self.service.is_idle, "the service to finish its work")

    def interruptions(self, kind):
        """How many kills have fallen into a job of that kind."""
        jobs = {job["id"] for job in self.service.jobs(kind)}
        starts = range(len(self.service.logs))
        events = [each for n in starts for each in self.service.events("job_recovered", n)]
        return sum(event["job"] in jobs for event in events)

    def _restart(self):
        self._timer.cancel()
        self._timer.join()
        assert self.service.process.wait() == -signal.SIGKILL
        self.kills += 1
        self._is_dead = False
        self.service.start()
        self._begin_life()

    def _begin_life(self):
        self._timer = threading.Timer(self._chance.expovariate(1 / self._mean_life), self.kill)
        self._timer.start()
        if self.kills >= KILLS:
            self._timer.cancel()
