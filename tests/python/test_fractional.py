"""Fractional derivatives and integrals against series that mpmath sums."""

import math
import re

import mpmath
import numpy as np
import pytest
import suanzi as sz
from numpy.testing import assert_allclose
from suanzi.fractional import derivative, derivative_sampled, integral, integral_sampled
from support.processes import TESTS, run_python

ORDERS = [0.01, 0.1, 0.5, 0.9, 0.99, 0.999999, 1, 1.000001, 1.01, 1.5, 1.9, 1.99]
# Each with its k-th derivative at 0.
SMOOTH = {
    "exp": (lambda s: sz.exp(-2 * s), lambda k: (-2) ** k),
    "sin": (lambda s: sz.sin(3 * s), lambda k: 3**k * (0, 1, 0, -1)[k % 4]),
    "cubic": (lambda s: 1 + s + s**3, lambda k: {0: 1, 1: 1, 3: 6}.get(k, 0)),
}
TIMES = np.array([1e-3, 0.3, 1, 2.5])


def series(at_zero, t, order, first=0):
    """The operator of that order, which is negative for an integral, applied to each power from `first` on."""
    terms = (at_zero(k) * mpmath.mpf(t) ** (k - order) * mpmath.rgamma(k + 1 - order) for k in range(first, 70))
    return mpmath.fsum(terms)


def at_times(at_zero, order, first=0):
    with mpmath.workdps(40):
        return [float(series(at_zero, t, mpmath.mpf(order), first)) for t in TIMES]


@pytest.mark.parametrize("alpha", ORDERS)
@pytest.mark.parametrize("name", SMOOTH)
def test_smooth_functions(name, alpha, device):
    (f, at_zero), t = SMOOTH[name], sz.asarray(TIMES, device=device)
    assert_allclose(derivative(f, t, alpha), at_times(at_zero, alpha, math.ceil(alpha)), 1e-10)
    assert_allclose(derivative(f, t, alpha, kind="riemann_liouville"), at_times(at_zero, alpha), 1e-10)
    assert_allclose(integral(f, t, alpha), at_times(at_zero, -alpha), 1e-10)


@pytest.mark.parametrize("alpha", [0.01, 0.3, 0.5, 0.9, 0.99])
@pytest.mark.parametrize("power", [0.1, 0.5, 1.5])
def test_powers_that_are_singular_at_the_lower_limit(power, alpha):
    want = math.gamma(power + 1) / math.gamma(power + 1 - alpha) * TIMES ** (power - alpha)
    assert_allclose(derivative(lambda s: s**power, TIMES, alpha), want, 1e-8)
    assert_allclose(derivative(lambda s: s**power, TIMES, alpha, kind="riemann_liouville"), want, 1e-8)


def test_another_lower_limit_and_the_limit_itself():
    f, at_zero = SMOOTH["exp"]
    assert_allclose(derivative(lambda s: f(s + 3), TIMES - 3, 0.7, -3), at_times(at_zero, 0.7, 1), 1e-10)
    assert [derivative(f, 0, alpha).item() for alpha in (0.5, 1, 1.5)] == [0, -2, 0]
    assert (integral(f, 0, 0.5).item(), derivative(f, 0, 0.5, kind="riemann_liouville").item()) == (0, math.inf)


def test_batches_of_times_orders_and_parameters():
    alpha, rate = np.array([0.4, 1.6])[:, None, None], np.array([1.0, 2j])[:, None]
    got = derivative(lambda s: sz.exp(rate * s), TIMES, alpha)
    for i, j in np.ndindex(2, 2):
        want = [complex(series(lambda k, j=j: rate[j, 0] ** k, t, alpha.flat[i], i + 1)) for t in TIMES]
        assert_allclose(got[i, j], want, 1e-10)
    assert derivative(sz.sin, np.ones((0, 3), np.float32), 0.5).shape == (0, 3)
    assert derivative(sz.sin, np.ones(3, np.float32), 0.5).dtype == "float32"


