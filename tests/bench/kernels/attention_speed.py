"""Attention beside PyTorch's flash and cuDNN backends, at a model width of 2,048."""

import itertools
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import geometric_mean

import torch
from attention import RESULTS, Attention, Causal, Kernels, Problem, largest_error, plain
from bridge import DTYPE_NAMES, Library
from report import Report
from timing import Work, race
from torch.nn.attention import SDPBackend, sdpa_kernel

WIDTH = 2048
TOKENS = 16384
PASSES = {"forward": 1.0, "backward": 2.5}  # With their operations, relative to forward's.
PEERS = {"flash": SDPBackend.FLASH_ATTENTION, "cuDNN": SDPBackend.CUDNN_ATTENTION}


@dataclass(frozen=True)
class Case:
    dtype: torch.dtype
    size: int
    causal: bool
    length: int

    def cells(self) -> list[object]:
        return [
            self.size,
            f"{TOKENS // self.length} x {self.length}",
            "yes" if self.causal else "no",
        ]

    def problem(self, group: int = 1) -> Problem:
        """Stored as [B, S, H, D], as a model's projections leave them."""

        def rows(heads: int) -> torch.Tensor:
            shape = (TOKENS // self.length, self.length, heads, self.size)
            return torch.randn(shape, device="cuda", dtype=self.dtype).transpose(1, 2)

        heads = WIDTH // self.size
        q, k, v, dout = (rows(count) for count in (heads, heads // group, heads // group, heads))
        return Problem(q, k, v, dout, Causal.TOP_LEFT if self.causal else Causal.NONE)

    def teraflops(self, direction: str, seconds: float) -> float:
        operations = 4 * TOKENS * self.length * WIDTH * PASSES[direction]
        return operations / (2 if self.causal else 1) / seconds / 1e12


CASE_COLUMNS = ["D", "Batch x sequence", "Causal"]


def twelve_cases(dtype: torch.dtype) -> list[Case]:
    choices = itertools.product((64, 128), (False, True), (1024, 4096, 16384))
    return [Case(dtype, *choice) for choice in choices]


class Peer:
    """One of PyTorch's fused backends on a dense problem."""

    def __init__(self, backend: SDPBackend, problem: Problem) -> None:
        self.backend, self.problem = backend, problem
        self.inputs = [t.detach().requires_grad_() for t in (problem.q, problem.k, problem.v)]
        self.out = self.forward()

    def forward(self) -> torch.Tensor:
        with sdpa_kernel(self.backend):
            return torch.nn.functional.scaled_dot_product_attention(
                *self.inputs,
                self.problem.mask,
                is_causal=self.problem.causal != Causal.NONE,
                enable_gqa=self.problem.q.shape[1] != self.problem.k.shape[1],
            )

    def backward(self) -> Sequence[torch.Tensor]:
        gradients: Sequence[torch.Tensor] = torch.autograd.grad(
            self.out, self.inputs, self.problem.dout, retain_graph=True
        )
        return gradients

    def run(self) -> dict[str, torch.Tensor]:
        return dict(zip(RESULTS, (self.out.detach(), *self.backward()), strict=True))


def error_ratio(problem: Problem, ours: Sequence[Attention], flash: Peer) -> float:
    """Our largest error over flash's, against fp64 on the last head of the last sequence."""
    head = (slice(-1, None), slice(-1, None))
    q, k, v, dout = (t[head] for t in (problem.q, problem.k, problem.v, problem.dout))
    exact = plain(Problem(q, k, v, dout, problem.causal), torch.float64)
    theirs = flash.run()
    return max(
        largest_error(results[name][head], exact[name])
        / largest_error(theirs[name][head], exact[name])
        for results in (attention.run() for attention in ours)
        for name in RESULTS
    )


def passes_of(rivals: dict[str, Attention | Peer], direction: str) -> dict[str, Work]:
    return {name: getattr(rival, direction) for name, rival in rivals.items()}


def measure_dense(library: Library, case: Case) -> tuple[dict[str, dict[str, float]], float]:
    """TFLOP/s by pass and rival, and our error relative to flash's."""
    problem = case.problem()
    ours = {
        "ours": Attention(library, problem),
        "sm_80": Attention(library, problem, Kernels.SM_80),
    }
    peers = {name: Peer(backend, problem) for name, backend in PEERS.items()}
    error = error_ratio(problem, list(ours.values()), peers["flash"])
    rates = {}
    for direction in PASSES:
        times = race(passes_of({**ours, **peers}, direction))
        rates[direction] = {name: case.teraflops(direction, t) for name, t in times.items()}
    return rates, error


def compare_with_peers(library: Library, report: Report, dtype: torch.dtype) -> None:
    cases = twelve_cases(dtype)
    measured = [measure_dense(library, case) for case in cases]
    quotients = (("ours", "flash"), ("ours", "cuDNN"), ("sm_80", "flash"))
    for direction in PASSES:
        report.heading(f"Attention {direction}, {DTYPE_NAMES[dtype]}, TFLOP/s")
        rates = [by_pass[direction] for by_pass, _ in measured]
        ratios = {f"{a} / {b}": [rate[a] / rate[b] for rate in rates] for a, b in quotients}
        rows = [
            [
                *case.cells(),
                *(f"{rate:.0f}" for rate in rates[i].values()),
                *(f"{r[i]:.2f}" for r in ratios.values()),
            ]
            for i, case in enumerate(cases)
        ]
        means = [f"{geometric_mean(column):.2f}" for column in ratios.values()]
        rows.append(["", "geometric mean", "", *("" for _ in rates[0]), *means])
        report.table([*CASE_COLUMNS, *rates[0], *ratios], rows)
        report.at_least("Lowest ratio to flash", min(ratios["ours / flash"]), 1)
        if direction == "forward" and torch.cuda.get_device_capability() == (9, 0):
            report.at_least("Mean ratio to cuDNN", geometric_mean(ratios["ours / cuDNN"]), 0.9)
    worst = max(error for _, error in measured)
    print(f"- Largest error of out, dq, dk or dv, over flash's: {worst:.2f}")
    report.check(f"the error is {worst:.2f} times flash's", worst <= 2)


def packed(problem: Problem, lengths: Sequence[int]) -> Problem:
    tensors = (problem.q, problem.k, problem.v, problem.dout)
    q, k, v, dout = (t.transpose(1, 2).flatten(0, 1) for t in tensors)
    return replace(problem, q=q, k=k, v=v, dout=dout, query_lengths=lengths, key_lengths=lengths)


def ragged_lengths(mean: int) -> list[int]:
    """TOKENS in all: pairs of sequences that lie up to half of `mean` either side of it."""
    draw = random.Random(mean)
    shifts = [draw.randrange(mean // 2) for _ in range(TOKENS // mean // 2)]
    return [mean + sign * shift for shift in shifts for sign in (1, -1)] or [TOKENS]


def measure_layouts(library: Library, case: Case) -> dict[str, float]:
    """Each layout's operations a second, relative to dense."""
    dense, ragged = case.problem(), ragged_lengths(case.length)
    problems = {
        "dense": dense,
        "packed": packed(dense, [case.length] * (TOKENS // case.length)),
        "grouped": case.problem(group=4),
        "ragged": packed(dense, ragged),
    }
    work = {"packed": 1.0, "grouped": 1.0}
    work["ragged"] = sum(length**2 for length in ragged) / (TOKENS * case.length)
    rivals: dict[str, Attention | Peer] = {n: Attention(library, p) for n, p in problems.items()}
    ratios: dict[str, float] = {}
    for direction in PASSES:
        times = race(passes_of(rivals, direction))
        ratios |= {f"{n} {direction}": w * times["dense"] / times[n] for n, w in work.items()}
    return ratios


def compare_layouts(library: Library, report: Report) -> None:
    report.heading("Attention: packed, grouped and ragged, as a share of dense speed (bf16)")
    cases = twelve_cases(torch.bfloat16)
    measured = [measure_layouts(library, case) for case in cases]
    report.table(
        [*CASE_COLUMNS, *measured[0]],
        (
            [*case.cells(), *(f"{ratio:.2f}" for ratio in ratios.values())]
            for case, ratios in zip(cases, measured, strict=True)
        ),
    )
    for column in measured[0]:
        report.at_least(f"Lowest, {column}", min(ratios[column] for ratios in measured), 0.9)


def time_checks(library: Library, report: Report) -> None:
    report.heading("Attention: microseconds from a call's start to its first launch")
    q, k, v, dout = torch.randn(4, 2, 4, 128, 64, device="cuda", dtype=torch.bfloat16)
    dense = Problem(q, k, v, dout, Causal.TOP_LEFT)
    for name, problem in (("Dense", dense), ("Packed", packed(dense, (100, 156)))):
        native, sm_80 = (Attention(library, problem, k) for k in (Kernels.NATIVE, Kernels.SM_80))
        # Hopper's forward pass also has the driver encode tensor maps, which is no check.
        report.at_most(f"{name} forward", sm_80.seconds_before_launch(backward=False) * 1e6, 2)
        with_maps = native.seconds_before_launch(backward=False) * 1e6
        print(f"- {name} forward, with any tensor maps: {with_maps:.2f}")
        report.at_most(f"{name} backward", native.seconds_before_launch(backward=True) * 1e6, 2)


def run(library: Library, report: Report) -> None:
    for dtype in (torch.bfloat16, torch.float16):
        compare_with_peers(library, report, dtype)
    compare_layouts(library, report)
    time_checks(library, report)
