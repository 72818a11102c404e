#!/usr/bin/env python3
"""`pick --stdin` beside `git merge-tree` and `git cherry-pick`, and a whole `backport`.

The picks are the repository's own backports: commits on its branches that name their origin. Where
it has none, recent commits are picked onto an ancestor. The repository is only read.
Exits 1 if a target is missed.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

LEAST_GAIN_OVER_MERGE_TREE = 3
LEAST_GAIN_OVER_CHERRY_PICK = 50
MOST_MEGABYTES = 200
MOST_BACKPORT_MS = 1000
NEWEST_BACKPORTS = 2000


class Pick(NamedTuple):
    source: str
    onto: str
    made: str = ""  # The maintainer's commit, if this is a real backport.


class Clone:
    """Borrows the repository's objects, so that no contender finds what another has written."""

    def __init__(self, program: str, source: Path, folder: Path) -> None:
        self.program, self.folder = program, folder
        subprocess.run([program, "clone", "-q", "--shared", "-n", source, folder], check=True)
        self.git("config", "user.name", "Benchmark")
        self.git("config", "user.email", "benchmark@example.com")
        self.git("config", "gc.auto", "0")
        self.git("config", "maintenance.auto", "false")

    def git(self, *args: str, stdin: str = "") -> str:
        command = [self.program, "-C", str(self.folder), *args]
        done = subprocess.run(command, input=stdin.encode(), capture_output=True, check=True)
        return done.stdout.decode(errors="replace")

    def time_ms(self, *command: str, statuses: Sequence[int] = (0,)) -> float:
        start = time.perf_counter()
        done = subprocess.run(command, cwd=self.folder, capture_output=True)
        elapsed = 1000 * (time.perf_counter() - start)
        if done.returncode not in statuses:
            sys.exit(f"{' '.join(command)}: {done.stderr.decode(errors='replace')}")
        return elapsed


def with_one_parent(clone: Clone, picks: list[Pick]) -> list[Pick]:
    """Leaves out a source that is absent, a root or a merge, which git would not pick as it is."""
    asked = "".join(f"{pick.source}^1\n{pick.source}^2\n" for pick in picks)
    lines = clone.git("cat-file", "--batch-check", stdin=asked).splitlines()
    found = [" commit " in line for line in lines]
    parents = zip(picks, found[::2], found[1::2], strict=True)
    return [pick for pick, first, second in parents if first and not second]


def find_picks(clone: Clone, count: int) -> list[Pick]:
    log = clone.git(
        *("log", "-z", "--no-merges", "--format=%H %P %B", f"-{NEWEST_BACKPORTS}"),
        *("--grep=cherry picked from commit", "--remotes", "^HEAD"),
    )
    picks = []
    for record in log.split("\0"):
        if len(origins := re.findall(r"cherry picked from commit (\w{40,})", record)) == 1:
            made, onto = record.split()[:2]
            picks.append(Pick(origins[0], onto, made))
    picks = with_one_parent(clone, picks)
    if not picks:
        trunk = clone.git("rev-list", "--first-parent", f"-{count + 20}", "HEAD").split()
        picks = with_one_parent(clone, list(map(Pick, trunk, trunk[20:])))
    if not picks:
        sys.exit("the repository has too few commits")
    return random.Random(1).sample(picks, min(count, len(picks)))


def race_merge_tree(
    regraft: str, ours: Clone, theirs: Clone, picks: list[Pick]
) -> tuple[list[float], list[float], float]:
    """The two take turns. Returns each one's times, and Regraft's peak memory, git's included."""
    command = [regraft, "-C", str(ours.folder), "--json", "pick", "--stdin"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=-1)
    assert process.stdin and process.stdout
    our_ms, their_ms = [], []
    for source, onto, _ in picks:
        start = time.perf_counter()
        process.stdin.write(f"{source} {onto}\n".encode())
        process.stdin.flush()
        answer = process.stdout.readline()
        our_ms.append(1000 * (time.perf_counter() - start))
        if json.loads(answer)["status"] == "error":
            sys.exit(answer.decode())
        merge = ("merge-tree", "--write-tree", f"--merge-base={source}^", onto, source)
        their_ms.append(theirs.time_ms(theirs.program, *merge, statuses=(0, 1)))
    process.stdin.close()
    return our_ms, their_ms, os.wait4(process.pid, 0)[2].ru_maxrss / 1000


