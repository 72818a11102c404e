"""Compiles each source on its own. The build joins a folder's sources into one unit, where a file
may use what its neighbour includes or defines.

Usage: check_sources.py BUILD_FOLDER JOBS CLANG
"""

import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCE = re.compile(r'^#include "(.+)"$', re.MULTILINE)
# What decides how a source is read. The other flags may be for another compiler.
FLAG = re.compile(r"(?<!\S)(?:-[DI]\S+|-isystem \S+)")
# Nearly every source reaches these, and reading them takes most of the time, so they are
# precompiled. So a source that lacks one of them goes unnoticed.
COMMON = ("chrono", "filesystem", "functional", "map", "memory", "optional", "string", "vector")


def precompile(clang: str, folder: Path) -> list[str]:
    """Returns the compiler, with the flags that make it use the result."""
    header, result = folder / "common.hpp", folder / "common.pch"
    header.write_text("".join(f"#include <{name}>\n" for name in COMMON), encoding="utf-8")
    compiler = [clang, "-std=c++20", "-w"]
    subprocess.run([*compiler, "-fpch-instantiate-templates", header, "-o", result], check=True)
    return [*compiler, "-include-pch", str(result)]


def commands(build: Path, compiler: list[str]) -> Iterator[list[str]]:
    for unit in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        file = Path(unit["file"])
        if file.parent.name != "Unity":
            continue
        flags = shlex.split(" ".join(FLAG.findall(unit["command"])))
        for source in SOURCE.findall(file.read_text(encoding="utf-8")):
            if not Path(source).is_relative_to(build):
                yield [*compiler, *flags, "-fsyntax-only", source]


def errors_of(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return f"{command[-1]} does not compile alone:\n{done.stderr}" if done.returncode else ""


def main() -> int:
    build, jobs, clang = sys.argv[1:]
    failures = 0
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(int(jobs)) as pool:
        compiles = list(commands(Path(build).resolve(), precompile(clang, Path(folder))))
        if not compiles:
            sys.exit(f"{build} lists no unity build")
        for errors in filter(None, pool.map(errors_of, compiles)):
            print(errors, flush=True)
            failures += 1
    print(f"{len(compiles) - failures} of {len(compiles)} sources compile alone")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
