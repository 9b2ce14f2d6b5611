import numpy as np
import pytest
import suanzi as sz
from numpy.testing import assert_allclose, assert_array_equal
from support.products import FULL_PRECISION, scattered

VECTOR_ORDERS = [None, 0, 1, 2, 3, 0.5, 2.5, -1, -2.5, np.inf, -np.inf]
MATRIX_ORDERS = [None, "fro", 1, -1, np.inf, -np.inf]


@pytest.mark.parametrize("dtype", [*FULL_PRECISION, "float16", "int16"])
@pytest.mark.parametrize("axis_count, orders", [(1, VECTOR_ORDERS), (2, MATRIX_ORDERS)])
def test_every_order_on_any_axes(axis_count, orders, dtype, device, rng):
    result_dtype = np.finfo("float64" if dtype == "int16" else dtype).dtype
    for order in orders * 3:
        shape = rng.integers(1, 12, axis_count + rng.integers(3))
        parts = rng.uniform(1, 9, (2, *shape)) * rng.choice([-1, 1], (2, *shape))
        x = (parts[0] + 1j * parts[1] if "complex" in dtype else parts[0]).astype(dtype)
        axes = (rng.permutation(x.ndim)[:axis_count] - x.ndim * rng.integers(2, size=axis_count)).tolist()
        axis = None if x.ndim == axis_count and rng.random() < 0.5 else tuple(axes)
        keepdims = bool(rng.integers(2))
        got = np.asarray(sz.linalg.norm(scattered(rng, x, device), order, axis, keepdims))
        want = np.linalg.norm(x.astype(np.clongdouble), order, axis, keepdims).astype(result_dtype)
        assert_allclose(got, want, rtol=8 * np.finfo(result_dtype).eps, strict=True, err_msg=f"{order} {axis}")


@pytest.mark.parametrize("dtype", [*FULL_PRECISION, "float16"])
@pytest.mark.parametrize("order", [2, 3, 40.5, -2])
@pytest.mark.parametrize("axis", [None, -1])
def test_no_early_overflow_or_underflow(dtype, order, axis, device):
    info = np.finfo(dtype)
    values = np.array([3, 4j if "complex" in dtype else -4, 12])
    exponents = [info.minexp, info.minexp // 2 - 4, info.minexp // 2, 0, info.maxexp // 2, info.maxexp - 5]
    rows = sz.asarray(np.outer(np.exp2(exponents), values).astype(dtype), device=device)
    got = np.asarray(sz.linalg.norm(rows, order, axis)) if axis else [sz.linalg.norm(row, order).item() for row in rows]
    assert_allclose(got, np.exp2(exponents) * np.linalg.norm(values, order), rtol=4 * info.eps)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_subnormal_elements(dtype, device):
    least = np.finfo(dtype).smallest_subnormal
    assert sz.linalg.norm(sz.asarray(np.array([3, 4], dtype) * least, device=device)).item() == 5 * least


@pytest.mark.parametrize("order", VECTOR_ORDERS)
def test_zeros_infinities_and_nan(order, device):
    x = np.array([[0, 0], [0, 2], [np.inf, 2], [-np.inf, np.inf], [np.nan, 2], [np.inf, np.nan]])
    with np.errstate(all="ignore"):
        want = np.linalg.norm(x, order, axis=1)
    rows = sz.asarray(x, device=device)
    assert_allclose(np.asarray(sz.linalg.norm(rows, order, axis=1)), want, rtol=1e-15)
    assert_allclose([sz.linalg.norm(row, order).item() for row in rows], want, rtol=1e-15)


@pytest.mark.parametrize("dtype", FULL_PRECISION)
def test_a_long_vector_keeps_its_digits(dtype, device):
    x = sz.full((2000, 2000), 0.1, dtype=getattr(sz, dtype), device=device)
    assert_allclose(sz.linalg.norm(x).item(), 200, rtol=16 * np.finfo(dtype).eps)


def test_without_an_order_any_axes_will_do(device):
    x = sz.ones((2, 3, 8, 1), device=device)
    assert sz.linalg.norm(x, axis=(0, 2, 3)).tolist() == [4, 4, 4]
    assert sz.linalg.norm(x[:, 0], keepdims=True).tolist() == [[[4]]]
    assert sz.linalg.norm(sz.asarray(-2.0, device=device)).item() == 2


def test_out_may_be_an_element_of_x(device):
    x = sz.asarray([3e200, 4e200], device=device)
    sz.linalg.norm(x, keepdims=True, out=x[:1])
    assert_allclose(np.asarray(x), [5e200, 4e200], rtol=1e-15)


@pytest.mark.parametrize("order", [None, 0, 1, 3, np.inf])
def test_an_empty_vector_has_norm_zero(order, device):
    assert_array_equal(
        np.asarray(sz.linalg.norm(sz.ones((2, 0), device=device), order, axis=1)), [0.0, 0.0], strict=True
    )


@pytest.mark.parametrize(
    "shape, order, axis, cause",
    [
        ((2, 2), 2, None, "singular values"),
        ((2, 2), -2, None, "singular values"),
        ((2, 2), 3, None, "a matrix takes 1, -1"),
        ((2, 2), "nuc", None, "nuc"),
        ((2, 2, 2), 1, None, "one axis or two"),
        ((2, 2), 1, (0, -2), "axis|axes"),
        ((2,), np.nan, None, "NaN"),
        ((0,), -np.inf, None, "empty"),
    ],
)
def test_norms_that_are_refused(shape, order, axis, cause):
    with pytest.raises(ValueError, match=f"norm: .*({cause})"):
        sz.linalg.norm(np.ones(shape), order, axis)
