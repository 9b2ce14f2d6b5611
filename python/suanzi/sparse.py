"""Makes sparse tensors. Every operator takes them, and `asarray` takes SciPy's.

>>> import suanzi as sz
>>> a = sz.sparse.coo([[0, 1], [2, 0]], [3.0, 4.0], (2, 3))
>>> (a @ [1.0, 2.0, 3.0]).tolist()
[9.0, 4.0]
"""

from suanzi._core import coo, csr, from_dense

__all__ = ["coo", "csr", "from_dense"]
