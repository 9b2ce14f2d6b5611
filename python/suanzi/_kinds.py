"""Sparse, quantised and string tensors, to and from SciPy and NumPy. The compiled module calls most of these."""

from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suanzi._core import Tensor, _from_strings, _known, _texts, coo, csr, string


def from_scipy(array: Any) -> Tensor:
    if array.format == "csr" and array.ndim == 2:
        count = array.indptr[-1]  # SciPy allows spare room after the last row.
        return csr(array.indptr, array.indices[:count], array.data[:count], array.shape)
    entries = array.tocoo()
    return coo(np.array(entries.coords), entries.data, entries.shape)


def to_scipy(self: Tensor) -> Any:
    """A copy of a sparse tensor, as SciPy's coo_array or csr_array. Half types become float32."""
    if not self.is_sparse:
        raise TypeError("to_scipy: the tensor is not sparse, but must be; suanzi.sparse.from_dense makes one that is")
    sparse = import_module("scipy.sparse")
    is_half = self.dtype.kind == "f" and self.dtype.itemsize == 2
    values, indices = np.array(self.values, np.float32 if is_half else None), np.array(self.indices)
    if self.format == "csr":
        return sparse.csr_array((values, indices, np.array(self.indptr)), self.shape)
    return sparse.coo_array((values, tuple(indices)), self.shape)


def from_texts(source: Any) -> Tensor | None:
    # NumPy's own text arrays would drop a trailing NUL, and turn numbers into text.
    items = np.array(source, dtype=object)
    texts = items.ravel().tolist()
    has_objects = getattr(source, "dtype", None) == np.dtype(object)
    are_texts = all(isinstance(text, str) for text in texts) and (texts or not has_objects)
    return _from_strings(texts, items.shape, None) if are_texts else None


def to_numpy(x: Tensor) -> NDArray[Any]:
    """A copy that is read-only, as writing to it would not change the tensor."""
    array = np.array(_texts(x), "T").reshape(x.shape) if x.dtype is string else _known(x).numpy()
    array.flags.writeable = False
    return array
