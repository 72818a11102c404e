#!/usr/bin/env python3
"""`pick --adapt` and wiggle on real backports that conflict, beside what their maintainers did.

The backports are those that pick.py draws. Picks that do not conflict are passed over. The
repositories are only read. Exits 1 if the median is too slow.
"""

import argparse
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pick
from pick import Pick

MOST_MEDIAN_MS = 200


class Result(NamedTuple):
    clone: "Clone"
    backport: Pick
    outcome: str
    hows: list[str]
    commit: str | None
    ms: float
    cpu_ms: float


class Clone:
    def __init__(self, source: Path, folder: Path, count: int) -> None:
        self.folder = folder
        drawn = pick.find_picks(pick.Clone("git", source, folder), count)
        self.backports = [backport for backport in drawn if backport.made]

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        command = ["git", "-C", str(self.folder), *args]
        done = subprocess.run(command, input=stdin, capture_output=True)
        if done.returncode not in (0, 1):
            sys.exit(f"{' '.join(command)}: {done.stderr.decode(errors='replace')}")
        return done.stdout

    def git(self, *args: str, stdin: bytes = b"") -> str:
        return self.run(*args, stdin=stdin).decode(errors="replace").strip()

    def outcome(self, tree: str | None, backport: Pick) -> str:
        if tree is None:
            return "declined"
        return "exact" if tree == self.git("rev-parse", backport.made + "^{tree}") else "other"


def is_held_out(backport: Pick) -> bool:
    """No strategy is to be written from this third of the changes."""
    return int(backport.source[:4], 16) % 3 == 0


def cpu_ms_of(pid: int) -> float:
    """With that of the programs that it has waited for."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return 1000 * sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def adapt(regraft: str, clone: Clone) -> list[Result]:
    command = [regraft, "-C", str(clone.folder), "--json", "pick", "--stdin", "--adapt"]
    results = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        for backport in clone.backports:
            start, cpu_start = time.perf_counter(), cpu_ms_of(process.pid)
            process.stdin.write(f"{backport.source} {backport.onto}\n".encode())
            process.stdin.flush()
            reply = json.loads(process.stdout.readline())
            ms = 1000 * (time.perf_counter() - start)
            cpu_ms = cpu_ms_of(process.pid) - cpu_start
            if reply["status"] in ("adapted", "conflict"):
                hows = {
                    how
                    for adaptation in reply["adaptations"]
                    for how in re.sub(r" \(.*\)", "", adaptation["how"]).split(", ")
                }
                outcome = clone.outcome(reply["tree"], backport)
                results.append(
                    Result(clone, backport, outcome, sorted(hows), reply["commit"], ms, cpu_ms)
                )
    return results


def wiggle(clone: Clone, backport: Pick) -> str:
    """git's merge, with wiggle on each file that conflicts."""
    base = clone.git("commit-tree", "-m", "base", backport.source + "^^{tree}")
    sides = [
        clone.git("commit-tree", "-m", "side", "-p", base, commit + "^{tree}")
        for commit in (backport.onto, backport.source)
    ]
    merged = clone.git("merge-tree", "--write-tree", "-z", *sides).split("\0\0")[0]
    tree, *entries = merged.strip("\0").split("\0")
    files: dict[str, dict[str, tuple[str, str]]] = {}
    for entry in entries:
        node, path = entry.split("\t", 1)
        mode, blob, stage = node.split()
        files.setdefault(path, {})[stage] = (mode, blob)
    if not files or any(len(it) < 3 or it["2"][0] == "160000" for it in files.values()):
        return "declined"
    clone.git("read-tree", tree)
    for path, stages in files.items():
        versions = [clone.folder / f"stage-{stage}" for stage in "213"]
        for version in versions:
            version.write_bytes(clone.run("cat-file", "blob", stages[version.name[-1]][1]))
        done = subprocess.run(["wiggle", "--merge", *versions], capture_output=True)
        if done.returncode != 0:
            return "declined"
        blob = clone.git("hash-object", "-w", "--stdin", stdin=done.stdout)
        clone.git("update-index", "--cacheinfo", f"{stages['2'][0]},{blob},{path}")
    return clone.outcome(clone.git("write-tree"), backport)


def print_row(name: str, outcomes: list[str]) -> None:
    counts = Counter(outcomes)
    print(f"{name:<40}" + "".join(f"{counts[it]:>10}" for it in ("exact", "other", "declined")))


def print_sample(results: list[Result], count: int, seed: int) -> None:
    others = [result for result in results if result.outcome == "other"]
    # Each draws its own lot, so that the sample hardly changes with the strategies.
    others.sort(key=lambda it: random.Random(f"{seed} {it.backport.made}").random())
    for result in others[:count]:
        subject = result.clone.git("log", "-1", "--format=%s", result.backport.made)
        print(f"\n==== {result.backport.made[:10]} {subject} [{', '.join(result.hows)}]")
        print(result.clone.git("diff", str(result.commit), result.backport.made))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--regraft", default="build/bin/regraft")
    parser.add_argument("--picks", type=int, default=600, help="drawn from each repository")
    parser.add_argument("--wiggle", action="store_true", help="count wiggle's results too")
    parser.add_argument("--sample", type=int, default=0, help="show this many other results")
    parser.add_argument("--seed", type=int, default=1, help="of --sample")
    options = parser.parse_args()
    if options.wiggle and not shutil.which("wiggle"):
        sys.exit("wiggle is not installed")

    print(f"{'':<40}{'exact':>10}{'other':>10}{'declined':>10}")
    results: list[Result] = []
    with tempfile.TemporaryDirectory() as scratch:
        for number, repository in enumerate(options.repositories):
            clone = Clone(repository, Path(scratch) / str(number), options.picks)
            found = adapt(options.regraft, clone)
            print_row(str(repository)[-39:], [result.outcome for result in found])
            results += found
        if not results:
            sys.exit("no backport conflicts")
        print_row("held out", [it.outcome for it in results if is_held_out(it.backport)])
        print_row("all", [result.outcome for result in results])
        if options.wiggle:
            print_row("wiggle", [wiggle(result.clone, result.backport) for result in results])
        for how in sorted({how for result in results for how in result.hows}):
            print_row("  " + how, [result.outcome for result in results if how in result.hows])
        times = sorted(result.ms for result in results if result.commit) or [0.0]
        median = statistics.median(times)
        print(f"an adaptation: median {median:.0f} ms, p95 {times[len(times) * 95 // 100]:.0f} ms")
        cpu_ms = statistics.median([it.cpu_ms for it in results if it.commit] or [0.0])
        print(f"its CPU time, with git's: median {cpu_ms:.0f} ms")
        print_sample(results, options.sample, options.seed)
    return int(median > MOST_MEDIAN_MS)


if __name__ == "__main__":
    sys.exit(main())
