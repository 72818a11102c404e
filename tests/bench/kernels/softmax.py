"""Checks our softmax against fp64 and PyTorch, then times it beside eager and torch.compile."""

import ctypes
import itertools
import math
import multiprocessing
import os
import statistics
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import torch
from bridge import DTYPE_NAMES, Library, current_stream, describe
from report import Report
from timing import Work, race

WIDTHS = (128, 587, 1024, 4096, 16384, 50257, 131072)
TIMED_CASES = tuple(itertools.product((torch.bfloat16, torch.float32, torch.float64), WIDTHS))
TIMED_BYTES = 512 << 20
CHECKED_DTYPES = (torch.float16, torch.bfloat16, torch.float32, torch.float64)
CHECKED_WIDTHS = (1, 7, *WIDTHS, 1_000_003)
CHECKED_ELEMENTS = 1 << 23


def ours(library: Library, logarithmic: bool, *tensors: torch.Tensor) -> Work:
    """A call on (input, output), or backward on (output, grad_output, grad_input)."""
    name = "bridge_softmax_forward" if len(tensors) == 2 else "bridge_softmax_backward"
    views = [ctypes.byref(describe(tensor)) for tensor in tensors]
    stream = current_stream()
    return lambda: library.call(name, logarithmic, *views, stream)


def eager(logarithmic: bool, *inputs: torch.Tensor) -> torch.Tensor:
    if len(inputs) == 1:
        return inputs[0].log_softmax(1) if logarithmic else inputs[0].softmax(1)
    backward = torch._log_softmax_backward_data if logarithmic else torch._softmax_backward_data
    return backward(inputs[1], inputs[0], 1, inputs[0].dtype)


def relative_error(result: torch.Tensor, exact: torch.Tensor) -> float:
    """In the Euclidean norm. Infinite if a result is NaN."""
    error = float((result.double() - exact).norm() / exact.norm().clamp_min(1e-300))
    return math.inf if math.isnan(error) else error


def error_ratio(library: Library, logarithmic: bool, *inputs: torch.Tensor) -> float:
    """Our error over PyTorch's. fp64 has no finer reference, so there it is over 4 epsilons."""
    result = torch.full_like(inputs[0], math.nan)
    ours(library, logarithmic, *inputs, result)()
    exact = eager(logarithmic, *(tensor.double() for tensor in inputs))
    error = relative_error(result, exact)
    if result.dtype == torch.float64:
        return error / (4 * math.ulp(1))
    return error / max(relative_error(eager(logarithmic, *inputs), exact), 1e-300)


def check(library: Library, report: Report) -> None:
    report.heading("Softmax: largest error, as a multiple of PyTorch's (fp64: of 4 epsilons)")
    rows = []
    for dtype, logarithmic in itertools.product(CHECKED_DTYPES, (False, True)):
        what = f"{DTYPE_NAMES[dtype]} {'log-softmax' if logarithmic else 'softmax'}"
        worst = {"forward": 0.0, "backward": 0.0}
        for columns in CHECKED_WIDTHS:
            x = 3 * torch.randn(CHECKED_ELEMENTS // columns, columns, dtype=dtype, device="cuda")
            cases = {"forward": (x,), "backward": (eager(logarithmic, x), torch.randn_like(x))}
            for direction, inputs in cases.items():
                ratio = error_ratio(library, logarithmic, *inputs)
                report.check(f"{what} {direction}, {columns} columns: {ratio:.2f}", ratio <= 2)
                worst[direction] = max(worst[direction], ratio)
        rows.append((what, *(f"{ratio:.2f}" for ratio in worst.values())))
    report.table(("Operation", "Forward", "Backward"), rows)


def timed_input(dtype: torch.dtype, columns: int) -> torch.Tensor:
    rows = TIMED_BYTES // (columns * dtype.itemsize)
    return torch.randn(rows, columns, dtype=dtype, device="cuda")


def compiled_softmax() -> Callable[[torch.Tensor], torch.Tensor]:
    torch.compiler.reset()
    # Tuning is not cached, so the timed process tunes for itself on a quiet card.
    options = {"autotune_local_cache": False}
    compiled: Callable[[torch.Tensor], torch.Tensor] = torch.compile(
        lambda x: x.softmax(1), dynamic=False, options=options
    )
    return compiled


def fill_compile_cache(case: int) -> None:
    compiled_softmax()(timed_input(*TIMED_CASES[case]))


def compile_in_parallel() -> None:
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    workers = min(os.cpu_count() or 1, 11)  # Two cases each.
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(fill_compile_cache, range(len(TIMED_CASES))))


def measure(library: Library, dtype: torch.dtype, columns: int) -> dict[str, float]:
    """GB/s of the bytes that must be read and written."""
    x = timed_input(dtype, columns)
    y, gradient, result = x.softmax(1), torch.randn_like(x), torch.empty_like(x)
    compiled = compiled_softmax()
    forward = {
        "copy": lambda: result.copy_(x),
        "ours": ours(library, False, x, result),
        "eager": lambda: eager(False, x),
        "compiled": lambda: compiled(x),
    }
    backward = {
        "ours backward": ours(library, False, y, gradient, result),
        "eager backward": lambda: eager(False, y, gradient),
    }
    return {
        name: tensors * x.nbytes / seconds / 1e9
        for tensors, rivals in ((2, forward), (3, backward))
        for name, seconds in race(rivals).items()
    }


def time_cases(library: Library, report: Report) -> None:
    report.heading("Softmax over 512 MiB, in GB/s")
    compile_in_parallel()
    speeds = {case: measure(library, *case) for case in TIMED_CASES}
    peer = {case: max(speed["eager"], speed["compiled"]) for case, speed in speeds.items()}
    of_peer = {case: speed["ours"] / peer[case] for case, speed in speeds.items()}
    of_copy = {case: speed["ours"] / speed["copy"] for case, speed in speeds.items()}
    of_eager = {case: s["ours backward"] / s["eager backward"] for case, s in speeds.items()}
    report.table(
        ("Type", "Columns", "Copy", "Ours", "Eager", "Compiled", "Of best peer", "Of copy")
        + ("Backward", "Eager backward", "Of eager"),
        [
            (
                DTYPE_NAMES[case[0]],
                case[1],
                *(round(speed[name]) for name in ("copy", "ours", "eager", "compiled")),
                f"{of_peer[case]:.2f}",
                f"{of_copy[case]:.2f}",
                *(round(speed[name]) for name in ("ours backward", "eager backward")),
                f"{of_eager[case]:.2f}",
            )
            for case, speed in speeds.items()
        ],
    )
    mean = statistics.geometric_mean
    report.at_least("Forward over the best peer, worst case", min(of_peer.values()), 0.97)
    report.at_least("Forward over the best peer, geometric mean", mean(of_peer.values()), 1.3)
    ceiling = mean(speed["copy"] / peer[case] for case, speed in speeds.items())
    print(f"- A plain copy over the best peer, geometric mean: {ceiling:.2f}")
    for dtype, target in ((torch.bfloat16, 0.9), (torch.float32, 0.9), (torch.float64, 0.75)):
        worst = min(of_copy[dtype, columns] for columns in WIDTHS)
        report.at_least(f"Forward over a copy, worst case in {DTYPE_NAMES[dtype]}", worst, target)
    report.at_least("Backward over eager, worst case", min(of_eager.values()), 1)


def run(library: Library, report: Report) -> None:
    check(library, report)
    time_cases(library, report)
