"""Fast operators for scientific AI, on tensors that behave like NumPy arrays.

>>> import suanzi as sz
>>> sz.elu([-1.0, 0.0, 2.0])
Tensor([-0.63212056,  0.        ,  2.        ], dtype=float64)

Any argument may be a tensor, a NumPy array or another DLPack exporter (shared, not copied), a list or a number.
"""

from math import e, inf, nan, pi

from suanzi import _core, _methods, fft, fractional, integrate, linalg, optim, random, sparse, tree
from suanzi._core import *  # noqa: F403
from suanzi._derivatives import grad, hessian, jacfwd, jacrev, jvp, laplacian, value_and_grad, value_grad_laplacian, vjp
from suanzi._dtype import DType
from suanzi._jit import jit
from suanzi._lazy import Hessian, Jacobian
from suanzi._vmap import vmap

__version__: str = _core.version()
newaxis = None

_methods.install()

__all__ = ["DType", "e", "fft", "inf", "linalg", "nan", "newaxis", "pi", "random", "sparse"]
__all__ += ["Hessian", "Jacobian", "grad", "hessian", "jacfwd", "jacrev", "jit", "jvp", "laplacian", "optim", "tree"]
__all__ += ["value_and_grad", "value_grad_laplacian", "vjp", "vmap"]
__all__ += ["fractional", "integrate"]
__all__ += _core.__all__