def fill_absent_files(clone: Clone, commits: list[str]) -> None:
    """A partial clone can be checked out only if empty files stand in for those that it lacks."""
    listing = clone.git("rev-list", "--objects", "--missing=print", "--no-walk", *commits)
    objects = clone.folder / ".git/objects"
    for blob in (line[1:] for line in listing.splitlines() if line.startswith("?")):
        (objects / blob[:2]).mkdir(exist_ok=True)
        (objects / blob[:2] / blob[2:]).write_bytes(zlib.compress(b"blob 0\0"))


def cherry_pick_ms(clone: Clone, picks: list[Pick]) -> list[float]:
    fill_absent_files(clone, ["HEAD", *(pick.onto for pick in picks)])
    clone.git("checkout", "-qf", "--detach", "HEAD")  # Filling the work tree is not counted.
    times = []
    for source, onto, _ in picks:
        elapsed = clone.time_ms(clone.program, "checkout", "-qf", "--detach", onto)
        elapsed += clone.time_ms(clone.program, "cherry-pick", "-x", source, statuses=(0, 1))
        times.append(elapsed)
        clone.git("cherry-pick", "--quit")
    return times


def backport_ms(regraft: str, clone: Clone, picks: list[Pick]) -> list[float]:
    """Onto the branch as it stood then. Conflicts, and their search for prerequisites, count."""
    times = []
    for number, (source, onto, _) in enumerate(picks):
        clone.git("branch", f"target-{number}", onto)
        command = (regraft, "backport", "--no-verify", source, "--onto", f"target-{number}")
        times.append(clone.time_ms(*command, statuses=(0, 3)))
    return times


def report(name: str, times: list[float]) -> float:
    median, p95 = statistics.median(times), sorted(times)[int(0.95 * len(times))]
    print(f"{name:34} median {median:8.2f} ms   p95 {p95:8.2f} ms   of {len(times)}")
    return median


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--regraft", type=Path, default=Path("build/bin/regraft"))
    parser.add_argument("--git", default="git", help="the git to beat: 2.40 or later")
    parser.add_argument("--picks", type=int, default=300)
    parser.add_argument("--slow-picks", type=int, default=20, help="for cherry-pick and backport")
    options = parser.parse_args()
    regraft = str(options.regraft.absolute())

    with tempfile.TemporaryDirectory() as scratch:
        clones = [Clone(options.git, options.repository, Path(scratch, name)) for name in "abcd"]
        picks = find_picks(clones[0], options.picks)
        our_ms, merge_tree_ms, megabytes = race_merge_tree(regraft, clones[0], clones[1], picks)
        few = picks[: options.slow_picks]
        ours = report("regraft pick --stdin", our_ms)
        over_merge_tree = report("git merge-tree", merge_tree_ms) / ours
        over_cherry_pick = (
            report("git checkout, cherry-pick", cherry_pick_ms(clones[2], few)) / ours
        )
        whole = report("regraft backport --no-verify", backport_ms(regraft, clones[3], few))
    print(
        f"{over_merge_tree:.1f} times as fast as merge-tree and {over_cherry_pick:.0f} times as "
        f"fast as cherry-pick, in {megabytes:.0f} MB"
    )
    sys.exit(
        over_merge_tree < LEAST_GAIN_OVER_MERGE_TREE
        or over_cherry_pick < LEAST_GAIN_OVER_CHERRY_PICK
        or megabytes >= MOST_MEGABYTES
        or whole >= MOST_BACKPORT_MS
    )


if __name__ == "__main__":
    main()
