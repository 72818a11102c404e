"""Runs clang-tidy on each unit of a build, and compiles each source on its own. The build joins a
folder's sources into one unit, where a file may use what its neighbour includes or defines.

Usage: check_sources.py BUILD_FOLDER JOBS CLANG CLANG_TIDY [PATH_PART...]

With PATH_PARTs, only the units whose path holds one of them are checked.
"""

import json
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

INCLUDE = re.compile(r'^#include (["<])(.+)[">]$', re.MULTILINE)
# What decides how a source is read, and the warnings. The other flags may be for another compiler.
# GoogleTest, once precompiled, has defined its own macros.
FLAG = re.compile(r"(?<!\S)(?:-[DI](?!GTEST_)\S+|-isystem \S+|-W(?:all|extra|error)(?!\S))")
# Reading the libraries' headers takes most of the time, so they are precompiled. Every source gets
# these, so one that lacks them goes unnoticed.
COMMON = ("algorithm", "chrono", "filesystem", "functional", "map", "memory", "optional", "string")
# A source gets one of these only if it includes it.
LARGE = frozenset(("fmt/core.h", "gtest/gtest.h", "nlohmann/json.hpp"))
# Clang finds a deprecated call inside GCC 12's own std::stable_sort. GCC still warns of ours.
LANGUAGE = ("-std=c++20", "-Wno-deprecated-declarations")


@dataclass
class Check:
    title: str
    program: list[str]
    flags: list[str]
    large_headers: frozenset[str]


def large_headers_of(source: Path, flags: list[str]) -> frozenset[str]:
    """Those of LARGE that `source` includes, itself or through the project's headers."""
    folders = [Path(flag[2:]) for flag in flags if flag.startswith("-I")]
    found, seen, waiting = set(), {source}, [source]
    while waiting:
        file = waiting.pop()
        for bracket, name in INCLUDE.findall(file.read_text(encoding="utf-8")):
            if bracket == "<":
                found.add(name)
                continue
            places = (folder / name for folder in (file.parent, *folders))
            header = next((place for place in places if place.is_file()), None)
            if header and header not in seen:
                seen.add(header)
                waiting.append(header)
    return LARGE & found


def checks_of(file: Path, flags: list[str], clang: str, tidy: str) -> list[Check]:
    linter = [tidy, "--quiet", "--config-file=.clang-tidy", str(file), "--", "-xc++"]
    checks = [Check(f"clang-tidy on {file}", linter, flags, large_headers_of(file, flags))]
    if file.parent.name == "Unity":
        for _, source in INCLUDE.findall(file.read_text(encoding="utf-8")):
            compiler = [clang, "-fsyntax-only", "-w", source]
            large = large_headers_of(Path(source), flags)
            checks.append(Check(f"{source} on its own", compiler, flags, large))
    return checks


def precompile(clang: str, large_headers: frozenset[str], header: Path) -> Path:
    names = (*COMMON, *sorted(large_headers))
    header.write_text("".join(f"#include <{name}>\n" for name in names), encoding="utf-8")
    result = header.with_suffix(".pch")
    command = [clang, *LANGUAGE, "-fpch-instantiate-templates", str(header), "-o", str(result)]
    subprocess.run(command, check=True)
    return result


def errors_of(check: Check, precompiled: Path) -> str:
    command = [*check.program, *LANGUAGE, *check.flags, "-include-pch", str(precompiled)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return f"{check.title}:\n{done.stdout}{done.stderr}" if done.returncode else ""


def main() -> int:
    build, jobs, clang, tidy, *parts = sys.argv[1:]
    checks = []
    for unit in json.loads(Path(build, "compile_commands.json").read_text(encoding="utf-8")):
        file = Path(unit["file"])
        wanted = not parts or any(part in str(file) for part in parts)
        if wanted and not file.name.startswith("embedded_"):
            flags = shlex.split(" ".join(FLAG.findall(unit["command"])))
            checks += checks_of(file, flags, clang, tidy)
    if not checks:
        sys.exit(f"{build} lists nothing to check")
    failures = 0
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(int(jobs)) as pool:
        precompiled = {
            large: pool.submit(precompile, clang, large, Path(folder, f"{number}.hpp"))
            for number, large in enumerate({check.large_headers for check in checks})
        }
        results = pool.map(lambda c: errors_of(c, precompiled[c.large_headers].result()), checks)
        for errors in filter(None, results):
            print(errors, flush=True)
            failures += 1
    print(f"{len(checks) - failures} of {len(checks)} checks passed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
