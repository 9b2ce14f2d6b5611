import numpy as np
import pytest
import suanzi as sz
from numpy.testing import assert_allclose, assert_array_equal
from support.products import FULL_PRECISION, digest_under, scattered, small_integers


def random_shapes(rng):
    m, n, k = rng.choice([0, 1, 1, 2, 3, 4, 7, 8, 16, 17, 33, 70], 3)
    batch = rng.choice([1, 2, 3, 19], rng.integers(3))

    def shape(rows, columns):
        if rng.random() < 0.15:
            return (k,)
        lead = np.where(rng.random(len(batch)) < 0.3, 1, batch)
        return (*lead[rng.integers(len(batch) + 1) :], rows, columns)

    return shape(m, k), shape(k, n)


@pytest.mark.parametrize("dtype", [*FULL_PRECISION, "float16", "int8", "uint16", "int32", "int64", "bool"])
def test_any_shapes_and_strides(dtype, device, rng):
    for _ in range(400 if dtype in FULL_PRECISION else 100):
        a, b = (small_integers(rng, shape, dtype) for shape in random_shapes(rng))
        want = np.asarray(a @ b)
        out = scattered(rng, np.ones_like(want), device) if rng.random() < 0.5 else None
        got = sz.matmul(scattered(rng, a, device), scattered(rng, b, device), out=out)
        assert_array_equal(np.asarray(got), want, strict=True, err_msg=f"{a.shape} @ {b.shape}")


@pytest.mark.parametrize("dtype", FULL_PRECISION)
@pytest.mark.parametrize("m, n, k", [(300, 290, 800), (2100, 70, 30), (3, 2500, 300), (5, 7, 40000), (900, 1, 900)])
def test_products_of_many_blocks(m, n, k, dtype, device, rng):
    a, b = small_integers(rng, (m, k), dtype), small_integers(rng, (k, n), dtype)
    assert_array_equal(np.asarray(scattered(rng, a, device) @ scattered(rng, b, device)), a @ b)


def test_a_long_sum_keeps_its_digits(device):
    tenths = sz.full((4_000_000,), 0.1, dtype=sz.float32, device=device)
    assert_allclose(np.asarray(tenths @ sz.ones_like(tenths)), 400_000, rtol=1e-5)


@pytest.mark.parametrize("dtype", [sz.float16, sz.bfloat16])
def test_half_types_accumulate_in_float32(dtype, device):
    ones = sz.ones((2, 8192), dtype=dtype, device=device)
    product = ones @ ones.mT
    assert product.dtype == dtype
    assert product.tolist() == [[8192, 8192], [8192, 8192]]


def test_int64_is_exact_past_53_bits(device):
    assert (
        sz.matmul(sz.asarray([2**60 + 1, 3], device=device), sz.asarray([3, 1], device=device)).item() == 3 * 2**60 + 6
    )


@pytest.mark.parametrize("n", [3, 16, 37])
def test_nan_and_infinity_reach_only_their_own_results(n, device):
    a, b = np.ones((n, n), np.float32), np.ones((n, n), np.float32)
    a[0, 0], b[-1, -1] = np.nan, np.inf
    want = np.full((n, n), n, np.float32)
    want[:, -1], want[0] = np.inf, np.nan
    assert_array_equal(np.asarray(sz.asarray(a, device=device) @ sz.asarray(b, device=device)), want)


def test_out_may_be_an_operand(device, rng):
    a = small_integers(rng, (90, 90), "float64")
    x = sz.asarray(a, device=device, copy=True)
    sz.matmul(x, x, out=x)
    assert_array_equal(np.asarray(x), a @ a)


@pytest.mark.parametrize("dtype", ["int32", "float32"])
def test_the_highest_rank(dtype, device, rng):
    a, b = small_integers(rng, (2, 1) * 7 + (2, 3), dtype), small_integers(rng, (1, 2) * 7 + (3, 2), dtype)
    assert_array_equal(np.asarray(sz.asarray(a, device=device) @ sz.asarray(b, device=device)), a @ b)


def test_thread_count_changes_no_bit():
    products = """
        sz.matmul(floats(301, 900), floats(900, 203)), sz.matmul(floats(1003, 777), floats(777)),
        sz.matmul(floats(3, 700), floats(700, 1501)), sz.matmul(floats(7, 50000), floats(6, 50000).T),
        sz.matmul(floats(300000), floats(300000)), sz.matmul(floats(5000, 3, 3), floats(5000, 3, 3)),
        sz.matmul(floats(3, 37, 2000), floats(3, 2000, 2)), sz.linalg.norm(floats(300000)),
        sz.einsum("bix,iox->box", floats(9, 40, 100) * 1j, floats(40, 9, 100))
    """
    assert len({digest_under(products, SUANZI_NUM_THREADS=count) for count in ["1", "2", "7"]}) == 1


@pytest.mark.parametrize(
    "a, b, cause",
    [
        ((3, 4), (5, 3), "4 columns must match b's 5 rows"),
        ((4,), (5,), "4 columns"),
        ((2, 3, 4), (5, 4, 3), "must broadcast"),
        ((), (3,), "at least one axis"),
    ],
)
def test_shapes_that_do_not_fit(a, b, cause):
    with pytest.raises(ValueError, match=f"matmul: a has shape .* and b has shape .*{cause}"):
        sz.matmul(np.ones(a), np.ones(b))


@pytest.mark.parametrize("dtype", ["float64", "complex128", "int64", "bool"])
@pytest.mark.parametrize("n", [0, 1, 2, 3, 6, 11])
def test_matrix_power(n, dtype, device, rng):
    x = small_integers(rng, (3, 4, 4), dtype)
    got = sz.linalg.matrix_power(scattered(rng, x, device), n)
    assert_array_equal(np.asarray(got), np.linalg.matrix_power(x, n), strict=True)


def test_the_largest_power_is_quick(device):
    shear = sz.asarray([[1, 1], [0, 1]], device=device)
    assert sz.linalg.matrix_power(shear, 2**63 - 1).tolist() == [[1, 2**63 - 1], [0, 1]]


@pytest.mark.parametrize(
    "shape, n, cause", [((2, 3), 2, "equal length"), ((3,), 2, "two axes"), ((2, 2), -1, "0 or more")]
)
def test_powers_that_are_refused(shape, n, cause):
    with pytest.raises(ValueError, match=f"matrix_power: .*{cause}"):
        sz.linalg.matrix_power(np.ones(shape), n)
