"""The CLI and its workers, killed at random moments."""

import contextlib
import itertools
import json
import os
import random
import signal
import time
from pathlib import Path

import pytest
from support.jobs import Project, is_alive, project, site, verdicts
from support.sandbox import FINE, REGRAFT, REGRESSION, wait_until
from support.survival import KILLS, assert_sound, sharded


class Fixes:
    """Backports one new commit after another. Every other one breaks the test."""

    def __init__(self, repo, tests):
        self.repo, self.tests = repo, tests
        self.numbers = itertools.count()
        self.next()
        started = time.monotonic()
        self.check(self.start())
        self.duration = time.monotonic() - started

    def next(self):
        self.number = next(self.numbers)
        self.broken = self.number % 2 == 0
        self.files = {f"src/fix{self.number}": "BROKEN\n" if self.broken else "fine\n"}
        self.source = self.repo.commit(f"Fix {self.number}", self.files)

    def start(self):
        where = ("-C", self.repo.path, *self.repo.options)
        return self.repo.box.start(
            REGRAFT, "--json", *where, "backport", self.source, "--onto", "rel"
        )

    def check(self, process):
        assert process.wait(300) == (REGRESSION if self.broken else FINE), process.log.read_text()
        [result] = json.loads(process.log.read_text().splitlines()[-1])["backports"]
        assert verdicts(result["verification"]) == ({"unit": "regression"} if self.broken else {})
        assert result["verification"]["counts"]["passed"] == self.tests - self.broken
        assert self.repo.git("diff", "--name-only", "rel", result["branch"]).split() == [
            *self.files
        ]
        assert self.repo.git("rev-list", "--count", f"rel..{result['branch']}") == "1"

        made = self.number + 1
        assert len(self.repo.git("branch", "--list", "backport/*").splitlines()) == made
        assert self.repo.query("SELECT count(*) FROM backports") == [(made,)]
        green = self.repo.query(
            f"SELECT count(*) FROM runs WHERE conclusion = 0 AND title = 'Fix {self.number}'"
        )
        assert (green == [(0,)]) == self.broken
        assert_sound(self.repo.database)


def children_of(pid):
    children = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            children += map(int, listing.read_text().split())
    return children


def workers_of(process):
    workers = []
    with contextlib.suppress(OSError):
        for pid in children_of(process.pid):
            if b"\0worker\0" in Path(f"/proc/{pid}/cmdline").read_bytes():
                workers.append(pid)
    return workers


@pytest.fixture(params=["on one runner", "with a builder and shards"])
def fixes(box, request):
    if request.param == "on one runner":
        config = project("sleep 0.01; ! grep BROKEN built", {"build": "cat src/* > built"})
        return Fixes(Project(box, config, {"src/a": ""}), tests=1)
    runners, files = sharded(box)
    return Fixes(Project(box, files.pop(".regraft.toml"), files, site(box, *runners)), tests=4)


def test_survival_of_a_killed_cli(fixes):
    chance = random.Random(1)
    kills = 0
    while kills < KILLS:
        fixes.next()
        process = fixes.start()
        time.sleep(chance.random() ** 2 * fixes.duration)  # Most steps come early.
        workers = workers_of(process)
        process.kill()
        if process.wait() == -signal.SIGKILL:
            kills += 1
        else:
            fixes.duration *= 0.8
        wait_until(lambda left=workers: not any(map(is_alive, left)), "the worker to end")
        fixes.check(fixes.start())
    fixes.repo.git("fsck", "--strict")


def test_survival_of_a_killed_worker(fixes):
    chance = random.Random(2)
    kills = 0
    while kills < KILLS:
        fixes.next()
        process = fixes.start()
        wait_until(lambda p=process: workers_of(p) or p.poll() is not None, "a worker")
        time.sleep(chance.random() ** 2 * fixes.duration)
        for worker in workers_of(process):
            with contextlib.suppress(ProcessLookupError):
                os.kill(worker, signal.SIGKILL)
                kills += 1
        fixes.check(process)
        fixes.duration *= 0.99
