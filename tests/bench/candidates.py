#!/usr/bin/env python3
"""`candidates` on real patch releases, against what their maintainers took.

The tags are those of one release branch. What a release took is read from git's origin lines, and
one that took fewer than five of trunk's commits is passed over.

With n commits taken, a release's figure is the share of them among the first 2n rows. The
repository is only read, and Regraft sees no other branch and no tag. Exits 1 if a target is missed.
"""

import argparse
import json
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

MOST_SECONDS = 10
FEWEST_PICKED = 5


class Release(NamedTuple):
    name: str
    onto: str
    trunk: str
    picked: frozenset[str]


def git(repository: Path, *args: str) -> str:
    done = subprocess.run(["git", "-C", repository, *args], capture_output=True, check=True)
    return done.stdout.decode(errors="replace").strip()


def releases_between(repository: Path, tags: list[str], tip: str) -> list[Release]:
    releases = []
    for before, tag in pairwise(tags):
        day = git(repository, "log", "-1", "--format=%ct", tag)
        trunk = git(repository, "rev-list", "-1", "--first-parent", f"--before={day}", tip)
        lacking = git(repository, "rev-list", "--no-merges", f"{before}..{trunk}").split()
        messages = git(repository, "log", "--format=%B", f"{before}..{tag}")
        picked = frozenset(re.findall(r"cherry picked from commit (\w+)", messages)) & set(lacking)
        if len(picked) >= FEWEST_PICKED:
            releases.append(
                Release(tag, git(repository, "rev-parse", before + "^0"), trunk, picked)
            )
    return releases


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(program: Path, repository: Path, release: Release) -> tuple[float, float]:
    """The share found, and the CPU seconds of Regraft and the git that it ran."""
    objects = git(repository, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        git(folder, "init", "--bare", "-b", "main")
        (folder / "objects/info/alternates").write_text(objects + "\n")
        git(folder, "update-ref", "refs/heads/main", release.trunk)
        git(folder, "update-ref", "refs/heads/rel", release.onto)
        limit = str(2 * len(release.picked))
        command = [str(program), "--json", "-C", name, "candidates", "--onto", "rel"]
        start = children_seconds()
        done = subprocess.run([*command, "--limit", limit], stdout=subprocess.PIPE, check=True)
        seconds = children_seconds() - start
    listed = {row["commit"] for row in json.loads(done.stdout)["candidates"]}
    return len(listed & release.picked) / len(release.picked), seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--tags", nargs="+", required=True, help="oldest first")
    parser.add_argument("--trunk", default="HEAD")
    parser.add_argument("--regraft", type=Path, default=Path("build/bin/regraft"))
    parser.add_argument("--at-least", type=float, default=0, help="the mean share to reach")
    options = parser.parse_args()
    releases = releases_between(options.repository, options.tags, options.trunk)
    if not releases:
        parser.error("no release took enough of trunk's commits")

    results = []
    print("release         commits  taken  found  CPU s")
    for release in releases:
        share, seconds = measure(options.regraft, options.repository, release)
        span = f"{release.onto}..{release.trunk}"
        commits = git(options.repository, "rev-list", "--count", span)
        print(f"{release.name:15} {commits:>7} {len(release.picked):6} {share:6.0%} {seconds:6.1f}")
        results.append((share, seconds))
    mean = statistics.mean(share for share, _ in results)
    slowest = max(seconds for _, seconds in results)
    print(f"{len(results)} releases: {mean:.1%} found; the slowest took {slowest:.1f} s")
    return int(mean < options.at_least or slowest >= MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
