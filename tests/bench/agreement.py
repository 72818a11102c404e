#!/usr/bin/env python3
"""`pick --stdin` against `git merge-tree`, on a repository's own backports as pick.py finds them.

The repository is only read. Exits 1 if a clean pick has a tree that is not git's.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from pick import Clone, Pick, find_picks

SAME_TREE, BOTH_CONFLICT, ONLY_OURS_CONFLICTS, WRONG = OUTCOMES = (
    "the same tree",
    "both conflict",
    "only Regraft conflicts",
    "clean but wrong",
)


def tree_by_git(clone: Clone, pick: Pick) -> str | None:
    """None for a conflict. Attributes are the target's, as after a checkout."""
    command = [clone.program, f"--attr-source={pick.onto}", "merge-tree", "--write-tree"]
    command += [f"--merge-base={pick.source}^", pick.onto, pick.source]
    done = subprocess.run(command, cwd=clone.folder, capture_output=True)
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(done.stderr.decode(errors="replace"))
    return None if done.returncode else done.stdout.decode().strip()


def trees_by_regraft(regraft: Path, clone: Clone, picks: list[Pick]) -> list[str | None]:
    lines = "".join(f"{source} {onto}\n" for source, onto, _ in picks)
    command = [str(regraft), "-C", str(clone.folder), "--json", "pick", "--stdin"]
    done = subprocess.run(command, input=lines, stdout=subprocess.PIPE, text=True)
    trees = []
    for pick, answer in zip(picks, map(json.loads, done.stdout.splitlines()), strict=True):
        if answer["status"] == "error":
            sys.exit(answer["error"])
        if answer["status"] == "present":
            answer["tree"] = clone.git("rev-parse", pick.onto + "^{tree}").strip()
        trees.append(answer["tree"])
    return trees


def outcome_of(ours: str | None, theirs: str | None) -> str:
    if ours is None:
        return BOTH_CONFLICT if theirs is None else ONLY_OURS_CONFLICTS
    return SAME_TREE if ours == theirs else WRONG


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--regraft", type=Path, default=Path("build/bin/regraft"))
    parser.add_argument("--git", default="git", help="the git to agree with: 2.41 or later")
    parser.add_argument("--picks", type=int, default=600)
    options = parser.parse_args()

    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        clone = Clone(options.git, options.repository, Path(scratch, "clone"))
        picks = find_picks(clone, options.picks)
        for pick, ours in zip(picks, trees_by_regraft(options.regraft, clone, picks), strict=True):
            outcome = outcome_of(ours, tree_by_git(clone, pick))
            counts[outcome] += 1
            if outcome in (ONLY_OURS_CONFLICTS, WRONG):
                print(f"{pick.source} onto {pick.onto}: {outcome}")
    print(f"{len(picks)} picks: " + ", ".join(f"{counts[it]} {it}" for it in OUTCOMES))
    sys.exit(counts[WRONG] > 0)


if __name__ == "__main__":
    main()
