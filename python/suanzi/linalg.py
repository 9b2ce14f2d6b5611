"""Linear algebra over the last two axes; the others are a batch."""

from typing import NamedTuple

from suanzi import _core
from suanzi._core import Tensor, eigvals, inv, matmul, matrix_power, norm, solve
from suanzi._typing import ArrayLike

__all__ = ["eig", "eigvals", "inv", "matmul", "matrix_power", "norm", "solve"]


class EigResult(NamedTuple):
    eigenvalues: Tensor
    eigenvectors: Tensor


def eig(a: ArrayLike) -> EigResult:
    """The eigenvalues and right eigenvectors of square matrices, both complex.

    Values ascend by real part, then by imaginary part. Column j belongs to value j. It has norm 1, and its largest
    entry is real and positive. Derivatives hold where the values are distinct.
    """
    return EigResult(*_core.eig(a))
