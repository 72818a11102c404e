"""Our attention on PyTorch's tensors, and the plain formula to hold it against."""

import ctypes
import enum
import itertools
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from bridge import Library, Tensor, current_stream, describe

TENSORS = ("q", "k", "v", "out", "lse", "dout", "dq", "dk", "dv", "mask")
RESULTS = ("out", "dq", "dk", "dv")


class Causal(enum.IntEnum):
    NONE = 0
    TOP_LEFT = 1
    BOTTOM_RIGHT = 2


class Kernels(enum.Enum):
    """Whose kernels run: the compute capability and the KiB of shared memory to assume."""

    NATIVE = (0, 0)
    SM_80 = (80, 163)
    SM_86 = (86, 99)
    PORTABLE = (70, 96)


@dataclass
class Problem:
    """Tensors are [B, H, S, D], or with lengths [T, H, D]."""

    q: torch.Tensor
    k: torch.Tensor
    v: torch.Tensor
    dout: torch.Tensor
    causal: Causal = Causal.NONE
    query_lengths: Sequence[int] = ()
    key_lengths: Sequence[int] = ()
    scale: float | None = None
    mask: torch.Tensor | None = None
    deterministic: bool = False


class Call(ctypes.Structure):
    """The AttentionCall of attention_bridge.cpp."""

    _fields_ = (
        *((name, Tensor) for name in TENSORS),
        *((name, ctypes.c_void_p) for name in ("cu_seqlens_q", "cu_seqlens_k")),
        *((name, ctypes.c_int64) for name in ("count", "max_q", "max_k")),
        ("workspace", ctypes.c_void_p),
        ("workspace_bytes", ctypes.c_size_t),
        ("stream", ctypes.c_void_p),
        ("causal", ctypes.c_int32),
        ("has_scale", ctypes.c_int32),
        ("scale", ctypes.c_float),
        ("deterministic", ctypes.c_int32),
        ("compute_capability", ctypes.c_int32),
        ("shared_bytes", ctypes.c_int32),
    )


def offsets(lengths: Sequence[int]) -> list[int]:
    return [0, *itertools.accumulate(lengths)]


def poisoned_like(tensor: torch.Tensor) -> torch.Tensor:
    return torch.full_like(tensor, math.nan)


class Attention:
    """A problem with its results and workspace, all NaN at first, ready to run many times."""

    def __init__(self, library: Library, problem: Problem, kernels: Kernels = Kernels.NATIVE):
        self.library = library
        q = problem.q
        lse_shape = (q.shape[1], q.shape[0]) if problem.query_lengths else q.shape[:3]
        self.tensors = {name: getattr(problem, name, None) for name in TENSORS}
        self.results = {
            "out": poisoned_like(problem.dout),
            "lse": torch.full(lse_shape, math.nan, device=q.device),
            "dq": poisoned_like(q),
            "dk": poisoned_like(problem.k),
            "dv": poisoned_like(problem.v),
        }
        self.call = Call(
            **{name: describe(tensor) for name, tensor in (self.tensors | self.results).items()},
            stream=current_stream(),
            causal=problem.causal,
            has_scale=problem.scale is not None,
            scale=problem.scale or 0,
            deterministic=problem.deterministic,
            compute_capability=kernels.value[0],
            shared_bytes=kernels.value[1] * 1024,
        )
        if problem.query_lengths:
            self._pack(problem.query_lengths, problem.key_lengths)
        library.call("bridge_attention_size_workspace", ctypes.byref(self.call))
        self.workspace = q.new_full((self.call.workspace_bytes,), 255, dtype=torch.uint8)
        self.call.workspace = self.workspace.data_ptr()

    def _pack(self, queries: Sequence[int], keys: Sequence[int]) -> None:
        self.offsets = torch.tensor([offsets(queries), offsets(keys)], dtype=torch.int32).cuda()
        self.call.cu_seqlens_q, self.call.cu_seqlens_k = (row.data_ptr() for row in self.offsets)
        self.call.count, self.call.max_q, self.call.max_k = len(queries), max(queries), max(keys)

    def forward(self) -> None:
        self.library.call("bridge_attention_forward", ctypes.byref(self.call))

    def backward(self) -> None:
        self.library.call("bridge_attention_backward", ctypes.byref(self.call))

    def run(self) -> dict[str, torch.Tensor]:
        self.forward()
        self.backward()
        return self.results

    def seconds_before_launch(self, backward: bool, calls: int = 500) -> float:
        """The median host time from a call's start to its first launch."""
        seconds = (ctypes.c_double * calls)()
        call = ctypes.byref(self.call)
        self.library.call("bridge_attention_time_checks", call, backward, calls, seconds)
        return float(statistics.median(seconds))


def plain_dense(problem: Problem, dtype: torch.dtype) -> dict[str, torch.Tensor]:
    q, k, v = (t.detach().to(dtype).requires_grad_() for t in (problem.q, problem.k, problem.v))
    group = q.shape[1] // k.shape[1]
    scale = q.shape[3] ** -0.5 if problem.scale is None else problem.scale
    scores = q @ k.repeat_interleave(group, 1).mT * scale
    if problem.mask is not None and problem.mask.dtype == torch.bool:
        scores = scores.masked_fill(~problem.mask, -math.inf)
    elif problem.mask is not None:
        scores = scores + problem.mask.to(dtype)
    if problem.causal != Causal.NONE:
        diagonal = k.shape[2] - q.shape[2] if problem.causal == Causal.BOTTOM_RIGHT else 0
        seen = scores.new_ones(scores.shape[2:], dtype=torch.bool).tril(diagonal)
        scores = scores.masked_fill(~seen, -math.inf)
    blind = (scores == -math.inf).all(3, keepdim=True)
    weights = scores.masked_fill(blind, 0).softmax(3).masked_fill(blind, 0)
    out = weights @ v.repeat_interleave(group, 1)
    dq, dk, dv = torch.autograd.grad(out, (q, k, v), problem.dout.to(dtype))
    lse = scores.detach().logsumexp(3).masked_fill(blind[..., 0], math.inf)
    return {"out": out.detach(), "lse": lse, "dq": dq, "dk": dk, "dv": dv}


def plain(problem: Problem, dtype: torch.dtype) -> dict[str, torch.Tensor]:
    """The results by PyTorch's unfused operations, computed in `dtype`."""
    if not problem.query_lengths:
        return plain_dense(problem, dtype)
    queries, keys = list(problem.query_lengths), list(problem.key_lengths)
    pieces = []
    for rows in zip(
        problem.q.split(queries),
        problem.k.split(keys),
        problem.v.split(keys),
        problem.dout.split(queries),
        strict=True,
    ):
        q, k, v, dout = (tensor.transpose(0, 1)[None] for tensor in rows)
        pieces.append(
            plain_dense(Problem(q, k, v, dout, problem.causal, scale=problem.scale), dtype)
        )
    joined = {name: torch.cat([piece[name][0] for piece in pieces], 1) for name in pieces[0]}
    return {name: t if name == "lse" else t.transpose(0, 1) for name, t in joined.items()}


def largest_error(result: torch.Tensor, exact: torch.Tensor) -> float:
    """Infinite where a result is NaN, or infinite and should not be."""
    errors = torch.where(result == exact, 0, (result.to(exact.dtype) - exact).abs())
    return float(errors.nan_to_num(math.inf, math.inf).max()) if errors.numel() else 0.0
