#!/usr/bin/env python3
"""What a runner costs: a warm `verify`, the bytes sent for a change, and restoring a large tree.

Usage: runner.py [PROGRAM]. Exits 1 if a target is missed.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

MOST_OVERHEAD_MS = 300
MOST_BYTES_SENT = 5_000_000
MOST_RESTORE_MS = 1000
ROUNDS = 20
CONFIG = b"""[platform.host]
build = "true"
[suite.unit]
kind = "command"
run = "echo '<testsuite><testcase name=\\"a\\"/></testsuite>' > $REGRAFT_REPORT"
"""
# Each attempt edits a source, removes another, and leaves a file.
LITTERING = """[platform.host]
[suite.unit]
kind = "command"
report = false
run = "echo >> part1/file1.cpp && rm part2/file2.cpp && mkdir litter"
min_runs = {runs}
"""


class Project:
    def __init__(self, folder: Path, program: str, files: Mapping[str, bytes]) -> None:
        self.folder = folder
        self.program = program
        self.commits = 0
        subprocess.run(["git", "init", "--quiet", "--bare", folder], check=True)
        self.commit({".regraft.toml": CONFIG, **files})
        self.change()

    def commit(self, files: Mapping[str, bytes]) -> None:
        stream = [b"commit refs/heads/main\ncommitter A <a@example.com> 0 +0000\ndata 0\n"]
        if self.commits:
            stream.append(b"from refs/heads/main^0\n")
        for path, content in files.items():
            stream.append(f"M 100644 inline {path}\ndata {len(content)}\n".encode() + content)
        command = ["git", "-C", str(self.folder), "fast-import", "--quiet"]
        subprocess.run(command, input=b"".join(stream), check=True)
        self.commits += 1

    def change(self) -> None:
        self.commit({"part7/file7.cpp": random.Random(self.commits).randbytes(4096)})

    def verify_ms(self, *options: str) -> float:
        command = [
            self.program,
            "-C",
            str(self.folder),
            *options,
            "verify",
            "main",
            "--base",
            "main~",
        ]
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return 1000 * (time.perf_counter() - start)

    def warm_ms(self) -> list[float]:
        """Each round verifies a new commit, so it checks out, builds and tests."""
        self.verify_ms()
        times = []
        for _ in range(ROUNDS):
            self.change()
            times.append(self.verify_ms())
        return times

    def restore_ms(self) -> float:
        """What one more attempt adds to a `verify` whose tree is there."""

        def verify_with(runs: int) -> float:
            config = self.folder / "littering.toml"
            config.write_text(LITTERING.format(runs=runs))
            return self.verify_ms("--config", str(config))

        verify_with(1)
        return (verify_with(1 + ROUNDS) - verify_with(1)) / ROUNDS

    def bytes_sent(self) -> int:
        """All that goes down the pipe to a runner of its own."""
        tap = self.folder / "sent"
        site = self.folder / "site.toml"
        site.write_text(
            f'[[runner]]\nname = "tapped"\nwork_dir = "{self.folder}/far"\n'
            f"""command = ["sh", "-c", 'tee {tap} | "$@"', "sh"]\n"""
        )
        self.verify_ms("--site", str(site))
        return tap.stat().st_size


def show(what: str, times: list[float]) -> float:
    median = statistics.median(times)
    print(f"warm verify, {what}: median {median:.0f} ms, slowest {max(times):.0f} ms")
    return median


def main() -> int:
    program = os.path.abspath(sys.argv[1] if len(sys.argv) > 1 else "build/bin/regraft")
    noise = random.Random(1)
    files = {f"part{n % 100}/file{n}.cpp": noise.randbytes(4096) for n in range(10_000)}
    with tempfile.TemporaryDirectory() as scratch:
        overhead = show("2 files", Project(Path(scratch, "small"), program, {}).warm_ms())
        large = Project(Path(scratch, "large"), program, files)
        show("10,000 files", large.warm_ms())
        print(f"sent for 10,000 files: {large.bytes_sent():,} bytes")
        large.change()
        sent = large.bytes_sent()
        print(f"sent for a change to one of them: {sent:,} bytes")
        many = {f"part{n % 2000}/file{n}.cpp": b"%d" % (n % 5000) for n in range(100_000)}
        restore = Project(Path(scratch, "many"), program, many).restore_ms()
        print(f"restoring 100,000 files, of which an attempt changed 3: {restore:.0f} ms")
    met = overhead < MOST_OVERHEAD_MS and sent < MOST_BYTES_SENT and restore < MOST_RESTORE_MS
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
