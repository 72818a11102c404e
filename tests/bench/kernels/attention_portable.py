"""The portable and the fp32 kernels beside PyTorch's own attention: results, then speed."""

import itertools
import math
from collections.abc import Iterator

import torch
from attention import RESULTS, Attention, Causal, Kernels, Problem, largest_error, plain
from bridge import DTYPE_NAMES, Library
from report import Report
from timing import race
from torch.nn.functional import scaled_dot_product_attention

CHECKED = (
    *((dtype, Kernels.PORTABLE) for dtype in (torch.float16, torch.bfloat16, torch.float32)),
    (torch.float32, Kernels.NATIVE),
)


def random_problem(
    dtype: torch.dtype, heads: tuple[int, int], lengths: tuple[int, int], sizes: tuple[int, int]
) -> Problem:
    q, k, v, dout = (
        torch.randn(2, heads[side], lengths[side], sizes[size], device="cuda", dtype=dtype)
        for side, size in ((0, 0), (1, 0), (1, 1), (0, 1))
    )
    return Problem(q, k, v, dout)


def problems(dtype: torch.dtype) -> Iterator[tuple[str, Problem]]:
    for sizes, kind in itertools.product(
        ((5, 5), (64, 64), (192, 128), (256, 256)), ("no mask", "causal", "boolean", "additive")
    ):
        problem = random_problem(dtype, (6, 2), (300, 421), sizes)
        bias = torch.randn(2, 1, 300, 421, device="cuda", dtype=dtype)
        if kind == "causal":
            problem.causal = Causal.TOP_LEFT
        elif kind == "boolean":
            problem.mask = bias > 0
        elif kind == "additive":
            problem.mask = bias.masked_fill(bias < -1, -math.inf)
        yield f"{DTYPE_NAMES[dtype]}, head sizes {sizes}, {kind}", problem


def by_pytorch(problem: Problem) -> dict[str, torch.Tensor]:
    q, k, v = (t.detach().requires_grad_() for t in (problem.q, problem.k, problem.v))
    out = scaled_dot_product_attention(
        q, k, v, problem.mask, is_causal=problem.causal == Causal.TOP_LEFT, enable_gqa=True
    )
    gradients = torch.autograd.grad(out, (q, k, v), problem.dout)
    return dict(zip(RESULTS, (out.detach(), *gradients), strict=True))


def check_results(
    library: Library, report: Report, dtype: torch.dtype, kernels: Kernels
) -> list[str]:
    """Returns the largest errors against fp64, ours and PyTorch's, and the largest difference."""
    worst = [0.0, 0.0, 0.0]
    for name, problem in problems(dtype):
        exact, unfused = plain(problem, torch.float64), plain(problem, dtype)
        ours, theirs = Attention(library, problem, kernels).run(), by_pytorch(problem)
        for result in RESULTS:
            errors = (
                largest_error(ours[result], exact[result]),
                largest_error(theirs[result], exact[result]),
                largest_error(ours[result], theirs[result].double()),
            )
            worst = [max(pair) for pair in zip(worst, errors, strict=True)]
            allowed = 2 * max(errors[1], largest_error(unfused[result], exact[result])) + 1e-5
            report.check(
                f"{name}: {result} is off by {errors[0]:.3g}, over {allowed:.3g}",
                errors[0] <= allowed < math.inf,
            )
    return [kernels.name.lower(), DTYPE_NAMES[dtype], *(f"{error:.1e}" for error in worst)]


def measure_speed(library: Library, size: int) -> list[object]:
    heads, length = 1024 // size, 2048
    problem = random_problem(torch.float32, (heads, heads), (length, length), (size, size))
    ours, portable = (Attention(library, problem, k) for k in (Kernels.NATIVE, Kernels.PORTABLE))
    ours.run()
    portable.run()
    inputs = [t.detach().requires_grad_() for t in (problem.q, problem.k, problem.v)]
    out = scaled_dot_product_attention(*inputs)
    seconds = race(
        {
            "forward": ours.forward,
            "portable forward": portable.forward,
            "peer forward": lambda: scaled_dot_product_attention(*inputs),
            "backward": ours.backward,
            "portable backward": portable.backward,
            "peer backward": lambda: torch.autograd.grad(out, inputs, out, retain_graph=True),
        }
    )
    operations = 4 * 2 * heads * length**2 * size
    rates = (operations * (2.5 if "backward" in n else 1) / t / 1e12 for n, t in seconds.items())
    return [size, *(f"{rate:.1f}" for rate in rates)]


def run(library: Library, report: Report) -> None:
    report.heading("Portable and fp32 attention: largest errors")
    report.table(
        ("Kernels", "Type", "Ours against fp64", "PyTorch against fp64", "Ours against PyTorch"),
        [check_results(library, report, dtype, kernels) for dtype, kernels in CHECKED],
    )
    report.heading("Attention in fp32: TFLOP/s at 2 x 2,048 positions and width 1,024")
    report.table(
        ("Head size", "Forward", "Portable", "PyTorch", "Backward", "Portable", "PyTorch"),
        [measure_speed(library, size) for size in (64, 128, 256)],
    )
