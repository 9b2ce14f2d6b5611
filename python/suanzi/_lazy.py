"""Jacobians and Hessians whose entries are computed when they are asked for."""

from collections.abc import Callable
from typing import Any, ClassVar

from numpy.typing import NDArray

from suanzi import _core
from suanzi._core import Tensor
from suanzi._dtype import DType
from suanzi._flat import Flat, Function
from suanzi._structure import Tree
from suanzi._typing import ArrayLike, Key


class LazyDerivative:
    """Calls f once, when it is made, and copies x and whatever f captures. Many threads may index it at once."""

    _make: ClassVar[Callable[..., Any]]
    shape: tuple[int, ...]
    dtype: DType
    value: Tensor
    """f(x)."""
    aux: Tree
    """With `has_aux`, the second of the pair that f returned."""

    def __init__(self, f: Function, x: ArrayLike, has_aux: bool = False, holomorphic: bool = False) -> None:
        flat = Flat(type(self).__name__, f, (tuple, None, (...,)), has_aux)
        self._state, (self.shape, self.dtype, self.value), aux = type(self)._make(flat, x, holomorphic)
        self.aux = flat.aux(aux)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def passes(self) -> int:
        """The rows and columns that have been computed. None is computed twice."""
        return _core._passes(self._state)

    def __getitem__(self, key: Key, /) -> Tensor:
        """A new tensor with the entries that integers, slices and an ellipsis pick."""
        return _core._index(self._state, key)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return self[...].__array__(dtype, copy)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(shape={self.shape}, dtype={self.dtype})"


class Jacobian(LazyDerivative):
    """The derivatives of f at x, of shape y.shape + x.shape. A row costs a reverse pass, and a column a forward one."""

    _make = _core._Jacobian


class Hessian(LazyDerivative):
    """The second derivatives of f at x, of shape y.shape + x.shape + x.shape."""

    _make = _core._Hessian
