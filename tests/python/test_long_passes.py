"""The kernels' paths that only long rows, many rows or main memory bring out."""

import numpy as np
import pytest
import suanzi as sz
from numpy.testing import assert_array_equal
from support.dtypes import HALVES
from support.layouts import FENCED, place
from support.values import assert_same_bits

WIDTHS = ("uint8", "int16", "float32", "float64", "complex128")


def counting(shape, dtype):
    return (np.arange(np.prod(shape)) % 251).astype(dtype).reshape(shape)


@pytest.mark.parametrize("dtype", WIDTHS)
@pytest.mark.parametrize("layout", FENCED)
def test_stepped_reversed_and_short_rows_stay_within_their_arrays(dtype, layout):
    views = [np.s_[:, ::2], np.s_[:, ::-1], np.s_[::-1], np.s_[:, :-1], np.s_[::-2, 1:], np.s_[::2, ::2]]
    for columns in (2, 3, 4, 5, 7, 9, 16, 17, 33, 65, 131, 257, 1025):
        values = counting((23, columns), dtype)
        x = place(values, layout, "cpu").view
        for view in views:
            out = place(np.zeros_like(values[view]), layout, "cpu").view
            assert_array_equal(sz.copy(x[view], out=out), values[view])


@pytest.mark.parametrize("dtype", WIDTHS)
def test_a_row_is_added_to_many_tiles(dtype):
    for shape in ((5003, 3), (701, 20), (301, 2, 5)):
        x, row = counting(shape, dtype), counting(shape[1:], dtype)[::-1]
        assert_array_equal(sz.add(x, row), x + row)
        assert_array_equal(sz.jit(lambda x, row: (x - row) * row)(x, row), (x - row) * row)


def test_passes_over_main_memory_reach_every_element():
    x = counting((3001, 3671), "int32")
    assert_array_equal(sz.negative(x), -x)
    assert_array_equal(sz.add(x[1:, 1:], x[0, :-1]), x[1:, 1:] + x[0, :-1])
    assert_array_equal(sz.pad(x, ((1, 2), (3, 1)), "reflect"), np.pad(x, ((1, 2), (3, 1)), "reflect"))
    assert_array_equal(sz.roll(x, (5, 7), (0, 1)), np.roll(x, (5, 7), (0, 1)))
    # The rows of the result start at every offset in a cache line, and have gaps that must stay as they are.
    narrow, padded = x.view("uint8")[:, :-1], np.zeros((3001, 4 * 3671 + 3), "uint8")
    assert_array_equal(sz.bitwise_invert(narrow), ~narrow)
    sz.bitwise_invert(narrow, out=sz.asarray(padded[:, 2:-2]))
    assert_array_equal(padded, np.pad(~narrow, ((0, 0), (2, 2))))
    for axis in (None, 0, 1):
        assert_array_equal(sz.sum(x, axis, dtype=sz.int32), x.sum(axis))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_an_extreme_or_a_nan_is_found_anywhere(dtype, rng):
    for length in (61, 300, 16384 + 77):
        places = np.arange(length) if length < 1000 else rng.integers(length, size=200)
        for value in (np.nan, np.inf, 2):
            x = np.zeros((len(places), length), dtype)
            x[np.arange(len(places)), places] = value
            for axis, data in ((1, x), (0, x.T.copy())):
                assert_array_equal(sz.max(data, axis), np.full(len(places), value))
                assert_array_equal(sz.min(-data, axis), np.full(len(places), -value))


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_sums_keep_their_parts_apart(dtype):
    for shape in ((5, 3), (3, 67), (2, 4096 + 9), (1000, 3)):
        x = counting(shape, dtype) + 1j * (counting(shape, dtype).real % 7).astype(dtype)
        for axis in (None, 0, 1):
            assert_array_equal(sz.sum(x, axis), x.sum(axis))


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "uint16"])
def test_narrow_integers_shift_and_multiply(dtype, rng):
    x, y = rng.integers(0, 256, (2, 4096 * np.dtype(dtype).itemsize), np.uint8).view(dtype)
    counts = rng.integers(0, 8 * x.itemsize, x.size).astype(dtype)
    assert_array_equal(sz.bitwise_left_shift(x, counts), x << counts)
    assert_array_equal(sz.bitwise_right_shift(x, counts), x >> counts)
    assert_array_equal(sz.multiply(x, y), x * y)


