"""The methods of Tensor that are written in Python."""

from dataclasses import dataclass
from typing import Any

from suanzi import _kinds, _numpy_protocols, _pickling, _printing
from suanzi._core import Tensor, _at_add, _at_set
from suanzi._typing import ArrayLike, Key


@dataclass(frozen=True, slots=True, eq=False)
class Selection:
    """`x.at[key]`, whose methods leave x as it is."""

    tensor: Tensor
    key: Key

    def set(self, value: ArrayLike) -> Tensor:
        """A copy with `value` at the selection. Of repeated indices, the last wins."""
        return _at_set(self.tensor, self.key, value)

    def add(self, value: ArrayLike) -> Tensor:
        """A copy with `value` added at the selection, once for each time that an index occurs."""
        return _at_add(self.tensor, self.key, value)


@dataclass(frozen=True, slots=True, eq=False)
class At:
    """Updates that give a new tensor: `x.at[key].set(value)` and `x.at[key].add(value)`."""

    tensor: Tensor

    def __getitem__(self, key: Key) -> Selection:
        return Selection(self.tensor, key)


def fill(self: Tensor, value: ArrayLike) -> None:
    """Sets every element to `value`."""
    self[...] = value


def contains(self: Tensor, value: Any, /) -> bool:
    matches = self == value
    return isinstance(matches, Tensor) and bool(matches.any())


def shallow_copy(self: Tensor) -> Tensor:
    return self.copy()


def deep_copy(self: Tensor, memo: object, /) -> Tensor:
    return self.copy()


def to_rounded(self: Tensor, digits: int | None = None, /) -> Any:
    # Reductions give tensors of rank 0 where NumPy gives scalars, which round() takes.
    return round(self.item(), digits)


METHODS = {
    "fill": fill,
    "to_scipy": _kinds.to_scipy,
    "__contains__": contains,
    "__copy__": shallow_copy,
    "__deepcopy__": deep_copy,
    "__round__": to_rounded,
    "__reduce__": _pickling.reduce,
    "__repr__": _printing.to_repr,
    "__str__": _printing.to_str,
    "__format__": _printing.to_format,
    "__array_ufunc__": _numpy_protocols.array_ufunc,
    "__array_function__": _numpy_protocols.array_function,
}


def install() -> None:
    for name, member in {**METHODS, "at": property(At, doc=At.__doc__)}.items():
        setattr(Tensor, name, member)
