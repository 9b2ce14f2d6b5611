"""Linear algebra over the last two axes; the others are a batch."""

from suanzi._core import matmul, matrix_power, norm

__all__ = ["matmul", "matrix_power", "norm"]
