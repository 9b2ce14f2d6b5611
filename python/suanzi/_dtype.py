"""The type of `suanzi.float32` and its kin. The compiled module makes one object for each dtype."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

import suanzi

if TYPE_CHECKING:
    from suanzi._typing import ArrayLike


@dataclass(frozen=True, eq=False, repr=False)
class DType:
    """The type of a tensor's elements. It equals the matching NumPy dtype and its name, and NumPy accepts it."""

    __module__ = "suanzi"

    name: str
    kind: str
    """NumPy's letter: b, i, u, f, c, or T for strings."""
    itemsize: int

    @property
    def dtype(self) -> np.dtype[Any]:
        """NumPy's dtype. It has bfloat16 only once ml_dtypes is imported."""
        return np.dtype("T" if self.kind == "T" else self.name)

    @property
    def type(self) -> Any:
        """NumPy's scalar type, which SciPy asks of a result's dtype."""
        return self.dtype.type

    def __call__(self, value: ArrayLike) -> suanzi.Tensor:
        return suanzi.asarray(value, self)

    def __eq__(self, other: object) -> bool:
        try:
            return self is suanzi._core._as_dtype(other)
        except TypeError:
            return NotImplemented

    def __hash__(self) -> int:
        return hash(self.name if self.name == "bfloat16" else self.dtype)

    def __reduce__(self) -> str:
        return self.name

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"suanzi.{self.name}"