@pytest.mark.parametrize("dtype", HALVES)
def test_one_step_on_halves_gives_the_bits_of_three(dtype, rng):
    x = sz.asarray(np.arange(2**16, dtype=np.uint16).view(dtype))
    x = x[~sz.isnan(x)]
    y, z = (sz.clip(x, -9, 9)[rng.permutation(len(x))] for _ in range(2))
    cases = [(f, ()) for f in (sz.floor, sz.ceil, sz.round, sz.relu)]
    cases += [(f, rest) for f in (sz.add, sz.subtract, sz.maximum, sz.minimum) for rest in ((y,), (0.1,))]
    cases += [(sz.multiply, (0.1,)), (sz.divide, (0.1,)), (sz.clip, (y, z)), (sz.clip, (0.1, 7)), (sz.scale, (0.1, 7))]
    for function, rest in cases:
        wide = [each.astype(sz.float32) if isinstance(each, sz.Tensor) else each for each in (x, *rest)]
        assert_same_bits(function(x, *rest), np.asarray(function(*wide).astype(dtype)))


@pytest.mark.parametrize("dtype", ["int8", "int64", "float32", "float64"])
def test_many_comparisons_choose_late(dtype):
    def chosen(xp, x):
        tests = [(x * k < x + 9) if k % 2 else (x * k <= x + 9) for k in range(2, 14)]
        for k, holds in enumerate(tests):
            x = xp.where(holds, x + k, x)
        return x

    x = counting((20_001,), dtype) % 9
    assert_array_equal(sz.jit(lambda x: chosen(sz, x))(x), chosen(np, x))


@pytest.mark.parametrize("dtype", ["bool", "int64", "float32", "complex64"])
def test_a_short_middle_axis_is_reduced(dtype):
    for shape in ((1001, 5, 6), (3, 2, 2), (40, 8, 7)):
        x = (counting(shape, "int64") % 3).astype(dtype)[::-1]
        for name in ("sum", "prod", "any", "all") + (() if dtype == "complex64" else ("max", "min")):
            assert_array_equal(getattr(sz, name)(x, 1), getattr(np, name)(x, 1))


def test_a_gather_of_short_rows_from_many_tables(rng):
    x, indices = counting((1001, 4, 5), "float32"), rng.integers(-4, 4, (2, 3))
    assert_array_equal(sz.take(x, indices, 1), np.take(x, indices, 1))
    assert_array_equal(sz.take(x, indices, 2), np.take(x, indices, 2))


@pytest.mark.parametrize("dtype", WIDTHS)
def test_a_large_transposed_operand_meets_others(dtype):
    count = 7_000_000 // np.dtype(dtype).itemsize
    for shape in ((count // 1031, 1031), (9, count // 9), (count // 129, 129), (2, count // 1400, 700)):
        x, y = counting(shape, dtype), counting(shape[::-1], dtype).T
        assert_array_equal(sz.subtract(x, y), x - y)
        assert_array_equal(sz.equal(x[..., 1:], y[..., :0:-1]), x[..., 1:] == y[..., :0:-1])
        stepped, column = np.repeat(x, 2, -1)[..., ::2], x[..., :1]
        mixture = sz.jit(lambda y, stepped, column, row: y * stepped + column - row)
        assert_array_equal(mixture(y, stepped, column, x[0]), y * stepped + column - x[0])
        want = x + y
        sz.add(x, y, out=sz.asarray(x))
        assert_array_equal(x, want)
