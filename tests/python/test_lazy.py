"""Jacobian and Hessian objects."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import suanzi as sz
from numpy.testing import assert_allclose, assert_array_equal


def field(x):
    return sz.sin(x @ x.T) * sz.sum(x**2)


KEYS = [..., 1, (..., -1), (0, 1, 1, 2), (slice(None, None, -1), ..., slice(1, 3)), (slice(0, 0),), (1, ..., 0, 2)]


@pytest.mark.parametrize(("lazy", "eager"), [(sz.Jacobian, sz.jacfwd), (sz.Hessian, sz.hessian)])
def test_every_index_gives_the_same_entries_in_any_order(lazy, eager, rng):
    x = rng.normal(size=(2, 3))
    want, shared = np.asarray(eager(field)(x)), lazy(field, x)
    assert (shared.shape, shared.dtype) == (want.shape, want.dtype)
    for key in reversed(KEYS):
        for derivative in (shared, lazy(field, x)):
            assert_allclose(derivative[key], want[key], rtol=1e-12, atol=1e-12, strict=True)


def test_a_row_or_a_column_costs_one_pass_once():
    calls, x = [], np.linspace(0, 1, 200_000)
    jacobian = sz.Jacobian(lambda v: calls.append(1) or sz.cumulative_sum(v * v), x)
    assert jacobian.passes == 0
    assert_array_equal(jacobian[3], 2 * x * (np.arange(x.size) <= 3))
    assert_array_equal(jacobian[:, -2][-3:], [0, 2 * x[-2], 2 * x[-2]])
    jacobian[3][:] = 9
    assert (jacobian[3, 2], jacobian[7, -2], jacobian.passes, calls) == (2 * x[2], 0, 2, [1])
    with pytest.raises(MemoryError):
        sz.Hessian(sz.sin, x)[...]


def test_the_point_and_the_captures_are_copied():
    x, weight = np.array([1.0, 2]), np.array([3.0, 4])
    hessian = sz.Hessian(lambda v: (sz.sum(weight * v**3), {"twice": 2 * v}), x, has_aux=True)
    x[:] = weight[:] = 0
    assert_array_equal(hessian, [[18, 0], [0, 48]])
    assert (hessian.value, hessian.aux["twice"].tolist()) == (35, [2, 4])


def test_complex_functions_must_be_called_holomorphic():
    z = np.array([1 + 2j, -1j])
    assert_allclose(sz.Jacobian(sz.exp, z, holomorphic=True)[1], [0, np.exp(-1j)])
    assert_allclose(sz.Hessian(lambda z: sz.sum(z**3), z, holomorphic=True)[...], np.diag(6 * z))
    for lazy in (sz.Jacobian, sz.Hessian):
        with pytest.raises(TypeError, match="holomorphic"):
            lazy(sz.exp, z)


def test_bad_indices():
    jacobian = sz.Jacobian(sz.sin, np.ones(3))
    for key in (3, (0, 0, 0), [0, 1], None, (..., ...)):
        with pytest.raises(IndexError, match=r"^Jacobian: "):
            jacobian[key]


def test_they_work_inside_other_transforms():
    def f(x):
        return sz.Hessian(lambda v: sz.sum(v**4), x)[0, 0]

    assert_array_equal(sz.jit(sz.vmap(sz.grad(f)))(np.array([[1.0, 2], [3, 4]])), [[24, 0], [72, 0]])


def test_threads_share_one(rng):
    x = rng.normal(size=40)
    hessian = sz.Hessian(lambda v: sz.sum(v**3) + sz.sum(v) ** 2, x)
    with ThreadPoolExecutor(8) as pool:
        rows = list(pool.map(lambda i: hessian[i % 40], range(120)))
    assert_allclose(rows, np.tile(np.diag(6 * x) + 2, (3, 1)))
    assert hessian.passes == 40
