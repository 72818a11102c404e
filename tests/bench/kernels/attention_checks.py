"""Awkward problems on every tensor-core path, against fp64 and beside plain PyTorch's error."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch
from attention import RESULTS, Attention, Causal, Kernels, Problem, largest_error, offsets, plain
from bridge import DTYPE_NAMES, Library
from report import Report

PATHS = (Kernels.NATIVE, Kernels.SM_80, Kernels.SM_86)

# A name, a problem, and the same with non-finite values where they must make no difference.
Case = tuple[str, Problem, Problem]


class Maker:
    """Makes random problems of one type, head size and mask."""

    def __init__(self, dtype: torch.dtype, size: int, causal: Causal) -> None:
        self.dtype, self.size, self.causal = dtype, size, causal

    def __str__(self) -> str:
        return f"{DTYPE_NAMES[self.dtype]}, D {self.size}, causal {self.causal.name.lower()}"

    def rows(self, *shape: int) -> torch.Tensor:
        """Rows with NaN between them."""
        padded = torch.randn(*shape, self.size + 8, device="cuda", dtype=self.dtype)
        padded[..., self.size :] = math.nan
        return padded[..., : self.size]

    def dense(self, batch: int, heads: tuple[int, int], queries: int, keys: int) -> Problem:
        q, dout = (self.rows(batch, queries, heads[0]).transpose(1, 2) for _ in range(2))
        k, v = (self.rows(batch, heads[1], keys) for _ in range(2))
        return Problem(q, k, v, dout, self.causal)

    def packed(
        self, heads: tuple[int, int], queries: Sequence[int], keys: Sequence[int]
    ) -> Problem:
        q, dout = (self.rows(sum(queries), heads[0]) for _ in range(2))
        k, v = (self.rows(sum(keys), heads[1]) for _ in range(2))
        return Problem(q, k, v, dout, self.causal, queries, keys)


def spoiled(problem: Problem, names: Sequence[str], rows: slice) -> Problem:
    copy = replace(problem)
    for name in names:
        tensor = getattr(problem, name).clone()
        (tensor if problem.query_lengths else tensor.movedim(2, 0))[rows] = math.nan
        setattr(copy, name, tensor)
    return copy


def cases(make: Maker) -> Iterator[Case]:
    for shape in ((1, (1, 1), 1, 1), (2, (4, 2), 257, 257), (5, (12, 3), 1100, 1100)):
        problem = make.dense(*shape)
        yield f"dense {shape}", problem, problem

    wide, tall = make.dense(2, (3, 1), 77, 700), make.dense(2, (2, 2), 700, 131)
    unseen = slice(77, None) if make.causal == Causal.TOP_LEFT else slice(0)
    blind = slice(700 - 131) if make.causal == Causal.BOTTOM_RIGHT else slice(0)
    yield "more keys", wide, spoiled(wide, ("k", "v"), unseen)
    yield "more queries", tall, spoiled(tall, ("q", "dout"), blind)

    shared = make.dense(3, (2, 2), 130, 130)
    shared.k = shared.k[:1].expand_as(shared.k)
    yield "keys shared by the batch", shared, shared

    draw = random.Random(1)
    queries, keys = ([draw.choice((0, 1, 16, 65, 128, 200, 519)) for _ in range(37)] for _ in "qk")
    problem = make.packed((4, 2), queries, keys)
    yield "packed", problem, problem


class Checker:
    def __init__(self, library: Library, report: Report, paths: Sequence[Kernels] = PATHS) -> None:
        self.library, self.report, self.paths = library, report, paths
        self.count = 0

    def compare(self, name: str, problem: Problem, given: Problem, **parts: object) -> None:
        """`parts` names the results to look at, each with an index; by default, all in full."""
        exact, peer = plain(problem, torch.float64), plain(problem, problem.q.dtype)
        for kernels in self.paths:
            results = Attention(self.library, given, kernels).run()
            self.count += 1
            for result, index in (parts or dict.fromkeys((*RESULTS, "lse"), ...)).items():
                truth = exact[result][index]
                error = largest_error(results[result][index], truth)
                allowed = 2 * largest_error(peer[result][index], truth) + 1e-5
                if result == "lse":
                    allowed = 1e-4
                self.report.check(
                    f"{name}, {kernels.name}: {result} is off by {error:.3g}, over {allowed:.3g}",
                    error <= allowed < math.inf,
                )

    def check_neighbours(self, make: Maker) -> None:
        lengths = (70, 90, 200)
        problem = make.packed((2, 1), lengths, lengths)
        middle = slice(*offsets(lengths)[1:3])
        given = spoiled(problem, ("q", "k", "v", "dout"), middle)
        others = [row for row in range(sum(lengths)) if not middle.start <= row < middle.stop]
        self.compare(f"{make}, NaN next door", problem, given, **dict.fromkeys(RESULTS, others))

    def check_hidden_rows(self, make: Maker) -> None:
        """Queries before 150 do not see row 150 as a key, and as a query it sees no later key."""
        problem = make.dense(1, (2, 2), 300, 300)
        row = slice(150, 151)
        before, after = ((..., rows, slice(None)) for rows in (slice(150), slice(151, None)))
        for name in ("k", "v"):
            given = spoiled(problem, [name], row)
            self.compare(f"{make}, NaN in hidden {name}", problem, given, out=before, dq=before)
        for name in ("q", "dout"):
            given = spoiled(problem, [name], row)
            self.compare(f"{make}, NaN in earlier {name}", problem, given, dk=after, dv=after)

    def check_huge_scores(self, make: Maker) -> None:
        """Each query matches its own key by far, so it must return that key's value."""
        problem = make.dense(1, (2, 2), 200, 200)
        problem.q = problem.k = problem.k.sign()
        problem.scale = 1e9
        for kernels in self.paths:
            out = Attention(self.library, problem, kernels).run()["out"]
            self.count += 1
            same = torch.allclose(out, problem.v, rtol=2**-22, atol=0)  # fp32 loses its last bit.
            self.report.check(f"{make}, huge scores, {kernels.name}", same)

    def check_all(self, make: Maker) -> None:
        for name, problem, given in cases(make):
            self.compare(f"{make}, {name}", problem, given)
        self.check_neighbours(make)
        self.check_huge_scores(make)
        if make.causal != Causal.NONE:
            self.check_hidden_rows(make)


def run(library: Library, report: Report) -> None:
    report.heading("Attention: awkward problems")
    checker = Checker(library, report)
    half, brain = torch.float16, torch.bfloat16
    for dtype, size in (
        (brain, 64),
        (brain, 128),
        (half, 64),
        (half, 128),
        (half, 40),
        (brain, 200),
        (torch.float32, 72),
    ):
        for causal in Causal:
            checker.check_all(Maker(dtype, size, causal))
    wide = Checker(library, report, [Kernels.NATIVE])  # The others lack the shared memory.
    for causal in Causal:
        wide.check_all(Maker(torch.float32, 256, causal))
    many = Maker(half, 64, Causal.TOP_LEFT).dense(65536, (2, 1), 4, 4)
    checker.compare("a batch of 65,536", many, many)
    print(f"{checker.count + wide.count} forward and backward passes checked.")
