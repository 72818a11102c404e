"""A disk that fills up under the database and the work trees."""

import os
import subprocess

import pytest
from support.jobs import Project, project, toml_table
from support.sandbox import FINE, REGRESSION, UNDECIDED, skip_without
from support.survival import assert_sound, junit, rows

ROOM_KIB = (0, 40, 100, 200, 400, 800, 1600)


class Disk:
    def __init__(self, path):
        self.path = path
        self.filler = path / "filler"

    def leave(self, kib):
        self.empty()
        space = os.statvfs(self.path)
        self.filler.write_bytes(bytes(space.f_bavail * space.f_frsize - kib * 1024))

    def empty(self):
        self.filler.unlink(missing_ok=True)


@pytest.fixture
def disk(box):
    path = box.dir / "disk"
    path.mkdir()
    if box.run("mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", path).status != 0:
        skip_without("the right to mount a small file system")
    yield Disk(path)
    subprocess.run(["umount", "--lazy", path], check=True)


def test_survival_of_an_ingest_on_a_full_disk(box, disk):
    database = disk.path / "regraft.db"
    report = box.write("report.xml", junit(8000, 10))
    ingest = ("--db", database, "ingest", report, "--commit", "a" * 40, "--platform", "cuda")
    stored = [box.regraft(*ingest).json()["run"]]
    for room in ROOM_KIB:
        disk.leave(room)
        reply = box.regraft(*ingest)
        if reply.status == FINE:
            stored.append(reply.json()["run"])
        else:
            assert "disk" in reply.error(UNDECIDED)
    disk.empty()
    assert 1 < len(stored) <= len(ROOM_KIB), "some must fit and some must not"
    assert_sound(database)
    counts = "SELECT id, (SELECT count(*) FROM attempts) FROM runs"
    assert rows(database, counts) == [(run, 8010 * len(stored)) for run in stored]


def test_survival_of_a_verify_on_a_full_disk(box, disk):
    site = box.write("site.toml", toml_table("", state_dir=disk.path))
    repo = Project(box, project("grep -q good value"), {"value": "good\n"})
    repo.database, repo.options = disk.path / "regraft.db", ["--site", site]
    repo.verify()
    statuses = set()
    for room in ROOM_KIB:
        repo.commit("Keep it good", {"value": "good\n"})
        repo.commit("Break it", {"value": f"bad {room}\n" * 20_000})
        disk.leave(room)
        statuses.add(box.regraft(*repo.arguments()).status)
        disk.empty()
        assert_sound(repo.database)
        assert repo.query("SELECT id FROM runs WHERE conclusion = 0") == [(1,)]
        repo.verify(status=REGRESSION)
    assert UNDECIDED in statuses and statuses <= {UNDECIDED, REGRESSION}
