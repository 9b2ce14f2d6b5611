"""Fast operators for scientific AI, on tensors that behave like NumPy arrays.

>>> import suanzi as sz
>>> sz.elu([-1.0, 0.0, 2.0])
Tensor([-0.63212056,  0.        ,  2.        ], dtype=float64)

Any argument may be a tensor, a NumPy array or another DLPack exporter (shared, not copied), a list or a number.
"""

from math import e, inf, nan, pi

from suanzi import _core, _methods, linalg, random
from suanzi._core import *  # noqa: F403
from suanzi._dtype import DType

__version__: str = _core.version()
newaxis = None

_methods.install()

__all__ = ["DType", "e", "inf", "linalg", "nan", "newaxis", "pi", "random"]
__all__ += _core.__all__
