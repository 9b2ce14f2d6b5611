"""Inputs for tests, and the comparison of a result with a more precise reference."""

import numpy as np

from support.dtypes import COMPLEX, INEXACT, INTEGERS, float_info


def draw(rng, shape, dtype, domain=None):
    """Random values within `domain`. Without one, floats are within 4 of zero and integers span their range."""
    if dtype == "bool":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype in INTEGERS:
        info = np.iinfo(dtype)
        low, high = (max(int(np.ceil(domain[0])), info.min), int(domain[1])) if domain else (info.min, info.max)
        values = rng.integers(low, max(low, min(high, info.max)), shape, dtype, endpoint=True)
        # Shifting makes small magnitudes as likely as large ones.
        return np.asarray(values if domain else values >> rng.integers(0, info.bits, shape, dtype))
    values = rng.uniform(*(domain or (-4, 4)), (2, *shape))
    return np.asarray(values[0] + 1j * values[1] if dtype in COMPLEX else values[0]).astype(dtype)


def special_values(dtype):
    """Where formulas change their branch, overflow or underflow."""
    if dtype == "bool":
        return np.array([False, True])
    if dtype in INTEGERS:
        info = np.iinfo(dtype)
        values = [0, 1, 2, 3, 7, info.bits - 1, info.bits, info.max - 1, info.max]
        return np.array(values + ([-1, -2, -3, info.min + 1, info.min] if info.min else []), dtype)
    info = float_info(dtype)
    limits = [float(limit) for limit in (info.smallest_subnormal, info.smallest_normal, info.eps, info.max)]
    usual = [0, 1e-8, 0.5, 1, 1.5, 2, 2.5, 3, 20, 88.5, 97.72, 200, 709.5, 745, 1e4, 1e10, 1e30, np.inf]
    with np.errstate(over="ignore"):
        magnitudes = np.unique(np.array(limits + usual).astype(dtype).astype(np.float64))
    return np.concatenate([magnitudes, -magnitudes, [np.nan]]).astype(dtype)


def widen(array):
    """The same values in long double, which has at least 11 bits more than any dtype under test."""
    array = np.asarray(array)
    if array.dtype.name == "bfloat16":
        array = array.astype(np.float32)
    return array.astype(np.clongdouble if array.dtype.kind == "c" else np.longdouble)


def error_in_ulps(got, want, magnitude=None):
    """Each element's error, in units of the last place of got's dtype at `magnitude`, which is |want| by default."""
    info = float_info(got.dtype.name)
    with np.errstate(all="ignore"):
        got, want = widen(got), widen(want)
        limit = np.ldexp(np.longdouble(1), info.maxexp)

        def part_error(got, want):
            # Infinity is the number after the largest, so that a result may round to it.
            error = np.abs(np.clip(got, -limit, limit) - np.clip(want, -limit, limit))
            error = np.where(np.isinf(want) & (got != want), np.inf, error)
            return np.where(np.isnan(got) | np.isnan(want), np.where(np.isnan(got) == np.isnan(want), 0, np.inf), error)

        error = np.hypot(part_error(got.real, want.real), part_error(got.imag, want.imag))
        size = np.nan_to_num(np.abs(want if magnitude is None else widen(magnitude)))
        exponent = np.frexp(np.clip(size, float(info.smallest_normal), float(info.max)))[1]
        return error / np.ldexp(np.longdouble(1), exponent - 1 - info.nmant)


def assert_within(got, want, ulps, magnitude=None, inputs=()):
    """Integers and bools must be equal. `inputs` broadcast to the result, and are shown for the worst element."""
    got, want = np.asarray(got), np.asarray(want)
    assert got.shape == want.shape
    error = error_in_ulps(got, want, magnitude) if got.dtype.name in INEXACT else np.where(got == want, 0, np.inf)
    if not (error <= ulps).all():
        at = np.unravel_index(np.argmax(error), got.shape)
        shown = [np.broadcast_to(x, got.shape)[at] for x in inputs]
        raise AssertionError(
            f"{np.sum(error > ulps)} of {got.size} {got.dtype} elements are beyond {ulps} ULP. At {tuple(map(int, at))}"
            f" {shown or ''} got {got[at]!r} for {want[at]!r}: {error[at]:.3g} ULP"
        )


def assert_same_bits(got, want):
    got, want = np.asarray(got), np.asarray(want)
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    if got.tobytes() != want.tobytes():
        raise AssertionError(f"the bits differ:\n{got!r}\n{want!r}")
