#!/usr/bin/env python3
"""How well shards use their devices, with tests that sleep, and what many cost the coordinator.

Usage: shards.py [PROGRAM [makespan|held|wide]...]. Exits 1 if a target is missed.
"""

import contextlib
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

MOST_OVER_IDEAL = 1.15
MOST_HELD = 1.2
CONFIG = """[platform.gpu]
needs = ["device"]
build_needs = ["compiler"]
build = "sleep {build:.1f}; cp source built"
[suite.unit]
kind = "command"
run = "sh run.sh"
list = "cat tests"
shards = {shards}
"""
# An id is a number, a dash, and the seconds that the test sleeps.
RUN = """for id in $(cat "$REGRAFT_TESTS"); do
  sleep "${id#*-}"; cases="$cases<testcase name='$id' time='${id#*-}'/>"
done
echo "<testsuite>$cases</testsuite>" > "$REGRAFT_REPORT"
"""
# A device's launcher notes when each lease starts and ends.
DEVICE = """[[runner]]
name = "device{number}"
labels = ["device"]
slots = {slots}
work_dir = "{folder}/device{number}"
command = ["sh", "-c", 'a=$(date +%s.%N); "$@"; echo $a $(date +%s.%N) >> {folder}/leases', "sh"]
"""


def uneven(count: int, total: float) -> list[float]:
    noise = random.Random(count)
    lengths = [min(noise.lognormvariate(0, 1), 10) for _ in range(count)]
    return [round(length * total / sum(lengths), 3) for length in lengths]


class Site:
    def __init__(self, folder: Path, tests: Sequence[float], runners: int, slots: int = 1) -> None:
        self.folder = folder
        self.git("init", "--quiet", "repo", cwd=".")
        devices = (DEVICE.format(number=n, folder=folder, slots=slots) for n in range(runners))
        builder = '[[runner]]\nname = "builder"\nlabels = ["compiler"]\n'
        (folder / "site.toml").write_text('state_dir = "state"\n' + builder + "".join(devices))
        self.shards = runners * slots
        self.configure(build=0)
        (folder / "repo/run.sh").write_text(RUN)
        (folder / "repo/tests").write_text("".join(f"{n}-{s}\n" for n, s in enumerate(tests)))
        self.change()

    def configure(self, build: float) -> None:
        config = CONFIG.format(build=build, shards=self.shards)
        (self.folder / "repo/.regraft.toml").write_text(config)

    def git(self, *args: str, cwd: str = "repo") -> None:
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        subprocess.run(["git", *identity, *args], cwd=self.folder / cwd, check=True)

    def change(self) -> None:
        (self.folder / "repo/source").write_text(str(time.time()))
        self.git("add", "--all")
        self.git("commit", "--quiet", "--no-gpg-sign", "--message", "Change")

    def start(self, program: str) -> subprocess.Popen[bytes]:
        """Verifies a new commit."""
        self.change()
        (self.folder / "leases").write_text("")
        command = [program, "-C", "repo", "--site", str(self.folder / "site.toml")]
        return subprocess.Popen(
            [*command, "verify", "HEAD"], cwd=self.folder, stdout=subprocess.DEVNULL
        )

    def verify(self, program: str) -> float:
        process = self.start(program)
        started = time.monotonic()
        if process.wait() != 0:
            sys.exit("the run did not pass")
        return time.monotonic() - started

    def held(self) -> float:
        leases = (line.split() for line in (self.folder / "leases").read_text().splitlines())
        return sum(float(end) - float(start) for start, end in leases)


def makespan(program: str, scratch: Path) -> bool:
    met = True
    for runners in (4, 16):
        tests = uneven(10 * runners, 100 * runners)
        site = Site(Path(tempfile.mkdtemp(dir=scratch)), tests, runners)
        ideal = max(sum(tests) / runners, *tests)
        first, second = site.verify(program), site.verify(program)
        print(
            f"{runners} runners, {len(tests)} tests of {min(tests)} to {max(tests)} s: "
            f"{second / ideal:.2f} times the ideal {ideal:.1f} s "
            f"({first / ideal:.2f} with no durations on record)"
        )
        met = met and second / ideal <= MOST_OVER_IDEAL
    return met


def held(program: str, scratch: Path) -> bool:
    """Nothing is on record, so base is listed too. Only head's build is slow, to save time."""
    tests = uneven(40, 60)
    site = Site(scratch, tests, 4)
    site.configure(build=10 * sum(tests))
    took = site.verify(program)
    ratio = site.held() / sum(tests)
    print(
        f"tenfold build: devices held {ratio:.2f} times the tests' 60 s, in a run of {took:.0f} s"
    )
    return ratio <= MOST_HELD


def wide(program: str, scratch: Path) -> bool:
    """The coordinator's own use, with every device at work at once."""
    for runners in (2, 32):
        site = Site(Path(tempfile.mkdtemp(dir=scratch)), [60] * 8 * runners, runners, slots=8)
        process = site.start(program)
        files = threads = megabytes = ticks = 0
        while process.poll() is None:
            with contextlib.suppress(OSError):
                own = Path(f"/proc/{process.pid}")
                fields = (own / "stat").read_text().rpartition(") ")[2].split()
                ticks = max(ticks, int(fields[11]) + int(fields[12]))
                threads = max(threads, int(fields[17]))
                megabytes = max(megabytes, int(fields[21]) * os.sysconf("SC_PAGESIZE") // 10**6)
                files = max(files, len(os.listdir(own / "fd")))
            time.sleep(0.5)
        if process.returncode != 0:
            sys.exit("the run did not pass")
        print(
            f"{8 * runners} devices: {threads} threads, {files} open files, {megabytes} MB, "
            f"{ticks / os.sysconf('SC_CLK_TCK'):.1f} s of CPU"
        )
    return True


def main() -> int:
    program = os.path.abspath(sys.argv[1] if len(sys.argv) > 1 else "build/bin/regraft")
    parts = {part.__name__: part for part in (makespan, held, wide)}
    met = True
    for name in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            met = parts[name](program, Path(scratch)) and met
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
