"""Operators whose kernels change with the way that their input lies in memory."""

import itertools

import numpy as np
import pytest
import suanzi as sz
from numpy.testing import assert_allclose, assert_array_equal
from support.dtypes import ALL, HALVES, INTEGERS
from support.layouts import FENCED, place
from support.values import assert_same_bits


def arrangements(values):
    """The same values row-major, column-major, reversed in memory, and with gaps."""
    yield values
    yield np.asfortranarray(values)
    yield np.flip(np.flip(values).copy())
    yield np.repeat(values, 2, -1)[..., ::2]


def whole_numbers(rng, shape, dtype):
    values = rng.integers(0, 100, shape).astype(dtype)
    return values + 1j * np.flip(values) if values.dtype.kind == "c" else values


@pytest.mark.parametrize("dtype", ["uint8", "int16", "int32", "int64", "float32", "float64", "complex64", "complex128"])
def test_running_sums_between_any_two_layouts(dtype, rng):
    for shape in ((1100, 3), (3, 1100), (37, 35), (530, 5, 6), (2100,)):
        values = whole_numbers(rng, shape, dtype)
        for axis in range(len(shape)):
            for x, out in zip(arrangements(values), reversed(list(arrangements(np.zeros_like(values)))), strict=True):
                want = np.cumsum(values, axis, dtype)
                assert_array_equal(sz.cumulative_sum(x, axis=axis, dtype=dtype), want)
                assert_array_equal(sz.cumulative_sum(x, axis=axis, dtype=dtype, out=sz.asarray(out)), want)


@pytest.mark.parametrize("dtype", ["int8", "float16"])
def test_running_sums_in_a_wider_type_keep_the_order_of_the_axes(dtype, rng):
    x = whole_numbers(rng, (4, 5, 6), dtype).transpose(2, 0, 1)
    for axis in range(3):
        got = np.asarray(sz.cumulative_sum(x, axis=axis))
        assert got.transpose(1, 2, 0).flags.c_contiguous
        assert_array_equal(got, np.cumsum(x, axis))
        assert_array_equal(np.delete(sz.cumulative_sum(x, axis=axis, include_initial=True), 0, axis), got)


def test_a_running_sum_has_the_same_bits_in_every_layout(rng):
    values = rng.normal(size=(301, 7)) * 10.0 ** rng.integers(-9, 9, (301, 7))
    for axis in (0, 1):
        first, *others = (np.asarray(sz.cumulative_sum(x, axis=axis)) for x in arrangements(values))
        for other in others:
            assert_same_bits(other, first)


@pytest.mark.parametrize("dtype", ["uint8", "float32", "complex128"])
def test_a_roll_along_several_axes(dtype, rng, device):
    for shape in ((700, 5), (5, 700), (9, 4, 33), (2, 1, 2)):
        values = whole_numbers(rng, shape, dtype)
        for x in (*arrangements(values), np.broadcast_to(values[0], shape)):
            for shift, axis in (((3, -2), (0, -1)), (1, -1), (shape[0] - 1, 0), ((1, 2), (0, 0)), (7, None), (0, 1)):
                got = sz.roll(sz.asarray(x, device=device), shift, axis)
                assert_array_equal(np.asarray(got), np.roll(x, shift, axis))


def test_a_roll_that_moves_nothing_is_still_a_copy():
    x = np.ones((3, 4))
    assert not np.shares_memory(np.asarray(sz.roll(x, (3, 4), (0, 1))), x)


def test_padding_keeps_the_order_of_the_axes(rng):
    x = rng.normal(size=(2, 9, 8, 3)).transpose(0, 3, 1, 2)
    got = np.asarray(sz.reflection_pad2d(x, (1, 2, 3, 0)))
    assert got.transpose(0, 2, 3, 1).flags.c_contiguous
    assert_array_equal(got, np.pad(x, ((0, 0), (0, 0), (3, 0), (1, 2)), "reflect"))


