#!/usr/bin/env python3
"""`verify` on random one-line edits to a real project, against the project's own tests.

The truth about an edit is the exit status of --check in a fresh clone. Regraft judges it with the
file that `regraft init` wrote, and keeps its state from one edit to the next. The repository is
only read. Exits 1 if a target is missed.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

MOST_UNDECIDED = 0.02
TIMED_OUT = 137
REPLACEMENTS = {
    " == ": " != ",
    " != ": " == ",
    " < ": " <= ",
    " >= ": " > ",
    " + ": " - ",
    " && ": " || ",
    " or ": " and ",
    " is not ": " is ",
    "return 0;": "return 1;",
}
COMMENT = re.compile(rb"\s*(#|//|/?\*)")


class Edit(NamedTuple):
    path: Path
    line: int
    old: str

    def make(self) -> None:
        lines = self.path.read_bytes().split(b"\n")
        new = REPLACEMENTS[self.old]
        lines[self.line] = lines[self.line].replace(self.old.encode(), new.encode(), 1)
        self.path.write_bytes(b"\n".join(lines))


def git(folder: Path, *args: str | Path) -> str:
    identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
    return subprocess.check_output(["git", "-C", folder, *identity, *args], text=True)


def possible_edits(clone: Path, pathspecs: list[str]) -> list[Edit]:
    return [
        Edit(clone / name, number, old)
        for name in git(clone, "ls-files", "--", *pathspecs).splitlines()
        for number, line in enumerate((clone / name).read_bytes().split(b"\n"))
        for old in REPLACEMENTS
        if old.encode() in line and not COMMENT.match(line)
    ]


def status_of_check(clone: Path, check: str, seconds: int) -> int:
    with tempfile.TemporaryDirectory() as fresh:
        git(clone, "clone", "-q", ".", fresh)
        # A namespace ends a hung test too that has left its process group, as Meson's do.
        namespace = ["bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--die-with-parent"]
        command = ["timeout", "--signal=KILL", str(seconds), *namespace, "sh", "-c", check]
        status = subprocess.run(command, cwd=fresh, capture_output=True).returncode
    return 128 - status if status < 0 else status


def outcome_of(status: int, breaks: bool) -> str:
    if status == 0:
        return "false green" if breaks else "right"
    if status == 1:
        return "right" if breaks else "wrong blame"
    return "undecided"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("files", nargs="+", help="pathspecs of the files to edit")
    parser.add_argument("--check", required=True, help="a shell command that builds and tests")
    parser.add_argument("--regraft", type=Path, default=Path("build/bin/regraft"))
    parser.add_argument("--edits", type=int, default=30)
    parser.add_argument("--skip", type=int, default=0, help="edits left to another process")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=int, default=60, help="a longer check is taken to hang")
    options = parser.parse_args()

    counts: Counter[str] = Counter()
    breaking = 0
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch, "project")
        git(Path(), "clone", "-q", "--shared", options.repository, clone)
        print("at", git(clone, "rev-parse", "--short", "HEAD").strip())
        regraft = [options.regraft.absolute(), "-C", clone]
        subprocess.run([*regraft, "init", "--force"], check=True, stdout=subprocess.DEVNULL)
        git(clone, "add", "--force", ".regraft.toml")
        git(clone, "commit", "-q", "--allow-empty", "-m", "Configure Regraft")
        if status_of_check(clone, options.check, options.seconds) != 0:
            sys.exit("the check fails with no edit")
        edits = possible_edits(clone, options.files)
        random.Random(options.seed).shuffle(edits)
        edits = edits[options.skip :][: options.edits]
        for edit in edits:
            edit.make()
            git(clone, "commit", "-qam", "Edit one line")
            if (truth := status_of_check(clone, options.check, options.seconds)) != TIMED_OUT:
                done = subprocess.run([*regraft, "verify", "HEAD"], capture_output=True)
                outcome = outcome_of(done.returncode, breaks=truth != 0)
                counts[outcome] += 1
                breaking += truth != 0
                if outcome != "right":
                    print(f"{edit.path.name}:{edit.line + 1}, '{edit.old}': {outcome}", flush=True)
                    print((done.stdout + done.stderr).decode(errors="replace"))
            git(clone, "reset", "-q", "--hard", "HEAD~")
    faults = ("false green", "wrong blame", "undecided")
    total = counts.total()
    print(f"{total} edits, {breaking} breaking: " + ", ".join(f"{counts[f]} {f}" for f in faults))
    print(f"{len(edits) - total} more made the check hang, and were dropped")
    wrong = counts["false green"] + counts["wrong blame"]
    sys.exit(total == 0 or wrong > 0 or counts["undecided"] > MOST_UNDECIDED * total)


if __name__ == "__main__":
    main()
