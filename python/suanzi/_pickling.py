"""The stored form of a tensor. Pickles name this module and `restore`, so neither may move."""

from collections.abc import Callable
from typing import Any

from suanzi._core import Tensor, _from_bytes

# Version 1 is (dtype's name, shape, device's name, the elements as little-endian bytes in row-major order).
VERSION = 1


def reduce(self: Tensor) -> tuple[Callable[..., Tensor], tuple[Any, ...]]:
    return restore, (VERSION, self.dtype.name, self.shape, self.device, self.tobytes())


def restore(version: int, *state: Any) -> Tensor:
    if version != VERSION:
        raise ValueError(f"the tensor was stored in format {version}, but this Suanzi reads format {VERSION}")
    dtype, shape, device, data = state
    return _from_bytes(data, dtype, shape, device)
