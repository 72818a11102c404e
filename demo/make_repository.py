"""Makes the demo's repository: the real kernels on a trunk and a release branch.

The release shipped with the softmax over-read. Trunk has three later commits to backport.
"""

import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

DEMO = Path(__file__).resolve().parent
ROOT = DEMO.parent
MARKER = ".git/regraft-demo"  # A folder that has it may be replaced.
RELEASE = "release/1.0"
OVER_READ = "regressions/pytorch-140682"
EMULATED = ("emulated-wave32", "emulated-wave64")
PLATFORMS = {
    "emulated-wave32": 'build = "sh build.sh emulated"\nenv = { REGRAFT_EMULATOR_LANES = "32" }',
    "emulated-wave64": 'build = "sh build.sh emulated"\nenv = { REGRAFT_EMULATOR_LANES = "64" }',
    "cuda": 'build = "sh build.sh cuda"\nneeds = ["cuda"]\nbuild_needs = ["nvcc"]',
    "rocm": 'build = "sh build.sh hip"\nneeds = ["rocm"]',
}


@dataclass(frozen=True)
class Story:
    """Trunk's commits, oldest first. Each applies to the release by itself."""

    fix: str  # Cures the over-read, and adds its regression test.
    lanes: str  # Applies cleanly, but is wrong at 64 lanes.
    flaky: str  # Harmless, but selects a test that fails at random.


def git(repository: Path, *args: str) -> str:
    """Runs free of the user's hooks, signing and templates."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", "-C", str(repository), *args]
    return subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout


def commit(repository: Path, message: str) -> str:
    git(repository, "add", "--all")
    git(repository, "commit", "--quiet", "--message", message)
    return git(repository, "rev-parse", "HEAD").strip()


def import_release(repository: Path, platforms: Sequence[str]) -> None:
    for folder in ("kernels", "regressions"):
        shutil.copytree(ROOT / folder, repository / folder)
    shutil.copytree(DEMO / "project", repository, dirs_exist_ok=True)
    config = (repository / ".regraft.toml").read_text()
    if "cuda" in platforms:  # The others have no builder, so each shard would build again.
        config = config.replace("[suite.softmax]\n", "[suite.softmax]\nshards = 2\n")
    config += "".join(f"\n[platform.{name}]\n{PLATFORMS[name]}\n" for name in platforms)
    (repository / ".regraft.toml").write_text(config)
    git(repository, "apply", str(ROOT / OVER_READ / "fault.patch"))
    shutil.rmtree(repository / OVER_READ)


def make_repository(repository: Path, platforms: Sequence[str] = EMULATED) -> Story:
    repository.mkdir(parents=True)
    git(repository, "init", "--quiet", "--initial-branch", "main")
    (repository / MARKER).touch()
    git(repository, "config", "user.name", "Regraft demo")
    git(repository, "config", "user.email", "demo@example.com")
    git(repository, "config", "commit.gpgSign", "false")
    import_release(repository, platforms)
    commit(repository, "Release 1.0")
    git(repository, "branch", RELEASE)

    git(repository, "apply", "--reverse", str(ROOT / OVER_READ / "fault.patch"))
    shutil.copytree(ROOT / OVER_READ, repository / OVER_READ)
    fix = commit(repository, "Keep softmax inside misaligned rows (#101)")

    git(repository, "apply", str(DEMO / "lanes.patch"))
    lanes = commit(repository, "Unroll the warp reduction (#102)")

    (repository / "checks/README").write_text("deliberately_flaky.sh fails at random.\n")
    flaky = commit(repository, "Describe the flaky check (#103)")
    return Story(fix, lanes, flaky)


def tidy_release(repository: Path) -> None:
    """Gives the release an edit of its own next to the fix, so that git cannot pick that."""
    git(repository, "switch", "--quiet", RELEASE)
    source = repository / "kernels/softmax/row_split.hpp"
    source.write_text(source.read_text().replace("std::int64_t packets = ", "auto packets = "))
    commit(repository, "Tidy the splitting of rows")
    git(repository, "switch", "--quiet", "main")
