"""The stored form of a tensor. Pickles name this module and `restore`, so neither may move."""

from collections.abc import Callable
from typing import Any

from suanzi._core import Tensor, _from_bytes, _from_strings, _texts, coo, csr, from_int_repr, string

# Version 1 is (dtype's name, shape, device's name, the elements as little-endian bytes in row-major order). For a
# tensor that is not dense, it is one of these names and then its function's arguments.
VERSION = 1
_MAKERS: dict[str, Callable[..., Tensor]] = {
    "coo": coo,
    "csr": csr,
    "quantized": from_int_repr,
    "string": _from_strings,
}


def _state_of(x: Tensor) -> tuple[Any, ...]:
    if x.is_sparse:
        return x.format, *([x.indptr] if x.format == "csr" else []), x.indices, x.values, x.shape
    if x.is_quantized:
        return "quantized", x.int_repr(), x.qtype, x.scale, x.zero_point, x.channel_axis
    if x.dtype is string:
        return "string", _texts(x), x.shape, x.device
    return x.dtype.name, x.shape, x.device, x.tobytes()


def reduce(self: Tensor) -> tuple[Callable[..., Tensor], tuple[Any, ...]]:
    return restore, (VERSION, *_state_of(self))


def restore(version: int, *state: Any) -> Tensor:
    if version != VERSION:
        raise ValueError(f"the tensor was stored in format {version}, but this Suanzi reads format {VERSION}")
    if state[0] in _MAKERS:
        return _MAKERS[state[0]](*state[1:])
    dtype, shape, device, data = state
    return _from_bytes(data, dtype, shape, device)
