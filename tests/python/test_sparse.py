"""Sparse tensors: their formats, what stays sparse, gradients, scale and refusals."""

import pickle

import numpy as np
import pytest
import scipy.sparse
import suanzi as sz
from numpy.testing import assert_allclose, assert_array_equal
from support.processes import run_script


def thin(rng, *shape, dtype="float64", density=0.3):
    values = rng.normal(size=shape) * 9 + (1j * rng.normal(size=shape) if "complex" in dtype else 0)
    return (values * (rng.random(shape) < density)).astype(dtype)


def sparse(values, device="cpu"):
    return sz.sparse.from_dense(sz.asarray(values, device=device))


@pytest.mark.parametrize("densities", [(0.5, 0.5), (0.9, 0.001), (0.3, 0), (1, 0.4)])
def test_a_sum_of_long_patterns(densities, rng):
    a, b = (thin(rng, 300, 500, density=density) for density in densities)
    a[100:200] = 0
    for total in (sparse(a) + sparse(b), sparse(b) + sparse(a)):
        assert_array_equal(total.to_dense(), a + b)


@pytest.mark.parametrize("shape", [(7,), (5, 300), (4, 3, 2, 5), (100_000, 100_000_000)])
@pytest.mark.parametrize("count", [0, 1, 50, 5000])
def test_entries_are_sorted_and_repeats_are_summed(shape, count, rng):
    indices, values = np.array([rng.integers(length, size=count) for length in shape]), rng.integers(1, 9, count)
    indices[:, count // 2 :: 5] = indices[:, :1]
    a = sz.sparse.coo(indices, values, shape)
    distinct, which = np.unique(indices, axis=1, return_inverse=True)
    assert (a.is_sparse, a.format, a.shape, a.dtype) == (True, "coo", shape, "int64")
    assert_array_equal(a.indices, distinct)
    assert_array_equal(a.values, np.bincount(which, values))


def test_csr_takes_its_rows_in_any_order_and_copies_them():
    columns, values = np.array([2, 0, 2, 1], np.uint8), np.array([1.0, 2, 3, 4])
    a = sz.sparse.csr([0, 3, 3, 4], columns, values, (3, 3))
    columns[:], values[:] = 0, 0
    assert (a.indptr.tolist(), a.indices.tolist(), a.values.tolist()) == ([0, 2, 2, 3], [0, 2, 1], [2, 4, 4])
    assert a.to_dense().tolist() == a.tolist() == [[2, 0, 4], [0, 0, 0], [0, 4, 0]]


@pytest.mark.parametrize("format", ["coo", "csr", "csc", "dia", "lil", "bsr"])
def test_exchange_with_scipy_and_pickle(format, rng):
    dense = thin(rng, 6, 8, dtype="complex64")
    for theirs in (scipy.sparse.coo_array(dense).asformat(format), scipy.sparse.coo_matrix(dense).asformat(format)):
        ours = pickle.loads(pickle.dumps(sz.asarray(theirs)))
        assert (ours.is_sparse, ours.dtype) == (True, "complex64")
        assert ours.to_scipy().format == ours.format == ("csr" if format == "csr" else "coo")
        assert_array_equal(ours.to_scipy().toarray(), dense)


STAY_SPARSE = {
    "add": lambda xp, a, b: a + b,
    "subtract": lambda xp, a, b: a - b[:1],
    "multiply": lambda xp, a, b: a * b,
    "times a dense row": lambda xp, a, b: a * np.arange(6.0),
    "scaling": lambda xp, a, b: -(2.5 * a) / 4,
    "zero to zero": lambda xp, a, b: xp.tanh(xp.expm1(abs(a) / 9)) ** 2,
    "comparison": lambda xp, a, b: a > 1,
    "cast": lambda xp, a, b: a.astype("int16"),
    "copy": lambda xp, a, b: xp.copy(a),
    "permute": lambda xp, a, b: xp.permute_dims(a, (2, 0, 1)),
    "transpose": lambda xp, a, b: a.mT,
    "reshape": lambda xp, a, b: a.reshape(6, -1),
    "slice": lambda xp, a, b: a[1:, ::-2, 3],
    "concat": lambda xp, a, b: xp.concat([a, b[:, :2]], axis=1),
    "stack": lambda xp, a, b: xp.stack([a, b], axis=2),
    "sum": lambda xp, a, b: a.sum((0, 2)),
    "mean": lambda xp, a, b: a.mean(1, keepdims=True),
    "matmul": lambda xp, a, b: a @ b.mT,
}


@pytest.mark.parametrize("name", STAY_SPARSE)
def test_what_stays_sparse(name, rng, device):
    a, b = thin(rng, 4, 5, 6), thin(rng, 4, 5, 6)
    if name == "times a dense row" and device != "cpu":
        got = sparse(a, device) * sz.arange(6.0, device=device)
    else:
        got = STAY_SPARSE[name](sz, sparse(a, device), sparse(b, device))
    assert got.is_sparse
    assert_allclose(got.to_dense(), STAY_SPARSE[name](np, a, b), atol=1e-12)


@pytest.mark.parametrize("name", sorted(STAY_SPARSE.keys() - {"cast", "comparison"}))
def test_gradients_reach_the_stored_values(name, rng):
    a, b = thin(rng, 4, 5, 6), thin(rng, 4, 5, 6)

    def loss(a, b):
        return sz.sum(sz.sin(STAY_SPARSE[name](sz, a, b)))

    def of_values(values):
        return loss(sparse(a).with_values(values), sparse(b))

    want = np.asarray(sz.grad(loss)(a, b))[a != 0]
    assert_allclose(sz.grad(of_values)(a[a != 0]), want, atol=1e-11)
    in_tensor = sz.jit(sz.grad(loss))(sparse(a), sparse(b))
    assert in_tensor.is_sparse
    assert_allclose(in_tensor.values, want, atol=1e-11)


@pytest.mark.parametrize("dtype", ["int32", "float16", "float32", "float64", "complex64", "complex128"])
@pytest.mark.parametrize("columns", [(), (1,), (3,), (16,), (77,)])
def test_products_with_dense_operands(dtype, columns, rng, device):
    a, b = thin(rng, 301, 45, dtype=dtype), thin(rng, 45, *columns, dtype=dtype, density=1)
    a[5:9], a[11] = 0, 1
    want = a.astype("complex128") @ b
    magnitude = np.abs(a.astype("complex128")) @ np.abs(b)
    tolerance = 2 * magnitude.max() * (0 if "int" in dtype else np.finfo(dtype).eps)
    left, right = sparse(a, device), sz.asarray(b, device=device)
    for got in (left @ right, (right.T @ left.T).T, left @ right.T.copy().T):
        assert (got.is_sparse, got.dtype) == (False, dtype)
        assert_allclose(got, want, 0, tolerance)


def test_products_under_the_transforms(rng):
    a, x = thin(rng, 7, 5, dtype="complex128"), rng.normal(size=(3, 5, 2))
    indices, values = np.nonzero(a), a[a != 0]

    def with_sparse(values, x):
        return sz.sum(abs(sz.sparse.coo(indices, values, a.shape) @ x) ** 2)

    def with_dense(values, x):
        return sz.sum(abs(sz.zeros_like(a).at[indices].set(values) @ x) ** 2)

    for transform in (
        lambda f: sz.jit(sz.grad(f, (0, 1)))(values, x),
        lambda f: sz.vmap(sz.grad(f, (0, 1)), (None, 0))(values, x),
        lambda f: sz.vmap(sz.grad(f, (0, 1)), (0, None))(np.stack([values, 2 * values]), x),
        lambda f: sz.jvp(sz.grad(f, (0, 1)), (values, x), (1j * values, x))[1],
    ):
        for got, want in zip(transform(with_sparse), transform(with_dense), strict=True):
            assert_allclose(got, want, atol=1e-9)


def test_a_compiled_function_tells_patterns_apart(rng):
    doubled = sz.jit(lambda a: (a + a.T) @ np.arange(4.0))
    for dense in (np.eye(4), np.eye(4)[::-1] * [1, 2, 3, 4], 3 * np.eye(4)):
        assert_allclose(doubled(sparse(dense)), (dense + dense.T) @ np.arange(4.0))


def test_a_million_rows_fit_in_a_gigabyte():
    printed = run_script("""
        import numpy as np, suanzi as sz
        rng, n = np.random.default_rng(0), 1_000_000
        indices, values = rng.integers(n, size=(2, 5 * n), dtype=np.int32), rng.random(5 * n)
        a, x = sz.sparse.coo(indices, values, (n, n)), rng.random(n)
        by_row, by_column = (np.bincount(each, values, n) for each in indices)
        product = np.bincount(indices[0], values * x[indices[1]], n)
        del indices, values
        np.testing.assert_allclose((2 * a + a.T).sum(1).to_dense(), 2 * by_row + by_column)
        np.testing.assert_allclose(a @ x, product)
        np.testing.assert_allclose((a * a).sum(), (a.values**2).sum())
        np.testing.assert_allclose((a @ a).sum(), by_row @ by_column)
        try:
            sz.cos(a)
        except MemoryError as error:
            print(error)
        print(*(line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line))
    """)
    message, kibibytes = printed.splitlines()
    assert message.startswith("cos: ")
    assert "made dense" in message
    assert "8000 GB" in message.replace(",", "") or "8 TB" in message
    assert int(kibibytes) * 1024 < 1e9


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: sz.sparse.coo([[0, 2]], [1, 2], (2,)), IndexError, "entry 1 has index 2"),
        (lambda: sz.sparse.coo([[-1]], [1], (2,)), IndexError, "index -1"),
        (lambda: sz.sparse.coo(np.array([[2**63]], np.uint64), [1], (2,)), IndexError, "index"),
        (lambda: sz.sparse.coo([[0.5]], [1], (2,)), TypeError, "indices"),
        (lambda: sz.sparse.coo([[0]], [1], (2, 2)), ValueError, "a row for each axis"),
        (lambda: sz.sparse.coo([[0]] * 2, [1], (2**40, 2**40)), ValueError, "shape"),
        (lambda: sz.sparse.csr([0, 1], [3], [1], (1, 3)), IndexError, "index 3"),
        (lambda: sz.sparse.csr([0, 2], [0], [1], (1, 3)), ValueError, "indptr runs"),
        (lambda: sz.sparse.csr([0, 2, 1], [0], [1], (2, 3)), ValueError, "indptr falls"),
        (lambda: sz.sparse.csr([0, 1], [0], [1], (2, 3)), ValueError, "indptr has shape"),
        (lambda: sparse(np.eye(2)).__setitem__(0, 1), ValueError, "sparse"),
        (lambda: sz.sin(np.eye(2), out=sparse(np.eye(2))), ValueError, "read-only"),
        (lambda: sparse(np.eye(2)).values.fill(1), ValueError, "read-only"),
    ],
)
def test_refusals(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_a_long_row_keeps_its_accuracy():
    n = 1_000_000
    row = sz.sparse.csr([0, n], np.arange(n), np.full(n, 0.1, np.float32), (1, n))
    for columns in ((), (2,), (40,)):
        assert_allclose(row @ np.ones((n, *columns), np.float32), n / 10, 2e-5)
    assert_allclose(sz.grad(lambda w: sz.sum(row.T @ w))(np.ones(1, np.float32)), n / 10, 2e-5)


@pytest.mark.parametrize("number", [0.0, np.inf, np.nan])
@pytest.mark.parametrize("operator", [sz.multiply, sz.divide])
def test_products_leave_unstored_elements_zero_with_or_without_jit(operator, number):
    for function in (operator, sz.jit(operator)):
        assert function(sparse(np.eye(2)), number).to_dense()[0, 1].item() == 0


@pytest.mark.parametrize("make", [sparse, lambda x: sz.quantize(x, "sym_int8"), lambda x: sz.asarray(x.astype(str))])
def test_a_mask_of_rank_zero(make):
    assert [make(np.eye(2))[mask].shape for mask in (False, True)] == [(0, 2, 2), (1, 2, 2)]
