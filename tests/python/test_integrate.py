"""Gauss, Monte Carlo and trapezoid rules: values, honest errors, derivatives and refusals."""

import math
import tracemalloc
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.integrate
import suanzi as sz
from numpy.testing import assert_allclose, assert_array_equal
from suanzi.integrate import cumulative_trapezoid, gauss, monte_carlo, trapezoid
from support import genz
from support.processes import run_script

INF = math.inf


@pytest.mark.parametrize("n", [1, 2, 3, 7, 20, 65, 300])
def test_n_nodes_are_exact_to_degree_2n_minus_1(n, rng):
    series = np.polynomial.Legendre(rng.normal(size=2 * n), domain=(-1, 3))
    found = gauss(lambda x: series(np.asarray(x)[:, 0]), [(-1, 3)], n=n)
    assert_allclose(found.value, 4 * series.coef[0], atol=2e-13 * n)


def test_the_tensor_rule_with_array_and_complex_values(device):
    def f(x):
        return sz.stack([sz.exp(1j * x[:, 0]) * x[:, 1], x[:, 2] ** 3 + 0j], 1)[:, :, None]

    found = gauss(f, sz.asarray([(0.0, 1), (0, 2), (1, -1)], device=device), n=40)
    assert (found.value.dtype, found.error.dtype, found.value.device) == ("complex128", "float64", device)
    assert_allclose(found.value, [[-4 * (np.exp(1j) - 1) / 1j], [0]], atol=1e-14)
    assert float(found.error.max()) < 1e-12


@pytest.mark.parametrize(
    ("f", "bounds", "exact"),
    [
        (lambda x: sz.exp(-x * x), (-INF, INF), math.sqrt(math.pi)),
        (lambda x: 1 / (1 + x * x), (0, INF), math.pi / 2),
        (lambda x: sz.exp(x), (2, -INF), -math.exp(2)),
        (lambda x: x**-1.5, (1, INF), 2),
        (sz.log, (0, 1), -1),
        (lambda x: x**-0.9, (0, 1), 10),
        (lambda x: (1 - x * x) ** -0.5, (-1, 1), math.pi),
        (lambda x: sz.log(x) / sz.sqrt(x), (0, 1), -4),
        (lambda x: sz.exp(-x) / sz.sqrt(x), (0, INF), math.sqrt(math.pi)),
        (lambda x: sz.cos(200 * x), (0, 3), math.sin(600) / 200),
        (lambda x: abs(x - 0.3), (0, 1), 0.29),
        (lambda x: x > 1 / 3, (0, 1), 2 / 3),
        (sz.sin, (2, 2), 0),
    ],
)
def test_adapting_to_infinite_bounds_singular_ends_kinks_and_jumps(f, bounds, exact):
    found = gauss(lambda x: f(x[:, 0]), [bounds])
    assert abs(float(found.value) - exact) <= float(found.error) + 1e-15 <= max(1e-8 * abs(exact), 1e-12) * 1.001


def test_a_line_is_refined_in_few_calls_of_the_integrand():
    sizes = []

    def step(x):
        sizes.append(len(x))
        return np.asarray(x)[:, 0] < 0.3

    assert abs(sz.integrate.gauss(step, [(0, 1)], rtol=1e-9).value - 0.3) < 1e-9
    assert len(sizes) <= 12
    assert max(sizes) <= 160


def test_adapting_in_several_dimensions():
    assert_allclose(gauss(lambda x: sz.exp(-sz.sum(x * x, 1)), [(-INF, INF)] * 2).value, math.pi, 1e-8)
    assert_allclose(gauss(lambda x: sz.sum(x * x, 1) ** -0.5, [(0, 1)] * 2).value, 2 * math.asinh(1), 1e-8)


@pytest.mark.parametrize("family", genz.DIFFICULTY)
def test_the_adaptive_error_covers_the_true_one(family, rng):
    covered = []
    for dimensions, rtol in [(1, 1e-4), (1, 1e-9), (2, 1e-3), (2, 1e-6), (3, 1e-3)] * 8:
        f, exact = genz.draw(family, dimensions, rng)
        found = gauss(f, [(0, 1)] * dimensions, rtol=rtol)
        covered.append(abs(float(found.value) - exact) <= float(found.error) + 4e-16 * abs(exact))
    assert np.mean(covered) >= 0.95