def test_repeated_rows_are_padded():
    x = np.broadcast_to(np.arange(5, dtype="uint8"), (1001, 5))
    for mode in ("constant", "reflect", "wrap"):
        assert_array_equal(sz.pad(x, ((2, 1), (1, 3)), mode), np.pad(x, ((2, 1), (1, 3)), mode))


@pytest.mark.parametrize("name", ["sum", "prod", "max", "min", "any", "all", "mean", "var"])
def test_a_broadcast_tensor_is_reduced(name, rng, device):
    for stored in ((1, 1, 1), (1, 4, 5), (30, 1, 5), (30, 4, 1)):
        values = rng.integers(0, 3, stored).astype("float64")
        x = sz.broadcast_to(sz.asarray(values, device=device), (30, 4, 5))
        for axis in (None, 0, 1, 2, (0, 2)):
            want = getattr(np, name)(np.broadcast_to(values, x.shape), axis)
            assert_allclose(np.asarray(getattr(sz, name)(x, axis)), want, 1e-14, 1e-15)


@pytest.mark.parametrize("dtype", ["bool", "int16", "float32"])
def test_one_term_anywhere_settles_any_and_all(dtype):
    for shape in ((20_001,), (201, 103), (7001, 3)):
        for position in (None, 0, 2, 1023, 1024, -1):
            values = np.zeros(shape, dtype)
            if position is not None:
                values.flat[position] = 1
            for x, inverse in zip(arrangements(values), arrangements((values == 0).astype(dtype)), strict=True):
                assert sz.any(x).item() is (position is not None)
                assert sz.all(inverse).item() is (position is None)


@pytest.mark.parametrize("layout", FENCED)
def test_rows_of_each_short_length_are_gathered_and_assigned(layout, rng):
    indices = rng.integers(-9, 9, 40)
    for length in (*range(1, 20), 31, 32, 33, 63, 64, 65, 127, 128, 129):
        values, rows = (whole_numbers(rng, (count, length), "uint8") for count in (9, 40))
        x = sz.asarray(place(values, layout, "cpu").view)
        assert_array_equal(x[sz.asarray(indices)], values[indices])
        x[indices] = rows
        values[indices] = rows
        assert_array_equal(x, values)


@pytest.mark.parametrize("dtype", ALL)
def test_logical_operators_see_every_bit_of_a_number(dtype, rng):
    size = np.dtype(dtype).itemsize
    patterns = np.packbits(np.eye(8 * size + 8, 8 * size, dtype="uint8"), 1).view(dtype).ravel()
    x, y = rng.choice(patterns, (2, 3001))
    truth = [each.view("uint8") != 0 if dtype == "bool" else each.astype("complex128") != 0 for each in (x, y)]
    for name in ("logical_and", "logical_or", "logical_xor"):
        assert_array_equal(getattr(sz, name)(x, y), getattr(np, name)(*truth))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integer_products_wrap(dtype, rng, device):
    def draw(*shape):
        return rng.integers(0, 256, (*shape, np.dtype(dtype).itemsize), np.uint8).view(dtype)[..., 0]

    for left, right in (
        ((37, 45), (45, 35)),
        ((5, 700), (700, 2)),
        ((41, 3, 3), (41, 3, 3)),
        ((9, 1, 4, 5), (2, 5, 6)),
    ):
        a, b = draw(*left), draw(*right)
        for x, y in zip(arrangements(a), reversed(list(arrangements(b))), strict=True):
            assert_array_equal(np.asarray(sz.asarray(x, device=device) @ sz.asarray(y, device=device)), a @ b)


def test_a_count_of_true_products_does_not_wrap():
    for length in (256, 65536):
        assert sz.matmul(np.ones(length, bool), np.ones(length, bool)).item() is True


def test_a_tall_product_is_exact_on_whole_numbers(rng):
    a, b = whole_numbers(rng, (607, 200), "float32"), whole_numbers(rng, (200, 131), "float32")
    assert_array_equal(sz.matmul(a, b), a @ b)


