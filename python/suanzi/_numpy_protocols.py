"""What NumPy's functions do with tensors."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from suanzi import _core
from suanzi._core import Tensor

# `ndarray * tensor` arrives as one of these ufuncs, and is our operator.
_OPERATORS: dict[np.ufunc, Callable[..., Any]] = {
    np.add: _core.add,
    np.subtract: _core.subtract,
    np.multiply: _core.multiply,
    np.true_divide: _core.divide,
    np.floor_divide: _core.floor_divide,
    np.remainder: _core.remainder,
    np.divmod: lambda a, b: (_core.floor_divide(a, b), _core.remainder(a, b)),
    np.power: _core.pow,
    np.matmul: _core.matmul,
    np.bitwise_and: _core.bitwise_and,
    np.bitwise_or: _core.bitwise_or,
    np.bitwise_xor: _core.bitwise_xor,
    np.left_shift: _core.bitwise_left_shift,
    np.right_shift: _core.bitwise_right_shift,
    np.equal: _core.equal,
    np.not_equal: _core.not_equal,
    np.less: _core.less,
    np.less_equal: _core.less_equal,
    np.greater: _core.greater,
    np.greater_equal: _core.greater_equal,
}


def _with_arrays(value: Any) -> Any:
    if isinstance(value, Tensor):
        return value.numpy()
    if isinstance(value, list):
        return [_with_arrays(item) for item in value]
    if isinstance(value, tuple):
        return tuple(_with_arrays(item) for item in value)
    return value


def _call_numpy(function: Callable[..., Any], args: Iterable[Any], kwargs: Mapping[str, Any]) -> Any:
    result = function(*map(_with_arrays, args), **{name: _with_arrays(value) for name, value in kwargs.items()})
    out = kwargs.get("out")
    if isinstance(out, tuple) and len(out) == 1:
        out = out[0]
    return out if isinstance(out, Tensor) else result


def array_ufunc(self: Tensor, ufunc: np.ufunc, method: str, /, *inputs: Any, **kwargs: Any) -> Any:
    """The ufuncs behind Python's operators are Suanzi's. NumPy runs the others, and any call with options."""
    if not kwargs and method == "__call__" and (operator := _OPERATORS.get(ufunc)):
        return operator(*inputs)
    return _call_numpy(getattr(ufunc, method), inputs, kwargs)


def array_function(
    self: Tensor, function: Callable[..., Any], types: object, args: Iterable[Any], kwargs: Mapping[str, Any], /
) -> Any:
    """NumPy runs its functions on views of the tensors, and returns its own arrays."""
    # Calling the function itself would come back here for a tensor in a container that is left as it is.
    return _call_numpy(getattr(function, "_implementation", function), args, kwargs)
