"""What a benchmark row is made of."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

OURS = "suanzi"
SAME_BYTES = "same bytes"  # the limit of reading the inputs and writing the results
TIE = 1.15  # no more than this many times behind
# Past this many, an array's values repeat, which is quicker to make and costs the same to compute on.
MOST_DISTINCT = 4_000_037


def dtype_named(name: str) -> np.dtype[Any]:
    return np.dtype(ml_dtypes.bfloat16 if name == "bfloat16" else name)


@lru_cache(16)
def uniform_values(seed: int, low: float, high: float, count: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    values = np.random.default_rng(seed).uniform(low, high, count)
    return values > 0 if dtype.kind == "b" else values.astype(dtype)


@dataclass(frozen=True)
class Array:
    """Uniform random values. `view` is Python text, such as ".T", and `skew` moves the data off its cache line.

    Where `rows` is set, the first axis has length 1 and is broadcast to that many.
    """

    shape: tuple[int, ...]
    dtype: str = "float32"
    low: float = -4
    high: float = 4
    view: str = ""
    skew: int = 0
    rows: int = 0

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * dtype_named(self.dtype).itemsize

    @property
    def view_shape(self) -> tuple[int, ...]:
        return tuple(eval(f"x{self.view}.shape", {"x": np.broadcast_to(0, self.shape)}))

    def make(self, seed: int) -> NDArray[Any]:
        dtype = dtype_named(self.dtype)
        memory = np.empty(self.nbytes + 128, np.uint8)
        start = -memory.ctypes.data % 64 + self.skew
        array = memory[start : start + self.nbytes].view(dtype)
        parts = array.view(array.real.dtype) if dtype.kind == "c" else array
        values = uniform_values(seed, self.low, self.high, min(parts.size, MOST_DISTINCT), parts.dtype)
        for first in range(0, parts.size, max(values.size, 1)):
            part = parts[first : first + values.size]
            part[:] = values[: part.size]
        array = eval(f"x{self.view}", {"x": array.reshape(self.shape)})
        return np.broadcast_to(array, (self.rows, *array.shape[1:])) if self.rows else array


@dataclass(frozen=True)
class Target:
    """At least `speedup` times as fast as the fastest peer, and at most `of_limit` times the limit's time."""

    speedup: float = 0
    of_limit: float = math.inf

    def __str__(self) -> str:
        if self.of_limit < math.inf:
            return "tie limit" if self.of_limit == TIE else f"{self.of_limit:g}x limit"
        return {0: "", 1: "ahead", 1 / TIE: "tie"}.get(self.speedup, f"{self.speedup:g}x")


AHEAD = Target(speedup=1)
TIES_PEER = Target(speedup=1 / TIE)
TIES_LIMIT = Target(of_limit=TIE)


@dataclass(frozen=True)
class Native:
    """A call through a compiled interface, by the operator's name in Python and its arguments that are no arrays."""

    interface: str
    operator: str
    numbers: tuple[float, ...] = ()


@dataclass(frozen=True)
class Workload:
    """One row.

    `code` has a Python expression for each library that takes part. It sees the inputs by name, its library as `xp`,
    and the modules that libraries.py lists. An input named `out` holds the result. `setup` is Python text that each
    library runs first, to define helpers. For ONNX Runtime the code is ONNX text that defines `result`. Where `native`
    is set, it is timed in place of Suanzi's code, and the row is left out if that interface refuses it. `limit` is a
    request to suanzi_bench_limits, or `SAME_BYTES`.
    """

    name: str
    inputs: Mapping[str, Array]
    code: Mapping[str, str]
    target: Target = field(default_factory=Target)
    limit: str = ""
    native: Native | None = None
    setup: str = ""
    compares_values: bool = True
    # A peer is left out if it refuses the call, or gives another dtype.
    peers_may_lack_it: bool = False
    # How closely they agree, where the methods' errors exceed rounding.
    tolerance: float | None = None
    # Turns the results into what is compared, where libraries may choose their order or sign.
    comparable: Callable[..., list[NDArray[Any]]] | None = None


def everywhere(code: str, **others: str | None) -> dict[str, str]:
    """`code` for Suanzi, NumPy, PyTorch and JAX, but for `others`, where None leaves a library out.

    torch.compile gets PyTorch's code unless `compiled` is given.
    """
    chosen = dict.fromkeys((OURS, "numpy", "torch", "jax"), code) | others
    chosen.setdefault("compiled", chosen["torch"])
    return {library: text for library, text in chosen.items() if text is not None}


def eagerly(code: str, **others: str | None) -> dict[str, str]:
    """As `everywhere`, without the compilers."""
    return everywhere(code, **{"jax": None, "compiled": None, **others})


def copying(read: int, written: int) -> str:
    """The limit of a pass that reads and writes this many bytes."""
    return f"copy:{(read + written) // 2}" if written else f"read:{read}"


def multiplying(flops: int) -> str:
    """The limit of this many float32 operations, done as fused multiply-adds."""
    return f"flops:{flops}"
