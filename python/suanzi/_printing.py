"""Tensors as text, following NumPy's print options."""

import numpy as np

from suanzi._core import Tensor, bfloat16, concat, float32, stop_gradient


def _is_summarised(x: Tensor) -> bool:
    return bool(x.size > np.get_printoptions()["threshold"])


def _elements(x: Tensor, separator: str, prefix: str = "") -> str:
    threshold = None
    if _is_summarised(x):
        # Only the edges are fetched and widened. One more element keeps each cut axis long enough for its "...".
        threshold = 0
        edge = np.get_printoptions()["edgeitems"]
        long_axes = [axis for axis, length in enumerate(x.shape) if length > 2 * edge + 1]
        for axis in sorted(long_axes, key=lambda axis: -x.shape[axis]):
            leading = (slice(None),) * axis
            x = concat([x[*leading, : edge + 1], x[*leading, x.shape[axis] - edge :]], axis)
    shown = (x.astype(float32) if x.dtype is bfloat16 else x).numpy()
    return np.array2string(shown, separator=separator, prefix=prefix, threshold=threshold)


def _traced(x: Tensor) -> str:
    try:
        value = np.array2string(stop_gradient(x).numpy(), separator=", ", prefix="Traced(") + ", "
    except (TypeError, ValueError):  # It has no value inside jit or vmap, or after its transform has returned.
        value = ""
    return f"Traced({value}shape={x.shape}, dtype={x.dtype})"


def to_repr(self: Tensor) -> str:
    if self.is_traced:
        return _traced(self)
    parts = [_elements(self, ", ", prefix="Tensor(")]
    if _is_summarised(self) or (self.size == 0 and self.ndim > 1):
        parts.append(f"shape={self.shape}")
    parts.append(f"dtype={self.dtype}")
    if self.is_sparse:
        parts.append(f"format={self.format!r}, stored={self.values.size}")
    if self.is_quantized:
        parts.append(f"qtype={self.qtype!r}")
    if self.device != "cpu":
        parts.append(f"device={self.device!r}")
    return f"Tensor({', '.join(parts)})"


def to_str(self: Tensor) -> str:
    if self.is_traced:
        return _traced(self)
    if self.ndim > 0:
        return _elements(self, " ")
    return str(self.numpy()[()])


def to_format(self: Tensor, specification: str, /) -> str:
    if not specification:
        return str(self)
    if self.size != 1:
        raise TypeError(f"format: {specification!r} needs a tensor of one element, but the shape is {self.shape}")
    return format(self.item(), specification)
