import itertools

import numpy as np
import pytest
import suanzi as sz
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from support.processes import run_script
from support.products import digest_under

FLOATS = [sz.float16, sz.bfloat16, sz.float32, sz.float64]
# The seeds are fixed, so a test of a distribution gives the same p-value on every run.
UNLIKELY = 1e-3


def philox(counter, key):
    """Philox4x32-10, from the paper by Salmon, Moraes, Dror and Shaw."""
    (a, b, c, d), (k0, k1) = counter, key
    for _ in range(10):
        (high0, low0), (high1, low1) = divmod(0xD2511F53 * a, 2**32), divmod(0xCD9E8D57 * c, 2**32)
        a, b, c, d = high1 ^ b ^ k0, low1, high0 ^ d ^ k1, low0
        k0, k1 = (k0 + 0x9E3779B9) % 2**32, (k1 + 0xBB67AE85) % 2**32
    return a, b, c, d


def words(count, key, stream=0):
    blocks = (philox((i, 0, stream, 0), (key % 2**32, key >> 32)) for i in range(count))
    return [block[0] | block[1] << 32 for block in blocks]


def wide(tensor):
    return np.asarray(tensor.astype(sz.float64))


def test_the_oracle_gives_the_published_answer():
    assert philox((0, 0, 0, 0), (0, 0)) == (0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8)


@pytest.mark.parametrize("seed", [0, 12345, 2**64 - 1])
@pytest.mark.parametrize("dtype, digits", [(sz.float32, 24), (sz.float64, 53)])
def test_uniform_is_the_top_of_each_philox_word(seed, dtype, digits, device):
    generator = sz.random.Generator(seed)
    for stream, source in [(0, seed), (0, generator), (1, generator)]:
        got = sz.random.uniform((7, 11), dtype=dtype, seed=source, device=device)
        assert wide(got).ravel().tolist() == [(word >> 64 - digits) / 2**digits for word in words(77, seed, stream)]


def test_normal_is_box_and_mullers_transform(device):
    first, second = np.array(words(200, 5), np.uint64).reshape(100, 2).T
    want = np.sqrt(-2 * np.log(first / 2**64)) * np.cos(2 * np.pi * (second / 2**64))
    assert_allclose(np.asarray(sz.random.normal((100,), 1, 3, seed=5, device=device)), 1 + 3 * want, atol=1e-13)


@pytest.mark.parametrize("dtype", FLOATS)
def test_distributions(dtype, device):
    uniform = wide(sz.random.uniform((20000,), -3, 5, dtype=dtype, seed=1, device=device))
    normal = wide(sz.random.normal((20000,), 2, 3, dtype=dtype, seed=2, device=device))
    assert stats.kstest(uniform, stats.uniform(-3, 8).cdf).pvalue > UNLIKELY
    assert stats.kstest(normal, stats.norm(2, 3).cdf).pvalue > UNLIKELY
    assert stats.pearsonr(normal[1:], normal[:-1]).pvalue > UNLIKELY


def test_the_tails_of_normal(device):
    x = np.asarray(sz.random.normal((4_000_000,), dtype=sz.float32, seed=3, device=device))
    assert stats.binomtest(np.count_nonzero(abs(x) > 4), x.size, 2 * stats.norm.sf(4)).pvalue > UNLIKELY


@pytest.mark.parametrize("dtype", [sz.complex64, sz.complex128])
def test_complex_parts_are_independent(dtype, device):
    uniform = np.asarray(sz.random.uniform((20000,), 1 - 4j, 2 + 4j, dtype=dtype, seed=4, device=device))
    normal = np.asarray(sz.random.normal((20000,), 1 - 2j, 2, dtype=dtype, seed=5, device=device))
    for z, real, imag in [
        (uniform, stats.uniform(1, 1), stats.uniform(-4, 8)),
        (normal, stats.norm(1, 2**0.5), stats.norm(-2, 2**0.5)),
    ]:
        assert stats.kstest(z.real, real.cdf).pvalue > UNLIKELY
        assert stats.kstest(z.imag, imag.cdf).pvalue > UNLIKELY
        assert stats.pearsonr(z.real, z.imag).pvalue > UNLIKELY


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_uniform_reaches_the_float_before_high_and_never_high(dtype, device):
    info = np.finfo(dtype)
    least, normal = info.smallest_subnormal, info.smallest_normal
    for high in np.array(
        [1, -1, 2 - info.eps, 0.1, 0, least, normal, 2 * normal, 3 * normal, info.max, -info.max / 2], dtype
    ):
        before = np.nextafter(high, -info.max)
        low = np.nextafter(before, -info.max)
        x = sz.random.uniform((200,), float(low), float(high), dtype=getattr(sz, dtype), seed=6, device=device)
        assert set(x.tolist()) == {float(low), float(before)}


def test_bfloat16_stays_below_one(device):
    assert wide(sz.random.uniform((20000,), dtype=sz.bfloat16, seed=7, device=device)).max() == 1 - 2**-8


@pytest.mark.parametrize("dtype, most", [(sz.float16, 65504), (sz.float32, 3.4e38), (sz.float64, 1.79e308)])
def test_bounds_whose_difference_overflows(dtype, most, device):
    x = wide(sz.random.uniform((5000,), -most, most, dtype=dtype, seed=8, device=device))
    assert stats.kstest(x / most, stats.uniform(-1, 2).cdf).pvalue > UNLIKELY


