"""Compiles each source on its own. The build joins a folder's sources into one unit, where a file
may use what its neighbour includes or defines.

Usage: check_sources.py BUILD_FOLDER JOBS COMPILER...
"""

import json
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCE = re.compile(r'^#include "(.+)"$', re.MULTILINE)
# What decides how a source is read. The other flags may be for another compiler.
FLAG = re.compile(r"(?<!\S)(?:-[DI]\S+|-isystem \S+|-std=\S+)")


def commands(build: Path, compiler: list[str]) -> Iterator[list[str]]:
    for unit in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        file = Path(unit["file"])
        if file.parent.name != "Unity":
            continue
        flags = shlex.split(" ".join(FLAG.findall(unit["command"])))
        for source in SOURCE.findall(file.read_text(encoding="utf-8")):
            if not Path(source).is_relative_to(build):
                yield [*compiler, *flags, "-w", "-fsyntax-only", "-c", source]


def errors_of(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return f"{command[-1]} does not compile alone:\n{done.stderr}" if done.returncode else ""


def main() -> int:
    build, jobs, *compiler = sys.argv[1:]
    todo = list(commands(Path(build).resolve(), compiler))
    if not todo:
        sys.exit(f"{build} lists no unity build")
    failures = 0
    with ThreadPoolExecutor(int(jobs)) as pool:
        for errors in filter(None, pool.map(errors_of, todo)):
            print(errors, flush=True)
            failures += 1
    print(f"{len(todo) - failures} of {len(todo)} sources compile alone")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
