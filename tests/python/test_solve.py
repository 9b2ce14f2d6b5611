"""solve and inv, on either side of each change of method."""

import numpy as np
import pytest
import suanzi as sz
from numpy.testing import assert_allclose
from support.layouts import LAYOUTS, place
from support.values import draw

# The shapes of a and b.
SYSTEMS = [
    ((37, 3, 3), (37, 3, 1)),
    ((21, 7, 7), (21, 7, 17)),
    ((3, 3), (3, 1001)),
    ((19, 24, 24), (24, 2)),
    ((5, 1, 20, 20), (5, 70, 20, 3)),
    ((2, 49, 49), (3, 2, 49, 50)),
    ((160, 160), (160, 1)),
    ((161, 161), (161, 65)),
    ((2, 289, 289), (2, 289, 140)),
    ((530, 530), (530, 2)),
]


def backward_error(a, x, b):
    a, x, b = (np.asarray(each).astype(np.result_type(each.dtype.name, float)) for each in (a, x, b))
    return (np.abs(a @ x - b).max(-2) / (np.abs(a) @ np.abs(x)).max(-2)).max()


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_the_backward_error_is_a_few_roundings(dtype, rng, device):
    for turn, shapes in enumerate(SYSTEMS):
        a, b = (draw(rng, shape, dtype) for shape in shapes)
        layouts = [layout for layout in LAYOUTS if layout != "broadcast"]
        views = [place(x, layouts[(turn + i) % len(layouts)], device).view for i, x in enumerate((a, b))]
        assert backward_error(a, sz.linalg.solve(*views), b) < 16 * np.finfo(dtype).eps, shapes
        assert backward_error(a, sz.linalg.inv(views[0]), np.eye(a.shape[-1])) < 16 * np.finfo(dtype).eps, shapes


@pytest.mark.parametrize("n", [4, 60, 200])
@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_columns_of_any_scale(n, dtype, rng, device):
    a, x = draw(rng, (3, n, n), dtype), draw(rng, (3, n, 1), dtype)
    scales = 2.0 ** rng.integers(-900, 900, n)
    got = sz.linalg.solve(sz.asarray(a * scales, device=device), sz.asarray(a @ x, device=device))
    assert_allclose(np.asarray(got) * scales[:, None], x, atol=1e-9)


@pytest.mark.parametrize("n", [2, 9, 60, 200])
def test_a_singular_matrix_is_refused_by_its_place(n, rng):
    for column in (0, n // 2, n - 1):
        a = rng.normal(size=(11, n, n))
        a[6, :, column] = 0
        with pytest.raises(ValueError, match=r"inv: a\[6\] is singular"):
            sz.linalg.inv(a)
        with pytest.raises(ValueError, match="solve: a is singular"):
            sz.linalg.solve(a[6], a[0])


@pytest.mark.parametrize("a", [[[1, 2], [2, 4]], [[49, 7], [49, 7]], [[3, 3], [1, 1]], [[1 + 3j, 2], [1 + 3j, 2]]])
def test_rows_that_are_multiples_are_singular(a):
    with pytest.raises(ValueError, match="singular"):
        sz.linalg.inv(a)


@pytest.mark.parametrize("n", [3, 60])
def test_nan_in_b_stays_in_its_column(n, rng, device):
    b = rng.normal(size=(n, 5))
    b[1, 2] = np.nan
    x = sz.linalg.solve(sz.asarray(rng.normal(size=(n, n)), device=device), sz.asarray(b, device=device))
    assert np.isnan(x).any(0).tolist() == [False, False, True, False, False]


def test_the_jacobians_of_a_large_system(rng, device):
    a, b = rng.normal(size=(70, 70)) + 20 * np.eye(70), rng.normal(size=70)
    inverse = np.linalg.inv(a)
    for jacobian in (sz.jacfwd, sz.jacrev):
        of_a, of_b = jacobian(sz.linalg.solve, (0, 1))(sz.asarray(a, device=device), sz.asarray(b, device=device))
        assert_allclose(of_b, inverse, atol=1e-15)
        assert_allclose(of_a, -inverse[:, :, None] * (inverse @ b), atol=1e-15)
