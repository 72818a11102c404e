#!/usr/bin/env python3
"""Proves that each regression catches its bug.

Every regressions/*/fault*.patch is applied to a scratch copy of the kernels. The folder's tests
must pass without the patch and fail with it. A patch that does not apply or compile is an error.
A patch named *.cuda.patch, *.hip.patch or *.emulated.patch is tried on that backend only, and a
line "Caught-by: REGEX" above its diff says what the failure must look like.

Exits 0 when every fault is caught, 1 when one is not, and 77 when no test could run here.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BACKENDS = ("emulated", "cuda", "hip")
EMULATOR_SETTINGS = [
    {"REGRAFT_EMULATOR_LANES": lanes, "REGRAFT_EMULATOR_ORDER": order}
    for lanes in ("32", "64")
    for order in ("interleaved", "greedy")
]
TEST_TIMEOUT_SECONDS = 600


@dataclass(frozen=True)
class Fault:
    """A patch, and the programs built without and with it, as names in the programs folder."""

    patch: str
    suite: str
    caught_by: str
    clean_program: str
    faulty_program: str


def run_step(command: list[str], cwd: Path) -> None:
    # The ceiling keeps git from taking the scratch copy for part of an enclosing repository.
    env = {**os.environ, "GIT_CEILING_DIRECTORIES": str(cwd.parent)}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")


def mirror_sources(scratch: Path) -> None:
    """Rewrites only the files that differ, so that a scratch folder builds incrementally."""
    for folder in ("kernels", "regressions"):
        wanted = {path.relative_to(ROOT) for path in (ROOT / folder).rglob("*") if path.is_file()}
        for path in list((scratch / folder).rglob("*")):
            if path.is_file() and path.relative_to(scratch) not in wanted:
                path.unlink()
        for name in wanted:
            source, copy = ROOT / name, scratch / name
            if not copy.exists() or copy.read_bytes() != source.read_bytes():
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, copy)


def chosen_patches(backend: str, folders: list[str]) -> list[Path]:
    others = {f".{other}" for other in BACKENDS if other != backend}
    chosen = []
    every = sorted(path.parent.name for path in ROOT.glob("regressions/*/CMakeLists.txt"))
    for folder in folders or every:
        patches = sorted((ROOT / "regressions" / folder).glob("fault*.patch"))
        if not patches:
            sys.exit(f"regressions/{folder} has no fault patch")
        chosen += [patch for patch in patches if not others.intersection(patch.suffixes)]
    return chosen


def build_faults(options: argparse.Namespace) -> list[Fault]:
    scratch: Path = options.scratch
    patches = chosen_patches(options.backend, options.folders)
    mirror_sources(scratch)
    definitions = [f"-D{text}" for text in [f"REGRAFT_BACKEND={options.backend}", *options.define]]
    configure = ["cmake", "-S", "regressions", "-B", "build", "-DREGRAFT_WERROR=OFF"]
    unity = ["-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0"]
    run_step([*configure, *unity, *definitions], scratch)
    listing = (scratch / "build/regressions.txt").read_text().splitlines()
    registered = {folder: (program, suite) for folder, program, suite in map(str.split, listing)}

    def build(program: str, name: str) -> str:
        run_step(["cmake", "--build", "build", "-j", str(options.jobs), "-t", program], scratch)
        shutil.copy(scratch / "build/bin" / program, scratch / "programs" / name)
        return name

    for patch in [patch for patch in patches if patch.parent.name not in registered]:
        print(f"left out    {patch.parent.name}/{patch.name}: not part of this build")
        patches.remove(patch)
    for program in sorted({registered[patch.parent.name][0] for patch in patches}):
        build(program, program)
    faults = []
    for patch in patches:
        program, suite = registered[patch.parent.name]
        run_step(["git", "apply", str(patch)], scratch)
        faulty = build(program, f"{patch.parent.name}.{patch.stem}")
        mirror_sources(scratch)
        expected = re.search(r"^Caught-by: (.+)$", patch.read_text(), re.MULTILINE)
        name = f"{patch.parent.name}/{patch.name}"
        faults.append(Fault(name, suite, expected[1] if expected else "", program, faulty))
    return faults


def run_suite(program: Path, suite: str, settings: dict[str, str]) -> tuple[int, str]:
    done = subprocess.run(
        [program, f"--gtest_filter={suite}*:*/{suite}*", "--gtest_color=no"],
        env={**os.environ, **settings},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=TEST_TIMEOUT_SECONDS,
        check=False,
    )
    return done.returncode, done.stdout


def judge(fault: Fault, programs: Path, backend: str) -> tuple[str, str]:
    """Returns "caught", "skipped" or "FAILED", and the evidence."""
    for settings in EMULATOR_SETTINGS if backend == "emulated" else [{}]:
        status, output = run_suite(programs / fault.clean_program, fault.suite, settings)
        if status != 0:
            return "FAILED", f"the tests fail without the patch\n{output}"
        if "[       OK ]" not in output:
            if "[  SKIPPED ]" not in output:
                return "FAILED", f"no test's suite is named {fault.suite}"
            return "skipped", "its tests cannot run here"
        status, output = run_suite(programs / fault.faulty_program, fault.suite, settings)
        if status == 0:
            continue
        symptom = re.search(fault.caught_by, output)
        if not symptom:
            return "FAILED", f"the failure does not match '{fault.caught_by}'\n{output}"
        failed = re.search(r"\[  FAILED  \] ([^\s,]+)", output)
        evidence = [failed[1] if failed else f"exit status {status}", symptom[0]]
        return "caught", ", ".join(filter(None, evidence))
    return "FAILED", "the tests pass with the bug put back"


def check(options: argparse.Namespace) -> int:
    programs: Path = options.scratch / "programs"
    manifest = programs / f"faults.{options.backend}.json"
    if options.only != "run":
        programs.mkdir(parents=True, exist_ok=True)
        manifest.write_text(json.dumps([asdict(fault) for fault in build_faults(options)]))
    if options.only == "build":
        return 0
    if not manifest.exists():
        sys.exit(f"{manifest} is missing; run with --only build first")
    faults = [Fault(**fields) for fields in json.loads(manifest.read_text())]
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(lambda fault: judge(fault, programs, options.backend), faults))
    for fault, (outcome, evidence) in zip(faults, results, strict=True):
        print(f"{outcome:<11} {fault.patch} ({options.backend}): {evidence}")
    outcomes = {outcome for outcome, _ in results}
    may_skip = options.backend != "emulated" or os.environ.get("CI") != "true"
    if "FAILED" in outcomes or ("skipped" in outcomes and not may_skip):
        return 1
    return 0 if "caught" in outcomes else 77


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="*", help="folders of regressions/ (default: all)")
    parser.add_argument("--backend", choices=BACKENDS, default="emulated")
    parser.add_argument("--scratch", type=Path, help="a folder to keep and reuse")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("-D", dest="define", action="append", default=[], help="passed to CMake")
    parser.add_argument(
        "--only",
        choices=("build", "run"),
        help="build SCRATCH/programs on one machine, and run them on another that has the GPU",
    )
    options = parser.parse_args()
    if options.only and not options.scratch:
        parser.error("--only needs --scratch")
    scratch = options.scratch
    if scratch and any(scratch.glob("*")) and not (scratch / "programs").is_dir():
        parser.error(f"{scratch} holds files that this script did not put there")
    with tempfile.TemporaryDirectory(prefix="regraft-faults-") as temporary:
        options.scratch = (options.scratch or Path(temporary)).resolve()
        return check(options)


if __name__ == "__main__":
    sys.exit(main())