@pytest.mark.parametrize("method", ["plain", "sobol"])
def test_two_standard_errors_cover_95_percent(method, rng):
    covered = []
    for family in genz.DIFFICULTY:
        for seed in range(100):
            f, exact = genz.draw(family, 2 + seed % 4, rng)
            found = monte_carlo(f, [(0, 1)] * (2 + seed % 4), 4096, seed, method)
            covered.append(abs(float(found.value) - exact) <= 2 * float(found.error))
    # Three binomial standard deviations either side.
    assert 0.92 <= np.mean(covered) <= 0.98


def test_sobol_points_converge_faster(rng):
    f, exact = genz.draw("gaussian", 4, rng)
    plain, sobol = (monte_carlo(f, [(0, 1)] * 4, 300_001, method=method) for method in ("plain", "sobol"))
    assert abs(float(sobol.value) - exact) < 4 * float(sobol.error) < float(plain.error) / 5


@pytest.mark.parametrize("method", ["plain", "sobol"])
def test_monte_carlo_on_infinite_and_reversed_bounds(method, device):
    bounds = sz.asarray([(-INF, INF), (1, 0)], device=device)
    found = monte_carlo(lambda x: sz.exp(-(x[:, 0] ** 2)) * x[:, 1] * 1j, bounds, 200_000, method=method)
    assert abs(complex(found.value) + 0.5j * math.sqrt(math.pi)) < 4 * float(found.error) < 0.02


def test_a_large_mean_does_not_cancel_the_error():
    found = monte_carlo(lambda x: 1e9 + x[:, 0], [(0, 1)], 100_000)
    assert_allclose(found.error, (12 * 100_000) ** -0.5, 0.02)


@pytest.mark.parametrize("method", ["plain", "sobol"])
def test_points_depend_on_the_seed_and_their_index_alone(method):
    def points(n, seed):
        seen = []
        monte_carlo(lambda x: (seen.append(np.array(x)), np.ones(len(x)))[1], [(0, 1)] * 3, n, seed, method)
        return {tuple(point) for point in np.concatenate(seen[1:])}

    few = points(100, 1)
    assert len(few) == 100
    assert few < points(20_000, 1)
    assert not few & points(100, 2)


@pytest.mark.parametrize("method", ["plain", "sobol"])
def test_threads_and_executors_leave_the_bits_alone(method):
    source = f"""
        import suanzi as sz
        found = sz.integrate.monte_carlo(sz.sin, [(0, 1)], 1_000_003, 5, {method!r})
        print(*(float(part[0]).hex() for part in found))
    """
    with ThreadPoolExecutor(3) as pool:
        shared = monte_carlo(sz.sin, [(0, 1)], 1_000_003, 5, method, pool)
    want = " ".join(float(part[0]).hex() for part in shared)
    assert [run_script(source, SUANZI_NUM_THREADS=count) for count in "13"] == [want] * 2


def test_threads_leave_the_bits_of_a_long_search_alone():
    source = """
        import suanzi as sz
        found = sz.integrate.gauss(lambda x: sz.prod(1 / (0.002 + (x - 0.3) ** 2), 1), [(0, 1)] * 3, rtol=1e-9)
        print(*(float(part).hex() for part in found))
    """
    assert len({run_script(source, SUANZI_NUM_THREADS=count) for count in "13"}) == 1


class Unreliable(ThreadPoolExecutor):
    """Loses each task so many times before it runs it."""

    def __init__(self, losses):
        super().__init__(1)
        self.losses, self.seen = losses, Counter()

    def submit(self, task, *arguments):
        def lost():
            raise ConnectionError

        self.seen[arguments[-1]] += 1
        return super().submit(lost) if self.seen[arguments[-1]] <= self.losses else super().submit(task, *arguments)


def test_a_task_may_fail_once_but_not_twice():
    problem = (sz.sin, [(0, 1)], 300_001)
    with Unreliable(1) as pool:
        assert_array_equal(monte_carlo(*problem, executor=pool), monte_carlo(*problem))
    with Unreliable(2) as pool, pytest.raises(ConnectionError):
        monte_carlo(*problem, executor=pool)


