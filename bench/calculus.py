"""Integrals and fractional derivatives."""

from collections.abc import Iterator

from bench.targets import LARGE, SIZES
from bench.workload import OURS, TIES_LIMIT, Array, Target, Workload, copying, everywhere

# Genz's families: the sum of the coefficients, the formula for x as [points, dimensions], and that for one number.
GENZ = {
    "oscillatory": (9, "xp.cos(2 + x @ c)", "cos(2 + a * x)"),
    "product-peak": (7.25, "xp.prod(1 / (c**-2 + (x - w) ** 2), 1)", "1 / (a**-2 + (x - b) ** 2)"),
    "corner-peak": (1.85, "(1 + x @ c) ** -(len(c) + 1)", "(1 + a * x) ** -2"),
    "gaussian": (7.03, "xp.exp(-xp.sum((c * (x - w)) ** 2, 1))", "exp(-((a * (x - b)) ** 2))"),
    "kink": (6, "xp.exp(-xp.sum(c * abs(x - w), 1))", "exp(-a * abs(x - b))"),
    "jump": (4.3, "xp.where((x[:, 0] < w[0]) & (x[:, -1] < w[-1]), xp.exp(x @ c), 0.0)", "exp(a * x) * (x < b)"),
}
INTEGRAND = """
import numpy as np
from math import cos, exp
c, w = np.random.default_rng({seed}).uniform(0.2, 0.9, (2, {dimensions}))
c *= {0} / c.sum()
a, b = float(c[0]), float(w[0])
f = lambda x, xp=np if xp.__name__ == "scipy" else xp: {1}
of_number = lambda x: {2}
"""


def trapezoids() -> Iterator[Workload]:
    for size in LARGE:
        y = Array((SIZES[size],), low=0)
        code = everywhere("xp.trapezoid(y, dx=0.5)", suanzi="xp.integrate.trapezoid(y, dx=0.5)")
        yield Workload(f"trapezoid/{size}", {"y": y}, code, TIES_LIMIT, copying(y.nbytes, 0))


def monte_carlo() -> Iterator[Workload]:
    setup = """
n = 10_000_000
f = lambda x: xp.exp(-xp.sum((x - 0.5) ** 2, 1))
def moments(y): return y.mean(), y.std() / n**0.5
def in_chunks(draw): return moments(xp.concat([f(draw(n // 500)) for _ in range(500)]))
"""
    code = {
        OURS: "tuple(xp.integrate.monte_carlo(f, [(0, 1)] * 5, n))",
        "numpy": "in_chunks(lambda count, rng=xp.random.default_rng(0): rng.random((count, 5)))",
        "torch": "in_chunks(lambda count: xp.rand(count, 5, dtype=xp.float64))",
        "jax": "moments(f(jax.random.uniform(jax.random.key(seed[0]), (n, 5))))",
    }
    inputs = {"seed": Array((1,), "int32", 0)}
    yield Workload("monte-carlo/plain/10Mx5", inputs, code, Target(2), setup=setup, tolerance=1e-3)
    code = {
        OURS: "xp.integrate.monte_carlo(f, [(0, 1)] * 5, n, method='sobol').value",
        "torch": "in_chunks(lambda count, s=xp.quasirandom.SobolEngine(5, True): s.draw(count, dtype=xp.float64))[0]",
    }
    yield Workload("monte-carlo/sobol/10Mx5", {}, code, Target(2), setup=setup, tolerance=1e-3)


def adaptive_gauss(seed: int) -> Iterator[Workload]:
    """Each library adapts to one tolerance, and they must agree to ten times that."""
    for family, formulas in GENZ.items():
        for dimensions, rtol in ((1, 1e-9), (2, 1e-4) if family in ("kink", "jump") else (3, 1e-9)):
            peer = f"cubature(f, [0] * {dimensions}, [1] * {dimensions}, rtol={rtol}).estimate"
            code = {
                OURS: f"xp.integrate.gauss(f, [(0, 1)] * {dimensions}, rtol={rtol}).value",
                "scipy": "xp.integrate."
                + (peer if dimensions > 1 else f"quad(of_number, 0, 1, epsabs=0, epsrel={rtol})[0]"),
            }
            setup = INTEGRAND.format(*formulas, seed=seed, dimensions=dimensions)
            yield Workload(f"gauss/{family}/{dimensions}d", {}, code, Target(2), setup=setup, tolerance=10 * rtol)


def fixed_gauss(seed: int) -> Iterator[Workload]:
    """The same tensor rule on a box that is an argument. JAX gets the rule's points ready-made."""
    rule = """
nodes, weights = (np.stack(np.meshgrid(*[x] * 5), -1).reshape(-1, 5) for x in np.polynomial.legendre.leggauss(16))
nodes, weights = xp.asarray((nodes + 1) / 2), xp.asarray(np.prod(weights / 2, 1))
"""
    code = {
        OURS: "xp.integrate.gauss(f, [(0, side)] * 5, 16).value",
        **dict.fromkeys(("numpy", "jax"), "f(side * nodes) @ weights * side**5"),
    }
    for family in ("oscillatory", "product-peak", "corner-peak", "gaussian"):
        setup = INTEGRAND.format(*GENZ[family], seed=seed, dimensions=5) + rule
        yield Workload(f"gauss/{family}/16^5", {"side": Array((), "float64", 1, 1)}, code, Target(2), setup=setup)


def caputo() -> Iterator[Workload]:
    """pycaputo's L1 scheme is right to about 1e-6 here, and its time is quadratic: a million samples are beyond it."""
    setup = """
if xp.__name__ == "pycaputo":
    from numpy import sin
    from pycaputo.differentiation import caputo, diff
    from pycaputo.grid import make_uniform_points
    grid = make_uniform_points(10_000, 0, 1)
else:
    t = xp.linspace(0, 1, 10_000)
"""
    code = {OURS: "xp.fractional.derivative(xp.sin, t, 0.5)[1:]", "pycaputo": "diff(caputo.L1(0.5), sin, grid)[1:]"}
    yield Workload("caputo/function/10K", {}, code, Target(10), setup=setup, tolerance=1e-5)
    ours = {OURS: "xp.fractional.derivative_sampled(y, 0.5, 1 / 9999)[1:]"}
    code = ours | {"pycaputo": "diff(caputo.L1(0.5), y, grid)[1:]"}
    yield Workload("caputo/samples/10K", {"y": Array((10_000,), "float64")}, code, Target(10), setup=setup)
    yield Workload("caputo/samples/1M", {"y": Array((1_000_000,), "float64")}, ours)


def workloads(seed: int) -> Iterator[Workload]:
    yield from trapezoids()
    yield from monte_carlo()
    yield from adaptive_gauss(seed)
    yield from fixed_gauss(seed)
    yield from caputo()
