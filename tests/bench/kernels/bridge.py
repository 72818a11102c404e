"""Builds and loads the kernels as a shared library, and passes PyTorch's tensors to it."""

import ctypes
import subprocess
from pathlib import Path

import torch

HERE = Path(__file__).resolve().parent

# In the order of regraft::kernels::DType.
DTYPES = (torch.float16, torch.bfloat16, torch.float32, torch.float64, torch.bool)
DTYPE_NAMES = dict(zip(DTYPES, ("fp16", "bf16", "fp32", "fp64", "bool"), strict=True))


class KernelError(RuntimeError):
    """A call returned a failed Status."""


class Tensor(ctypes.Structure):
    """The Tensor of bridge.hpp."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("dtype", ctypes.c_int32),
        ("rank", ctypes.c_int32),
        ("sizes", ctypes.c_int64 * 4),
        ("strides", ctypes.c_int64 * 4),
    )


def describe(tensor: torch.Tensor | None) -> Tensor:
    if tensor is None:
        return Tensor()
    return Tensor(
        tensor.data_ptr(),
        DTYPES.index(tensor.dtype),
        tensor.dim(),
        tuple(tensor.shape),
        tensor.stride(),
    )


def current_stream() -> ctypes.c_void_p:
    return ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)


def build(folder: Path) -> Path:
    """Builds the library for this machine's card, and returns its path."""
    major, minor = torch.cuda.get_device_capability()
    options = ["-DCMAKE_BUILD_TYPE=Release", f"-DREGRAFT_CUDA_ARCHS={major}{minor}"]
    subprocess.run(["cmake", "-S", HERE, "-B", folder, "-G", "Ninja", *options], check=True)
    subprocess.run(["cmake", "--build", folder], check=True)
    return folder / "libregraft_bridge.so"


class Library:
    def __init__(self, path: Path) -> None:
        self.handle = ctypes.CDLL(str(path.resolve()))

    def call(self, name: str, *arguments: object) -> None:
        """Calls a function that returns outcome(), and raises its failure."""
        function = getattr(self.handle, name)
        function.restype = ctypes.c_char_p
        message = function(*arguments)
        if message is not None:
            raise KernelError(message.decode())
