"""Holds the emulator's MFMA and WMMA layouts against AMD's matrix instruction calculator.

Usage: check_matrix_layouts.py INSPECT_BUILDS CALCULATOR_FOLDER

The folder is a checkout of ROCm/amd_matrix_instruction_calculator. It runs in this interpreter, and
needs the packages tabulate and typing_extensions.
"""

import subprocess
import sys
from pathlib import Path

INSTRUCTIONS = (  # Ours, the target, and AMD's name.
    ("mfma", "gfx90a", "v_mfma_f32_16x16x16f16"),
    ("mfma", "gfx90a", "v_mfma_f32_16x16x16bf16_1k"),
    ("mfma", "gfx942", "v_mfma_f32_16x16x16_f16"),
    ("mfma", "gfx942", "v_mfma_f32_16x16x16_bf16"),
    ("wmma", "gfx1100", "v_wmma_f32_16x16x16_f16"),
    ("wmma", "gfx1100", "v_wmma_f32_16x16x16_bf16"),
)


def lines_from(*command: str) -> list[str]:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(command)} exited with {done.returncode}")
    return done.stdout.splitlines()


def main() -> int:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    program, folder = sys.argv[1:]
    layouts = lines_from(program, "layouts")
    calculator = (sys.executable, str(Path(folder) / "matrix_calculator.py"), "--csv", "-M")
    failures = 0
    for step, target, instruction in INSTRUCTIONS:
        for matrix in "ABD":
            prefix = f"{step},{matrix},"
            ours = {line.removeprefix(prefix) for line in layouts if line.startswith(prefix)}
            table = lines_from(*calculator, "-a", target, "-i", instruction, f"-{matrix}")
            theirs = {line for line in table if line[:1].isdigit()}
            agree = bool(ours) and ours == theirs
            verdict = f"{len(ours)} lanes agree" if agree else "DIFFERENT"
            print(f"{target} {instruction} {matrix}: {verdict}")
            for line in sorted(theirs - ours)[:1]:
                print(f"  AMD has lane {line}")
            failures += not agree
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