def test_a_numpy_integrand_gets_bounded_chunks():
    lengths = []

    def f(x):
        lengths.append(len(x))
        return np.cos(np.asarray(x)).sum(1)

    tracemalloc.start()
    found = monte_carlo(f, [(0, 1)] * 2, 2_000_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert abs(float(found.value) - 2 * math.sin(1)) < 4 * float(found.error)
    assert_allclose(gauss(f, [(0, 1)] * 2, n=1000).value, 2 * math.sin(1), 1e-13)
    assert max(lengths) <= 1 << 15
    assert peak < 4 << 20


RULES = {
    "adaptive": (lambda f, bounds: gauss(f, bounds), 1e-8),
    "fixed": (lambda f, bounds: gauss(f, bounds, n=20), 1e-13),
    "sobol": (lambda f, bounds: monte_carlo(f, bounds, 1 << 15, method="sobol"), 1e-4),
}


@pytest.mark.parametrize("rule", RULES)
def test_derivatives_in_parameters_and_bounds(rule):
    integrate, tolerance = RULES[rule]

    def area(k, low, high):
        return integrate(lambda x: sz.sin(k * x[:, 0]), [(low, high)]).value

    k, low, high = 1.3, 0.2, 1.9
    in_k = (high * math.sin(k * high) - low * math.sin(k * low) - (math.cos(k * low) - math.cos(k * high)) / k) / k
    want = [in_k, -math.sin(k * low), math.sin(k * high)]
    assert_allclose(sz.grad(area, (0, 1, 2))(k, low, high), want, atol=tolerance * 10)
    assert_allclose(sz.jacfwd(area, (0, 1, 2))(k, low, high), want, atol=tolerance * 10)
    assert_allclose(sz.grad(sz.grad(area, 2), 2)(k, low, high), k * math.cos(k * high), atol=tolerance * 10)


def test_derivatives_through_singular_and_infinite_ends():
    def gamma(s):
        return gauss(lambda x: x[:, 0] ** (s - 1) * sz.exp(-x[:, 0]), [(0, INF)]).value

    assert_allclose(sz.grad(gamma)(0.5), math.sqrt(math.pi) * scipy.special.digamma(0.5), 1e-7)
    assert_allclose(sz.grad(lambda b: gauss(lambda x: (b - x[:, 0]) ** -0.5, [(0, b)]).value)(4.0), 0.5, 1e-6)


@pytest.mark.parametrize("rule", ["fixed", "sobol"])
def test_jit_and_vmap_over_bounds(rule):
    integrate, tolerance = RULES[rule]
    highs = np.linspace(-1, 2, 7)

    def area(high):
        return integrate(lambda x: sz.cos(x[:, 0]), [(0, high)]).value

    assert_allclose(sz.jit(sz.vmap(area))(highs), np.sin(highs), atol=tolerance)
    assert_allclose(sz.vmap(sz.grad(area))(highs), np.cos(highs), atol=tolerance * 10)


@pytest.mark.parametrize(
    "f",
    [lambda x: 1 / x, lambda x: 1 / (1 - x), lambda x: (x - 0.3) ** -2, lambda x: sz.sqrt(x - 0.5), lambda x: x**-1.01],
)
def test_a_divergent_integral_is_an_error(f):
    with pytest.raises(ArithmeticError, match=r"gauss: .*diverge"):
        gauss(lambda x: f(x[:, 0]), [(0, 1)])


@pytest.mark.parametrize("f", [lambda x: 1 / (1 + x), sz.sin, sz.ones_like])
def test_a_divergent_tail_is_an_error(f):
    with pytest.raises(ArithmeticError, match="gauss: "):
        gauss(lambda x: f(x[:, 0]), [(0, INF)])


def first(x):
    return x[:, 0]


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: gauss(first, [(0, 1)] * 10, n=100), ValueError, r"100\^10 points"),
        (lambda: gauss(first, [(0, 1)] * 9), ValueError, "9 dimensions"),
        (lambda: gauss(first, [(0, 1)], n=0), ValueError, "n is 0"),
        (lambda: gauss(first, [(0, 1)], rtol=-1), ValueError, "rtol"),
        (lambda: gauss(first, [(0, math.nan)]), ValueError, "(?i)nan"),
        (lambda: gauss(first, (0, 1)), ValueError, "pair"),
        (lambda: gauss(first, []), ValueError, "bounds"),
        (lambda: gauss(lambda x: x.sum(), [(0, 1)]), ValueError, "shape"),
        (lambda: gauss(3, [(0, 1)]), TypeError, "function"),
        (lambda: sz.jit(lambda b: gauss(first, [(0, b)]).value)(1.0), TypeError, r"\bn\b"),
        (lambda: monte_carlo(first, [(0, 1)], 1), ValueError, "n is 1"),
        (lambda: monte_carlo(first, [(0, 1)], 9, method="halton"), ValueError, "method"),
        (lambda: trapezoid([1, 2, 3], [1, 2]), ValueError, "equally long"),
        (lambda: trapezoid([1, 2, 3], axis=1), IndexError, "axis"),
        (lambda: cumulative_trapezoid([1, 2, 3], initial=1), ValueError, "initial"),
    ],
)
def test_refusals(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_the_integrands_own_error_reaches_the_caller():
    calls = []

    def f(x):
        calls.append(x)
        return first(x) if len(calls) < 20 else {}["key"]

    with pytest.raises(KeyError):
        monte_carlo(lambda x: f(np.asarray(x)), [(0, 1)], 10_000_000)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128", "int32"])
@pytest.mark.parametrize("axis", [0, 1, -1])
def test_trapezoids_agree_with_scipy(dtype, axis, rng, device):
    y = (rng.normal(size=(5, 131, 2)) * 100).astype(dtype).transpose(1, 0, 2)
    tolerance = {"rtol": 1e-5, "atol": 1e-2} if dtype == "float32" else {"rtol": 1e-12, "atol": 1e-10}
    spaced = [{"dx": 0.25}, {"x": np.sort(rng.normal(size=y.shape[axis]))}, {"x": rng.normal(size=y.shape)}]
    for spacing in spaced:
        own = {name: sz.asarray(x, device=device) if name == "x" else x for name, x in spacing.items()}
        samples = sz.asarray(y, device=device)
        assert_allclose(trapezoid(samples, axis=axis, **own), np.trapezoid(y, axis=axis, **spacing), **tolerance)
        for initial in (None, 0):
            want = scipy.integrate.cumulative_trapezoid(y, axis=axis, initial=initial, **spacing)
            assert_allclose(cumulative_trapezoid(samples, axis=axis, initial=initial, **own), want, **tolerance)


def test_trapezoids_of_few_samples_and_of_large_integer_times():
    assert_array_equal(trapezoid(np.ones((3, 1))), [0, 0, 0])
    assert_array_equal(trapezoid(np.ones((3, 0))), [0, 0, 0])
    assert trapezoid([1.0, 3.0], np.array([2**62, 2**62 + 1])).item() == 2


def test_trapezoids_under_the_transforms(rng):
    y, x = rng.normal(size=(4, 6)), np.sort(rng.normal(size=6))
    in_y, in_x = sz.jit(sz.vmap(sz.grad(trapezoid, (0, 1)), (0, None)))(y, x)
    assert_allclose(in_y, np.broadcast_to(np.trapezoid(np.eye(6), x), y.shape))
    assert_allclose(in_x, np.trapezoid(y[:, None], np.eye(6)[None]), atol=1e-15)


def on_a_line(f, low=0, high=1):
    return gauss(lambda x: f(x[:, 0]), [(low, high)]).value


@pytest.mark.parametrize(
    ("f", "at", "exact"),
    [
        (lambda p, x: (x**p - x**-0.25) ** 2, -0.25, 32),
        (lambda p, x: p * p / sz.sqrt(x), 0.0, 4),
        (lambda p, x: p * p / sz.sqrt(1 - x), 0.5, 4),
        (lambda p, x: sz.cos(p * sz.sin(200 * x)), 0.0, math.sin(400) / 800 - 0.5),
    ],
)
def test_a_second_derivative_is_resolved_where_the_lower_ones_vanish(f, at, exact):
    def area(p):
        return on_a_line(lambda x: f(p, x))

    found = [sz.hessian(area)(at), sz.grad(sz.grad(area))(at), sz.laplacian(area)(at), sz.Hessian(area, at)[...]]
    assert_allclose(found, exact, 1e-7)


def test_atol_does_not_excuse_an_integrand_that_was_barely_seen():
    assert_allclose(on_a_line(lambda x: sz.exp(-((x - 50) ** 2) / 2), -INF, INF), math.sqrt(2 * math.pi))
    assert_allclose(on_a_line(lambda x: 1e20 / x**2, 1e20, INF), 1)
    assert_allclose(on_a_line(lambda x: sz.exp(-x * x), -1e5, 1e5), math.sqrt(math.pi))
    assert_allclose(on_a_line(lambda x: sz.sin(x) ** 2 + sz.cos(x) ** 2 - 1), 0, atol=1e-15)


@pytest.mark.parametrize("size", [1e-200, 1e200])
@pytest.mark.parametrize("method", ["plain", "sobol"])
def test_monte_carlos_error_scales_with_the_integrand(size, method):
    scaled, plain = (monte_carlo(lambda x, s=s: s * x[:, 0], [(0, 1)], 1000, method=method) for s in (size, 1))
    assert_allclose(scaled.error, size * plain.error)