@pytest.mark.parametrize("dtype", HALVES)
def test_extremes_and_thresholds_of_all_halves(dtype, rng):
    x = np.arange(2**16, dtype=np.uint16).view(dtype)
    with np.errstate(invalid="ignore"):
        wide = x.astype("float32")
    for order in (rng.permutation(2**16), np.arange(2**16) ^ 0x8000):
        assert_array_equal(sz.maximum(x, x[order]).astype("float32"), np.maximum(wide, wide[order]))
        assert_array_equal(sz.minimum(x, x[order]).astype("float32"), np.minimum(wide, wide[order]))
    assert_array_equal(sz.relu(x).astype("float32"), np.maximum(wide, 0))
    assert_array_equal(sz.threshold(x, 1.5, -7).astype("float32"), np.where(wide <= 1.5, -7, wide))


def test_the_norm_of_bfloat16_covers_its_range():
    for size in (2.0**-120, 1.0, 2.0**120):
        assert sz.linalg.norm(np.full(16, size, "bfloat16")).item() == 4 * size


@pytest.mark.parametrize("dtype", ["int8", "uint64", "float16", "float32", "float64", "complex64"])
def test_many_repeats_are_summed_and_multiplied(dtype, device):
    row = np.array([1, 3, 0, -1] if dtype != "complex64" else [1j, 3 - 1j, 0, -1]).astype(dtype)
    for count in (64, 77, 200):
        values = np.broadcast_to(row, (count, 4))
        x = sz.broadcast_to(sz.asarray(row, device=device), values.shape)
        for axis in (0, None):
            assert_array_equal(np.asarray(sz.sum(x, axis, dtype=dtype)), values.sum(axis, dtype))
        units = np.s_[:] if "int" in dtype else np.s_[:, [0, 2, 3]]
        want = values[units].prod(0, dtype)
        assert_array_equal(np.asarray(sz.prod(x, 0, dtype=dtype))[None][units].ravel(), want)


def test_repeats_keep_special_values_and_accuracy():
    x = np.broadcast_to(np.array([complex(np.inf, 1), complex(-0.0, np.nan)]), (100, 2))
    assert_same_bits(np.asarray(sz.sum(x, 0)), np.array([complex(np.inf, 100), complex(-0.0, np.nan)]))
    factor = np.float32(1.00001)
    assert_allclose(sz.prod(np.broadcast_to(factor, 1_000_003)).item(), float(factor) ** 1_000_003, 1e-7)
    rows = np.broadcast_to(np.array([1.0, 2.0, 6.0]), (100, 3))
    assert_allclose(sz.var(rows, correction=1).item(), rows.var(ddof=1), 1e-14)


def test_each_repeat_has_its_own_derivative():
    x = sz.broadcast_to(sz.asarray([1.0, 2.0]), (100, 2))
    for gradient in (sz.grad(sz.sum), sz.jit(sz.grad(sz.sum))):
        assert_array_equal(gradient(x), np.ones((100, 2)))
    total = sz.jit(sz.sum)
    assert (total(x).item(), total(sz.arange(200.0).reshape(100, 2)).item()) == (300, 19900)


@pytest.mark.parametrize("dtype", HALVES)
@pytest.mark.parametrize("layout", FENCED)
def test_halves_are_summed_where_they_lie(dtype, layout, rng):
    for shape in ((1, 1), (3, 7), (700, 3), (45, 9), (9, 45), (19, 131), (70, 2100), (2, 8192), (3, 17001)):
        values = rng.integers(-3, 4, shape).astype(dtype)
        x = place(values, layout, "cpu").view
        for view in (np.s_[:], np.s_[:, 1:], np.s_[::-1]):
            for axis in (None, 0, 1):
                assert_array_equal(
                    sz.sum(x[view], axis).astype("float64"),
                    values[view].astype("float64").sum(axis).astype(dtype).astype("float64"),
                )
        assert np.signbit(sz.sum(np.full(shape, -0.0, dtype)).item())


