"""Makes a row's call through C, C++, aclnn or GE, on the arrays that Python's call has."""

import ctypes
import time
import weakref
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.workload import Native

MODULE = Path(__file__).parents[1] / "build/release/bench/libsuanzi_bench_calls.so"
INTERFACES = ("aclnn", "c", "cpp", "ge")


class Operand(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("dtype", ctypes.c_char_p),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("rank", ctypes.c_size_t),
    )


def operand_of(array: NDArray[Any]) -> Operand:
    dims = ctypes.c_int64 * array.ndim
    strides = (stride // array.itemsize for stride in array.strides)
    return Operand(array.ctypes.data, array.dtype.name.encode(), dims(*array.shape), dims(*strides), array.ndim)


@cache
def module() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(MODULE))
    loaded.prepare.restype = ctypes.c_void_p
    return loaded


class NativeTimer:
    """False if the interface does not offer the call. Its first result must be `expected`."""

    def __init__(self, native: Native, inputs: Sequence[NDArray[Any]], expected: NDArray[Any]) -> None:
        # aclnn writes to it, so it is laid out as the result that the peers choose.
        strides = np.empty_like(expected).strides if native.interface == "aclnn" else None
        result: NDArray[Any] = np.ndarray(
            expected.shape, expected.dtype, np.zeros(expected.nbytes, np.uint8), 0, strides
        )
        self.arrays = [*inputs, result]
        operands = (Operand * len(self.arrays))(*map(operand_of, self.arrays))
        numbers = (ctypes.c_double * len(native.numbers))(*native.numbers)
        names = native.interface.encode(), native.operator.encode()
        counts = ctypes.c_size_t(len(operands)), ctypes.c_size_t(len(numbers))
        self.call = ctypes.c_void_p(module().prepare(*names, operands, counts[0], numbers, counts[1]))
        weakref.finalize(self, module().release, self.call)
        if not self:
            return
        if not np.array_equal(
            *(each.view(f"u{each.itemsize}") if each.itemsize == 2 else each for each in (result, expected))
        ):
            own, wanted = (each.astype(np.complex128) for each in (result, expected))
            np.testing.assert_allclose(own, wanted, 1e-5, 1e-5, err_msg=f"{native} and Python disagree")
        if native.interface != "aclnn":
            self.arrays.pop()

    def __bool__(self) -> bool:
        return bool(self.call)

    def timeit(self, number: int) -> float:
        start = time.perf_counter()
        module().repeat(self.call, ctypes.c_size_t(number))
        return time.perf_counter() - start
