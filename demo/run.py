"""Backports three real changes in a scratch repository, and lets Regraft judge each."""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from make_repository import (
    EMULATED,
    MARKER,
    PLATFORMS,
    RELEASE,
    ROOT,
    git,
    make_repository,
    tidy_release,
)

CONFLICT = 3


@dataclass(frozen=True)
class Demo:
    program: Path
    repository: Path

    def typed(self, *args: str) -> str:
        """The command as the user would type it here."""
        paths = (self.program, self.repository)
        program, repository = (os.path.relpath(p) if ROOT in p.parents else str(p) for p in paths)
        return shlex.join([program, "-C", repository, *args])

    def show(self, *args: str, statuses: tuple[int, ...] = (0, 1)) -> None:
        print("$", shlex.join(["regraft", *args]), flush=True)
        status = subprocess.run([self.program, "-C", self.repository, *args]).returncode
        if status not in statuses:
            sys.exit(f"The demo stops here: regraft ended with status {status}.")

    def expect(self, conclusion: str, verdict: str) -> int:
        """The newest run's number, provided that it came out as the story says."""
        reply = subprocess.run(
            [self.program, "-C", self.repository, "--json", "show"], stdout=subprocess.PIPE
        )
        run = json.loads(reply.stdout)
        if run["conclusion"] != conclusion or not run["counts"].get(verdict):
            sys.exit(f"The demo expected a run that is {conclusion}, with a test {verdict}.")
        return int(run["run"])

    def merge(self, number: int) -> None:
        """Does what the maintainer would with a good backport, and verifies the branch."""
        branch = git(self.repository, "branch", "--list", f"*pr-{number}*").strip()
        before = git(self.repository, "rev-parse", "--short", RELEASE).strip()
        git(self.repository, "branch", "--force", RELEASE, branch)
        print(f"\nWe merge that into {RELEASE}, and record the branch's own health.")
        self.show("verify", RELEASE, "--base", before)


def heading(text: str) -> None:
    print(f"\n{text}\n{'=' * len(text)}", flush=True)


def tell_story(demo: Demo, has_64_lanes: bool) -> None:
    heading("1. A fix for softmax, which reads past misaligned rows")
    print("The release has changed the line next to it, so git conflicts.")
    demo.show("backport", "#101", "--onto", RELEASE, statuses=(CONFLICT,))
    print("\n--adapt proposes a resolution. To prove that it still fixes the fault, the fix's new")
    print("tests also run on the release as it was.")
    demo.show("backport", "#101", "--onto", RELEASE, "--adapt")
    demo.expect("passed", "fixed")
    demo.merge(101)

    heading("2. A change that applies cleanly, but assumes that a warp has 32 lanes")
    demo.show("backport", "#102", "--onto", RELEASE)
    outcome = "regression" if has_64_lanes else "passed"
    lanes_run = demo.expect(outcome, outcome)

    heading("3. A harmless change, which meets a deliberately flaky test")
    demo.show("backport", "#103", "--onto", RELEASE)
    demo.expect("passed", "flaky")

    heading("What to try next")
    for purpose, args in (
        ("The second backport's evidence", ["show", str(lanes_run)]),
        ("One test over time", ["history", "deliberately-flaky"]),
        ("Changes by branches", ["status"]),
        ("The dashboard, at http://127.0.0.1:8080", ["serve"]),
    ):
        print(f"{purpose}:\n    {demo.typed(*args)}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev demo", description=__doc__)
    parser.add_argument("--regraft", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument(
        "--platform",
        action="append",
        choices=PLATFORMS,
        help="may be repeated (default: both emulated ones)",
    )
    parser.add_argument(
        "--folder", type=Path, default=ROOT / "build/demo", help="for the scratch repository"
    )
    options = parser.parse_args()
    platforms = list(dict.fromkeys(options.platform or EMULATED))
    demo = Demo(options.regraft.resolve(), options.folder.resolve())
    if not os.access(demo.program, os.X_OK):
        parser.error(f"{demo.program} is not a program")
    if (demo.repository / MARKER).exists():
        shutil.rmtree(demo.repository)
    elif demo.repository.exists():
        parser.error(f"{demo.repository} exists, and is not an earlier demo's")

    started = time.monotonic()
    make_repository(demo.repository, platforms)
    tidy_release(demo.repository)
    print(f"Made {demo.repository} from the bundled kernels, with branches main and {RELEASE}.")
    tell_story(demo, has_64_lanes="emulated-wave64" in platforms)
    print(f"\nThe demo took {time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    main()
