"""Dtypes by name, and the rules for them as the manual gives them."""

import ml_dtypes
import numpy as np

BOOL = ("bool",)
SIGNED = ("int8", "int16", "int32", "int64")
UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
INTEGERS = SIGNED + UNSIGNED
HALVES = ("float16", "bfloat16")
FLOATS = (*HALVES, "float32", "float64")
COMPLEX = ("complex64", "complex128")
INEXACT = FLOATS + COMPLEX
REAL_NUMBERS = INTEGERS + FLOATS
NUMBERS = INTEGERS + INEXACT
ORDERED = BOOL + REAL_NUMBERS
ALL = BOOL + NUMBERS


def kind(dtype):
    """0 to 3 for bool, integer, float and complex."""
    return next(i for i, group in enumerate([BOOL, INTEGERS, FLOATS, COMPLEX]) if dtype in group)


def float_info(dtype):
    return ml_dtypes.finfo(np.dtype(dtype))


def same(dtype):
    return dtype


def boolean(dtype):
    return "bool"


def inexact(dtype):
    return dtype if dtype in INEXACT else "float64"


def real_part(dtype):
    return {"complex64": "float32", "complex128": "float64"}.get(dtype, dtype)


def inexact_real_part(dtype):
    return real_part(inexact(dtype))


def complexified(dtype):
    return "complex128" if inexact_real_part(dtype) == "float64" else "complex64"


def summed(dtype):
    return dtype if dtype in INEXACT else "uint64" if dtype in UNSIGNED else "int64"


def promoted(a, b):
    low, high = sorted([a, b], key=ALL.index)
    if low == high or (kind(low) < 2 <= kind(high)) or low == "bool":
        return high
    if "bfloat16" in (low, high):
        return "float32" if high == "bfloat16" else high
    return np.promote_types(low, high).name