@pytest.mark.parametrize("alpha", [0.05, 0.6, 0.98, 1.4])
def test_derivatives_in_time_order_and_parameters(alpha):
    def exact(t, order, rate):
        return series(lambda k: rate**k, t, order, math.ceil(alpha))

    def ours(t, order, rate, n=None):
        return derivative(lambda s: sz.exp(rate * s), t, order, n=n)

    point = (0.8, alpha, -1.5)
    with mpmath.workdps(30):
        want = [float(mpmath.diff(exact, point, orders)) for orders in [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 2, 0)]]
    assert_allclose(sz.grad(ours, (0, 1, 2))(*point), want[:3], 1e-8)
    assert_allclose(sz.jit(sz.jacfwd(lambda *each: ours(*each, n=65), (0, 1, 2)))(*point), want[:3], 1e-8)
    assert_allclose(sz.hessian(ours, 1)(*point), want[3], 1e-7)


def test_vmap_over_orders_and_lower_limits():
    def of(alpha, lower):
        return derivative(sz.sin, 2.0, alpha, lower, n=65)

    alphas, lowers = np.array([0.3, 1, 1.7]), np.array([0, -1, 1.0])
    want = [derivative(sz.sin, 2.0, *each).item() for each in zip(alphas, lowers, strict=True)]
    assert_allclose(sz.jit(sz.vmap(of))(alphas, lowers), want, 1e-10)
    assert np.isnan(sz.jit(of)(2.5, 0.0))


@pytest.mark.parametrize(
    ("kind", "alpha", "order_of_error"),
    [("caputo", 0.4, 1.6), ("caputo", 1.6, 1.4), ("riemann_liouville", 0.4, 1.6), ("grunwald_letnikov", 0.4, 1)],
)
def test_sampled_schemes_converge_at_their_order(kind, alpha, order_of_error, device):
    f, at_zero = SMOOTH["exp"]
    want = float(series(at_zero, 1, alpha, math.ceil(alpha) if kind == "caputo" else 0))
    errors = [
        abs(derivative_sampled(f(sz.linspace(0, 1, n + 1, device=device)), alpha, 1 / n, kind=kind)[-1].item() - want)
        for n in (1000, 4000)
    ]
    assert math.log(errors[0] / errors[1], 4) == pytest.approx(order_of_error, abs=0.1)


def test_sampled_schemes_against_their_sums(rng):
    y, alpha, dt = rng.normal(size=(37, 3)), 0.3, 0.1
    lags = np.subtract.outer(np.arange(37), np.arange(37))
    binomials = np.vectorize(lambda k: float((-1) ** k * mpmath.binomial(alpha, k)) if k >= 0 else 0.0)(lags)
    assert_allclose(derivative_sampled(y, alpha, dt, 0, "grunwald_letnikov"), binomials @ y / dt**alpha, atol=1e-13)
    l1 = -np.diff(np.maximum(lags, 0) ** (1 - alpha)) / math.gamma(2 - alpha) / dt**alpha
    assert_allclose(derivative_sampled(y, alpha, dt, 0), l1 @ np.diff(y, axis=0), atol=1e-13)
    t = np.arange(37) * dt
    want = 2 * t**alpha / math.gamma(1 + alpha) + t ** (1 + alpha) / math.gamma(2 + alpha)
    assert_allclose(integral_sampled(2 + t, alpha, dt), want, atol=1e-13)


@pytest.mark.parametrize("count", [0, 1, 2, 3])
def test_few_samples(count):
    for alpha in (0.5, 1.5):
        assert derivative_sampled(np.ones((2, count), np.float32), alpha, 1).tolist() == [[0] * count] * 2
        assert integral_sampled(np.zeros(count), alpha, 1).tolist() == [0] * count


