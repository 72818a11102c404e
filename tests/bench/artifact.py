#!/usr/bin/env python3
"""What travels, and in how much memory, when one file of a 2 GB build changes.

Usage: artifact.py [PROGRAM]. It needs 10 GB of disk. Exits 1 if a target is missed.
"""

import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# The build's outputs, by how many there are of each size. None of them compresses.
OUTPUTS = {500_000_000: 2, 8_000_000: 100, 40_000: 5000}
CHANGED_BYTES = 8_000_000
MOST_BYTES_SENT = CHANGED_BYTES * 1.1
MOST_MEMORY = 200_000_000
CONFIG = """[platform.host]
needs = ["device"]
build_needs = ["compiler"]
build = "cp -r {folder}/outputs out && head -c {changed} /dev/urandom > out/changed"
[suite.unit]
kind = "command"
report = false
run = "test -s out/changed"
"""
SITE = """state_dir = "state"
[[runner]]
name = "builder"
labels = ["compiler"]
work_dir = "{folder}/builder"
command = ["sh", "-c", '"$@" | tee {folder}/up', "sh"]
[[runner]]
name = "device"
labels = ["device"]
work_dir = "{folder}/device"
command = ["sh", "-c", 'tee {folder}/down | "$@"', "sh"]
"""


def write_outputs(folder: Path) -> None:
    folder.mkdir()
    noise = random.Random(1)
    for size, count in OUTPUTS.items():
        for number in range(count):
            with (folder / f"{size}-{number}").open("wb") as file:
                for start in range(0, size, 1 << 20):
                    file.write(noise.randbytes(min(1 << 20, size - start)))


def verify_new_commit(folder: Path, program: str, what: str) -> int:
    """Returns the more of what left the builder and what reached the device."""
    git = ["git", "-C", str(folder / "repo"), "-c", "user.name=A", "-c", "user.email=a@example.com"]
    for text in ("before", what):
        (folder / "repo/source").write_text(text)
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "--quiet", "--message", text], check=True)
    command = [program, "-C", str(folder / "repo"), "--site", str(folder / "site.toml")]
    start = time.perf_counter()
    subprocess.run([*command, "verify", "HEAD"], capture_output=True, check=True)
    seconds = time.perf_counter() - start
    up, down = ((folder / name).stat().st_size for name in ("up", "down"))
    print(f"{what}: {up:,} bytes from the builder, {down:,} to the device, {seconds:.0f} s")
    return max(up, down)


def main() -> int:
    program = os.path.abspath(sys.argv[1] if len(sys.argv) > 1 else "build/bin/regraft")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_outputs(folder / "outputs")
        subprocess.run(["git", "init", "--quiet", folder / "repo"], check=True)
        config = CONFIG.format(folder=folder, changed=CHANGED_BYTES)
        (folder / "repo/.regraft.toml").write_text(config)
        (folder / "site.toml").write_text(SITE.format(folder=folder))
        verify_new_commit(folder, program, "the first build")
        sent = verify_new_commit(folder, program, f"a change of {CHANGED_BYTES:,} bytes")
    memory = 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(f"peak memory of the largest process, workers included: {memory / 1e6:.0f} MB")
    return 0 if sent < MOST_BYTES_SENT and memory < MOST_MEMORY else 1


if __name__ == "__main__":
    sys.exit(main())
