"""What the arguments of operators may be."""

from collections.abc import Sequence
from types import EllipsisType
from typing import Any, Literal, Protocol, SupportsIndex

import numpy as np
import numpy.typing

from suanzi._dtype import DType


class SupportsDLPack(Protocol):
    def __dlpack__(self) -> Any: ...


type ScalarLike = complex | np.generic | SupportsDLPack
type ArrayLike = ScalarLike | Sequence[Any]
type DTypeLike = DType | numpy.typing.DTypeLike
type Integers = SupportsIndex | Sequence[SupportsIndex]
type Key = SupportsIndex | slice | EllipsisType | ArrayLike | None
type PadMode = Literal["constant", "reflect", "symmetric", "edge", "wrap"]