def test_sampled_schemes_under_the_transforms(rng):
    y = rng.normal(size=50)

    def loss(alpha, dt):
        return sz.sum(derivative_sampled(y, alpha, dt) ** 2 + integral_sampled(y, alpha, dt))

    alphas, h = np.array([0.3, 1.6]), 1e-6
    got = sz.jit(sz.vmap(sz.grad(loss), (0, None)))(alphas, 0.5)
    assert_allclose(got, [(loss(a + h, 0.5) - loss(a - h, 0.5)).item() / (2 * h) for a in alphas], 1e-6)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        *[(lambda a=a: derivative(sz.sin, 1, a), ValueError, "alpha") for a in (0, 2, -1, math.nan)],
        (lambda: integral_sampled([1, 2], 2, 1), ValueError, "alpha"),
        (lambda: derivative_sampled([1, 2], 0.5, 0), ValueError, "dt"),
        (lambda: derivative(sz.sin, [1, -1], 0.5), ValueError, "below lower"),
        (lambda: derivative(sz.sin, 1j, 0.5), TypeError, "complex"),
        (lambda: derivative(sz.sin, 1, 0.5, kind="grunwald_letnikov"), ValueError, "for samples"),
        (lambda: derivative(sz.sin, 1, 0.5, n=1), ValueError, "n is 1"),
        (lambda: derivative(sz.sum, [1, 2], 0.5), ValueError, "elementwise"),
        (lambda: derivative(sz.sqrt, 1, 1.5), ArithmeticError, "converge"),
        (lambda: derivative(lambda s: sz.where(s > 0.5, 1.0, 0.0), 1, 0.5), ArithmeticError, "jump"),
        (lambda: integral(lambda s: 1 / s, 1, 0.5), ArithmeticError, "converge"),
        (lambda: sz.jit(lambda t: derivative(sz.sin, t, 0.5))(1.0), TypeError, r"\bn\b"),
    ],
)
def test_refusals(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_the_example_recovers_the_order(tmp_path):
    printed = run_python(str(TESTS.parent.parent / "examples/fractional_relaxation.py"), str(tmp_path / "plot.png"))
    assert float(re.search(r"fitted: alpha (\S+),", printed)[1]) == pytest.approx(0.6, abs=0.01)
    assert (tmp_path / "plot.png").stat().st_size > 10_000


@pytest.mark.parametrize(
    ("f", "alpha"),
    [
        (lambda s: sz.clip(s, 0.3, 0.6), 1.5),
        (lambda s: sz.where((s > 0.3) & (s < 0.6), 1.0, 0.0), 0.5),
        (lambda s: sz.where(s > 0.5, 1.0, 0.0), 1.5),
    ],
)
def test_jumps_and_kinks_that_no_derivative_shows_are_refused(f, alpha):
    with pytest.raises(ArithmeticError, match="jump"):
        derivative(f, 1, alpha)


def test_the_limit_at_the_lower_end():
    assert_allclose(derivative(sz.sqrt, 0, [0.3, 0.5, 0.9]), [0, math.gamma(1.5), math.inf])
    assert_allclose(integral(lambda s: (s - 2) ** -0.5, 2, 0.5, 2), math.sqrt(math.pi))
    assert sz.grad(lambda t: integral(sz.cos, t, 1.0))(0.0).item() == 1
    assert sz.grad(lambda alpha: derivative(sz.sin, 0, alpha))(0.5).item() == 0


def test_a_second_derivative_is_resolved_where_the_lower_ones_vanish():
    found = sz.hessian(lambda p: integral(lambda s: p * p * sz.sin(100 * s) ** 2, 1, 1))(0.0)
    assert_allclose(found, 1 - math.sin(200) / 200)


@pytest.mark.parametrize("operator", [derivative_sampled, integral_sampled])
def test_later_samples_leave_earlier_results_alone(operator):
    y = np.exp(np.linspace(0, 20, 2001))
    whole = np.asarray(operator(y, 0.5, 0.01))
    for count in (4, 130, 700):
        assert_allclose(whole[:count], operator(y[:count], 0.5, 0.01), 1e-10)
    y[1500] = np.inf
    assert_allclose(operator(y, 0.5, 0.01), np.where(np.arange(2001) < 1500, whole, np.nan), 1e-9)