@pytest.mark.parametrize("dtype", HALVES)
def test_the_angle_of_all_halves(dtype):
    x = np.arange(2**16, dtype=np.uint16).view(dtype)
    with np.errstate(invalid="ignore"):
        want = np.angle(x.astype("float32")).astype(dtype).astype("float32")
    assert_array_equal(sz.angle(x).astype("float32"), want)


def test_take_keeps_the_order_of_the_axes(rng, device):
    stored = whole_numbers(rng, (4, 5, 9001), "int16")
    for order in itertools.permutations(range(3)):
        values, x = stored.transpose(order), sz.permute_dims(sz.asarray(stored, device=device), order)
        for axis, shape in itertools.product(range(3), ((), (3,), (2, 3))):
            indices = rng.integers(-4, 4, shape)
            got = sz.take(x, sz.asarray(indices, device=device), axis)
            assert_array_equal(np.asarray(got), np.take(values, indices, axis))
            if len(shape) == 1:
                assert_array_equal(np.argsort(got.strides), np.argsort(values.strides))
                assert_array_equal(np.asarray(x[(slice(None),) * axis + (indices,)]), np.asarray(got))


@pytest.mark.parametrize("dtype", ["bool", "int8", "float32"])
def test_einsum_of_transposed_and_broadcast_operands(dtype, rng, device):
    def views(shape):
        stored = rng.integers(0, 2, shape).astype(dtype)
        yield np.asfortranarray(stored), sz.asarray(stored.T.copy(), device=device).T
        for part in (stored[:1], stored[..., :1]):
            yield np.broadcast_to(part, shape), sz.broadcast_to(sz.asarray(part.copy(), device=device), shape)

    for equation, *shapes in (
        ("bixy,ioxy->boxy", (7, 3, 4, 5), (3, 6, 4, 5)),
        ("ij,jk->ik", (9, 8), (8, 3)),
        ("ij,jk,kl->li", (3, 4), (4, 9), (9, 2)),
        ("iji,j->ij", (4, 5, 4), (5,)),
        ("ij,ij->", (4, 5), (4, 5)),
        ("ijk->ki", (4, 5, 6)),
    ):
        for operands in itertools.product(*map(views, shapes)):
            values, tensors = zip(*operands, strict=True)
            assert_array_equal(np.asarray(sz.einsum(equation, *tensors)), np.einsum(equation, *values))


def test_einsum_follows_its_largest_operand():
    x, y = np.ones((9, 8)), np.ones((8, 3))
    assert np.asarray(sz.einsum("ij,jk->ik", np.asfortranarray(x), y)).flags.f_contiguous
    assert np.asarray(sz.einsum("ij,jk->ki", x, np.asfortranarray(y))).flags.c_contiguous


def test_a_function_of_a_broadcast_tensor(rng, device):
    for stored in ((1, 1, 1), (1, 40, 33), (30, 1, 33), (30, 40, 1)):
        values = np.broadcast_to(rng.normal(size=stored), (30, 40, 33))
        x = sz.broadcast_to(sz.asarray(values[tuple(map(slice, stored))].copy(), device=device), values.shape)
        assert_array_equal(np.asarray(x > 0), values > 0)
        assert_array_equal(np.asarray(sz.jit(lambda x: abs(x) * x)(x)), abs(values) * values)
        out = sz.zeros((33, 40, 30), sz.float64, device=device).T
        assert_array_equal(np.asarray(sz.square(x, out=out)), values * values)
    rows = rng.normal(size=(300, 200))
    want = np.broadcast_to(-rows[7], rows.shape)
    sz.negative(np.broadcast_to(rows[7], rows.shape), out=sz.asarray(rows))
    assert_array_equal(rows, want)


def test_einsum_refuses_a_number_that_does_not_fit():
    with pytest.raises(ValueError, match="300 does not fit int8"):
        sz.einsum("i,->i", np.ones(2, "int8"), 300)
