"""The Fourier transforms at every length and layout. The oracle is NumPy's, in long double."""

import re

import numpy as np
import pytest
import suanzi as sz
from hypothesis import given, settings
from hypothesis import strategies as st
from support.dtypes import real_part
from support.layouts import LAYOUTS, WRITABLE, place
from support.processes import TESTS, run_python, run_script
from support.running import noting
from support.values import assert_same_bits, draw, widen
from test_simd_targets import TARGETS

BOUNDS = {"complex64": 1e-6, "complex128": 1e-14}
NAMES = ("fft", "ifft", "rfft", "irfft")
both_precisions = pytest.mark.parametrize("dtype", BOUNDS)


def input_for(name, rng, shape, dtype):
    return draw(rng, shape, real_part(dtype) if name.startswith("r") else dtype)


def assert_close(got, want, dtype, axes=None):
    """In relative L2 error, for each transform by itself."""
    got = np.asarray(got)
    assert got.shape == want.shape
    assert real_part(got.dtype.name) == real_part(dtype)
    error, size = (np.sqrt((np.abs(each) ** 2).sum(axes)) for each in (got - want, want))
    assert (error <= BOUNDS[dtype] * size).all(), np.max(error / size)


def assert_line_is_right(name, n, rng, dtype, device, copies):
    """By itself, and as each of the rows and each of the columns of a matrix."""
    x = input_for(name, rng, (n // 2 + 1 if name == "irfft" else n,), dtype)
    want, function = getattr(np.fft, name)(widen(x), n), getattr(sz.fft, name)
    with noting(name, n):
        assert_close(function(sz.asarray(x, device=device), n), want, dtype)
        for axis in (0, 1) if copies else ():
            lines = sz.asarray(np.stack([x] * copies, 1 - axis), device=device)
            assert_close(function(lines, n, axis), np.stack([want] * copies, 1 - axis), dtype, axis)


@both_precisions
def test_every_length_to_512(dtype, rng, device):
    for n in range(1, 513):
        for name in NAMES:
            assert_line_is_right(name, n, rng, dtype, device, copies=9 if name == NAMES[n % 3] or n < 100 else 0)


@both_precisions
def test_long_lines(dtype, rng, device):
    primes = (1009, 4099, 65537, 100_003)
    with_large_factors = (2 * 1009, 8 * 521, 51_187, 89 * 97, 83 * 83, 128 * 521)
    smooth = (1000, 1001, 2048, 3**8, 5**6, 1 << 15, 30030, 1 << 17, 3 * 10**5)
    for turn, n in enumerate((*primes, *with_large_factors, *smooth)):
        for name in NAMES if n < 20_000 else NAMES[turn % 2 :: 2]:
            assert_line_is_right(name, n, rng, dtype, device, copies=9 if n < 5000 else 0)


@pytest.mark.parametrize(("dtype", "n"), [("complex64", 2 * 3**5 * 5**4 * 7), ("complex128", 5 << 18)])
def test_a_real_line_too_long_for_a_table_of_its_factors(dtype, n, rng, device):
    for name in ("rfft", "irfft"):
        assert_line_is_right(name, n, rng, dtype, device, copies=0)


@both_precisions
def test_a_prime_past_a_million(dtype, device):
    # The spectrum of a few impulses is known in closed form.
    n, places, weights = 1_000_003, np.array([1, 333_331, 999_999]), np.array([1, -2j, 0.5])
    x, k = np.zeros(n, dtype), np.arange(0, n, 97)
    x[places] = weights
    turns = (np.outer(k, places) % n).astype(np.longdouble) / n
    want = np.exp(-8j * np.arctan(np.longdouble(1)) * turns) @ weights
    assert_close(sz.fft.fft(sz.asarray(x, device=device))[::97], want, dtype)


@both_precisions
@pytest.mark.parametrize(
    "shape",
    [
        (1, 1),
        (3, 51_187),
        (97, 210),
        (0, 2, 16),
        (64, 64),
        (7, 32, 40),
        (300, 257),
        (5, 3, 24, 22),
        (301, 4, 4),
        (3, 70, 6, 8),
    ],
)
def test_two_axes(shape, dtype, rng, device):
    for name in ("fft2", "ifft2", "rfft2", "irfft2")[: 1 if shape[-1] > 10_000 else 4]:
        x = input_for(name, rng, shape, dtype)
        with noting(name):
            got = getattr(sz.fft, name)(sz.asarray(x, device=device), shape[-2:])
            assert_close(got, getattr(np.fft, name)(widen(x), shape[-2:]), dtype, (-2, -1))


@settings(max_examples=250)
@given(st.data())
def test_any_axes_and_strides(device, data):
    rng = np.random.default_rng(data.draw(st.integers(0, 1 << 30)))
    name, dtype = rng.choice(NAMES) + "n", rng.choice([*BOUNDS]).item()
    rank = rng.integers(1, 6)
    shape = rng.integers(1, (40, 20, 11, 6, 4)[rank - 1], rank)
    shape[rng.integers(rank)] = rng.choice([2, 8, 16, 33, 64, 89, 128, 130, 178, 200])
    axes = rng.permutation(rank)[: rng.integers(1, rank + 1)].tolist()
    s = [max(1, shape[axis] + rng.choice([0, 0, 0, -1, 3])) for axis in axes]
    norm = rng.choice(["backward", "ortho", "forward"]).item()
    x = place(input_for(name, rng, tuple(shape), dtype), rng.choice(LAYOUTS), device)
    want = getattr(np.fft, name)(widen(x.values), s, axes, norm)
    out = place(np.zeros(want.shape, real_part(dtype) if name == "irfftn" else dtype), rng.choice(WRITABLE), device)
    getattr(sz.fft, name)(x.view, s, axes, norm, out=out.view)
    assert_close(out.view, want, dtype)
    out.assert_surroundings_untouched()
    assert_same_bits(x.view, x.values)


def test_half_input_is_computed_in_single_precision(rng, device):
    x = draw(rng, (15, 21), "float16")
    assert_close(sz.fft.fft2(sz.asarray(x, device=device)), np.fft.fft2(widen(x)), "complex64")


@pytest.mark.parametrize("name", NAMES)
def test_a_line_is_not_disturbed_by_its_neighbours(name, rng, device):
    for n in (12, 15, 128, 101):
        x = input_for(name, rng, (20, n), "complex64")
        spoiled = x.copy()
        spoiled[0::4], spoiled[2::4] = np.nan, 1e30
        for axis, arrange in ((1, np.asarray), (0, lambda rows: rows.T.copy())):
            results = [
                getattr(sz.fft, name)(sz.asarray(arrange(each), device=device), n, axis) for each in (x, spoiled)
            ]
            assert_same_bits(*(arrange(np.asarray(result))[1::2] for result in results))


@pytest.mark.parametrize("n", [6, 7, 256, 257])
def test_irfft_ignores_the_imaginary_parts_that_a_real_signal_lacks(n, rng):
    x = draw(rng, (n // 2 + 1,), "complex128")
    spoiled = x.copy()
    spoiled.imag[[0, -1] if n % 2 == 0 else 0] = np.nan
    assert_same_bits(sz.fft.irfft(spoiled, n), sz.fft.irfft(x, n))


def test_edge_cases():
    assert sz.fft.fft(np.zeros((2, 0)), 3).tolist() == [[0, 0, 0]] * 2
    assert sz.fft.fftn(2.5).item() == 2.5 + 0j
    assert sz.fft.fftn([1, 2], axes=()).tolist() == [1, 2]
    assert sz.fft.irfft2(np.ones((3, 4)), (-1, -1)).shape == (3, 6)
    assert sz.fft.fftn(np.ones((2,) * 16)).real.sum().item() == 2**16
    with pytest.raises(ValueError, match="irfft: axis 0 has length 1"):
        sz.fft.irfft([1.0])
    with pytest.raises(ValueError, match=r"rfftn: .*one axis"):
        sz.fft.rfftn(1.0)
    with pytest.raises(MemoryError):
        sz.fft.fft([1.0], 2**44 + 7)
    with pytest.raises(ValueError, match="fft: "):
        sz.fft.fft([1.0], 2**62)


def test_a_spectral_derivative_has_the_adjoint_as_its_gradient(device):
    n = 48
    t = sz.arange(n, device=device) * (2 * sz.pi / n)

    def derivative(u):
        return sz.fft.irfft(1j * sz.fft.rfftfreq(n, 1 / n, device=device) * sz.fft.rfft(u), n)

    def energy(u):
        return sz.sum(derivative(u) ** 2) / 2

    waves = sz.stack([sz.sin(3 * t), sz.cos(5 * t)])
    np.testing.assert_allclose(sz.jit(sz.vmap(sz.grad(energy)))(waves), waves * [[9], [25]], atol=1e-11)
    np.testing.assert_allclose(sz.hessian(energy)(t) @ waves[0], 9 * waves[0], atol=1e-11)


def test_the_bits_do_not_depend_on_the_thread_count():
    script = """
        import zlib, numpy as np, suanzi as sz
        rng = np.random.default_rng(0)
        for shape in (1, 1 << 17), (1, 70001), (3, 50000), (6, 48, 64), (130, 509), (300, 300):
            x = rng.normal(size=shape).astype(np.float32)
            spectrum = sz.fft.rfft2(x)
            print([zlib.crc32(np.asarray(y)) for y in (sz.fft.fft2(x), spectrum, sz.fft.irfft2(spectrum))])
    """
    assert len({run_script(script, SUANZI_NUM_THREADS=count) for count in "123"}) == 1


@pytest.mark.parametrize("target", TARGETS)
def test_accuracy_on(target, device):
    if device != "cpu" or target == sz.simd_target():
        pytest.skip("the other tests cover the default target")
    if run_script("import suanzi; print(suanzi.simd_target())", SUANZI_SIMD=target) != target:
        pytest.skip(f"this machine or build has no {target}")
    options = ["-q", "-x", "-p", "no:cacheprovider", "-k", "every_length or long_lines or any_axes"]
    assert " passed" in run_python("-m", "pytest", *options, __file__, SUANZI_SIMD=target)


def test_the_neural_operator_example_learns(tmp_path):
    printed = run_python(str(TESTS.parent.parent / "examples/neural_operator.py"), str(tmp_path / "plot.png"))
    errors = [float(error) for error in re.findall(r"relative error (\S+)", printed)]
    assert errors[0] > 0.5
    assert max(errors[-2:]) < 0.05
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
