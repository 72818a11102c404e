#!/usr/bin/env python3
"""`status` with many open backports, before and after their target moves.

Each of trunk's first commits since the fork is asked for by itself, in a clone that borrows the
repository's objects. The target starts some commits behind its tip, and then moves there.
Exits 1 if a target is missed.
"""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

MOST_SECONDS = 1.5
REPEATS = 3


def run(*argv: str | Path, statuses: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run(argv, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode not in statuses:
        sys.exit(f"{argv} failed: {done.stderr}")
    return done.stdout.strip()


def cpu_seconds(*argv: str | Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*argv)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("trunk")
    parser.add_argument("target")
    parser.add_argument("--regraft", type=Path, default=Path("build/bin/regraft"))
    parser.add_argument("--backports", type=int, default=113)
    parser.add_argument("--moves", type=int, default=10, help="commits that the target gains")
    args = parser.parse_args()
    trunk, target = (
        run("git", "-C", args.repository, "rev-parse", name) for name in (args.trunk, args.target)
    )
    with tempfile.TemporaryDirectory() as folder:
        run("git", "clone", "-q", "--shared", "-n", args.repository, folder)
        git = ("git", "-C", folder)
        regraft = (args.regraft.resolve(), "-C", folder)
        run(*git, "branch", "bench-trunk", trunk)
        run(*git, "branch", "bench-target", f"{target}~{args.moves}")
        where = ("--onto", "bench-target", "--from", "bench-trunk")
        fixes = run(*git, "rev-list", "--no-merges", f"{target}..{trunk}").split()
        for fix in fixes[-args.backports :]:
            quickly = ("--no-verify", "--search-time", "1ms")
            run(*regraft, "backport", fix, *quickly, *where, statuses=(0, 3))
        worst = 0.0
        for state in ("stands still", "has moved"):
            seconds = statistics.median(
                cpu_seconds(*regraft, "status", *where) for _ in range(REPEATS)
            )
            print(f"The target {state}: {seconds:.2f} s of CPU")
            worst = max(worst, seconds)
            run(*git, "branch", "-f", "bench-target", target)
    return int(worst > MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