def test_nothing_to_choose_from(device):
    assert sz.random.uniform((2,), 3, 3, device=device).tolist() == [3, 3]
    assert sz.random.normal((), 3, 0, device=device).item() == 3
    assert sz.random.uniform((0, 2), device=device).shape == (0, 2)
    assert sz.random.permutation(0, device=device).shape == (0,)
    assert sz.random.sobol(0, 2, device=device).shape == (0, 2)


@pytest.mark.parametrize("dtype", [sz.float16, sz.float32, sz.float64, sz.complex64])
@pytest.mark.parametrize("draw", [sz.random.uniform, sz.random.normal])
def test_an_element_depends_on_its_position_alone(draw, dtype, device):
    longer = np.asarray(draw((100_000,), dtype=dtype, seed=9))
    assert_array_equal(np.asarray(draw((3, 11, 1009), dtype=dtype, seed=9, device=device)).ravel(), longer[: 33 * 1009])


def test_threads_and_instruction_sets_change_no_bit():
    draws = """
        *(draw((100003,), 0.1, 3, dtype=dtype, seed=1)
          for draw in [sz.random.uniform, sz.random.normal] for dtype in [sz.float32, sz.float64]),
        sz.random.permutation(5000, seed=2), sz.random.sobol(5001, 7, seed=3)
    """
    settings = [
        {"SUANZI_NUM_THREADS": "1"},
        {"SUANZI_NUM_THREADS": "5", "SUANZI_SIMD": "AVX2"},
        {"SUANZI_SIMD": "SSE2"},
    ]
    assert len({digest_under(draws, **setting) for setting in settings}) == 1


def test_unseeded_draws_differ_between_calls_and_after_a_fork():
    script = """
        import os, suanzi as sz
        def show(): os.write(1, b"%r " % sz.random.uniform(()).item())
        show(); show()
        child = os.fork()
        show()
        if child: os.waitpid(child, 0)
    """
    assert len(set(run_script(script).split())) == 4


def test_permutation_follows_the_words_of_its_seed(device):
    want = []
    for i, word in enumerate(words(1100, 10)):
        j = word * (i + 1) >> 64
        want.append(i)
        want[i], want[j] = want[j], want[i]
    assert sz.random.permutation(1100, seed=10, device=device).tolist() == want


def test_every_permutation_is_equally_likely():
    generator = sz.random.Generator(11)
    draws = [tuple(sz.random.permutation(4, seed=generator).tolist()) for _ in range(4800)]
    assert stats.chisquare([draws.count(order) for order in itertools.permutations(range(4))]).pvalue > UNLIKELY


@pytest.mark.parametrize("count, dimensions", [(1, 1), (64, 3667), (2**16, 24)])
def test_plain_sobol_is_scipys(count, dimensions, device):
    got = sz.random.sobol(count, dimensions, scramble=False, device=device)
    assert_array_equal(np.asarray(got), stats.qmc.Sobol(dimensions, scramble=False).random(count))


@pytest.mark.parametrize("dtype", FLOATS)
def test_scrambled_sobol_has_one_point_in_each_cell(dtype, device):
    points = wide(sz.random.sobol(256, 30, dtype=dtype, seed=12, device=device))
    assert_array_equal(np.sort(np.floor(points * 256), axis=0).T, [range(256)] * 30)
    for columns in [2, 16, 64]:
        assert len(np.unique(np.floor(points[:, :2] * [columns, 256 // columns]), axis=0)) == 256


def test_a_scrambled_point_is_uniform_and_depends_on_its_index_alone():
    assert_array_equal(sz.random.sobol(37, 3, seed=13), sz.random.sobol(5000, 8, seed=13)[:37, :3])
    points = np.array([sz.random.sobol(7, 2, seed=seed) for seed in range(1000)])
    assert stats.kstest(points[:, 6, 1], "uniform").pvalue > UNLIKELY
    # A digital shift alone would leave the digits in which two points differ the same for every seed.
    digits = (points[:, :2, 0] * 2**53).astype(np.int64)
    assert len(set(digits[:, 0] ^ digits[:, 1])) == 1000


@pytest.mark.parametrize(
    "name, arguments, dtype, error, cause",
    [
        ("uniform", ((2,), 2, 1), None, ValueError, "low must not be above high"),
        ("uniform", ((2,), 1j, 1), sz.complex64, ValueError, "low must not be above high"),
        ("uniform", ((2,), np.nan, 1), None, ValueError, "low is nan"),
        ("uniform", ((2,), 0, 1e5), sz.float16, ValueError, "finite in float16"),
        ("uniform", ((2,), 0, 1j), None, TypeError, "must be real"),
        ("uniform", ((2,),), sz.int32, TypeError, "int32"),
        ("uniform", ((-1,),), None, ValueError, "-1"),
        ("uniform", ((2**40, 2**40),), None, (ValueError, MemoryError), "shape"),
        ("normal", ((2,), 0, -1), None, ValueError, "0 or more"),
        ("normal", ((2,), np.inf), None, ValueError, "finite"),
        ("normal", ((2,),), sz.bool, TypeError, "bool"),
        ("sobol", (4, 3668), None, ValueError, "1 to 3667"),
        ("sobol", (4, 0), None, ValueError, "1 to 3667"),
        ("sobol", (-1, 2), None, ValueError, "0 or more"),
        ("sobol", (4, 2), sz.complex64, TypeError, "complex64"),
    ],
)
def test_draws_that_are_refused(name, arguments, dtype, error, cause):
    with pytest.raises(error, match=f"{name}: .*{cause}"):
        getattr(sz.random, name)(*arguments, dtype=dtype)


def test_a_negative_permutation_is_refused():
    with pytest.raises(ValueError, match="permutation: the count is -1"):
        sz.random.permutation(-1)
