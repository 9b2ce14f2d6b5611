"""Integrals and fractional derivatives."""

from collections.abc import Iterator

from bench.targets import LARGE, SIZES
from bench.workload import OURS, TIES_LIMIT, Array, Target, Workload, copying, everywhere

# Genz's families in `dimensions`, with their integrals' arguments as [points, dimensions].
GENZ = {
    "oscillatory": (9, "xp.cos(2 + x @ c)"),
    "product-peak": (7.25, "xp.prod(1 / (c**-2 + (x - w) ** 2), 1)"),
    "corner-peak": (1.85, "(1 + x @ c) ** -(len(c) + 1)"),
    "gaussian": (7.03, "xp.exp(-xp.sum((c * (x - w)) ** 2, 1))"),
    "kink": (6, "xp.exp(-xp.sum(c * abs(x - w), 1))"),
    "jump": (4.3, "xp.where((x[:, 0] < w[0]) & (x[:, -1] < w[-1]), xp.exp(x @ c), 0.0)"),
}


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


def gauss(seed: int) -> Iterator[Workload]:
    """Each library adapts to one tolerance, and they must agree to ten times that."""
    for family, (difficulty, formula) in GENZ.items():
        for dimensions, rtol in (
            ((1, 1e-9), (2, 1e-4), (3, 1e-3)) if family in ("kink", "jump") else ((1, 1e-9), (3, 1e-9))
        ):
            setup = f"""
import numpy as np
c, w = np.random.default_rng({seed}).uniform(0.2, 0.9, (2, {dimensions}))
c *= {difficulty} / c.sum()
f = lambda x, xp=xp if xp.__name__ == "suanzi" else np: {formula}
"""
            code = {
                OURS: f"xp.integrate.gauss(f, [(0, 1)] * {dimensions}, rtol={rtol}).value",
                "scipy": f"xp.integrate.cubature(f, [0] * {dimensions}, [1] * {dimensions}, rtol={rtol}).estimate",
            }
            yield Workload(f"gauss/{family}/{dimensions}d", {}, code, Target(2), setup=setup, tolerance=10 * rtol)


def caputo() -> Iterator[Workload]:
    setup = """
if xp.__name__ == "pycaputo":
    import numpy as np
    from pycaputo.differentiation import caputo, diff
    from pycaputo.grid import make_jacobi_gauss_lobatto_points, make_uniform_points
    grids = {n: make_uniform_points(n, 0, 1) for n in (10_000, 100_000, 1_000_000)}
else:
    t = xp.linspace(0, 1, 10_000)
"""
    code = {
        OURS: "xp.fractional.derivative(xp.sin, t, 0.5)[1:]",
        "pycaputo": "diff(caputo.L1(0.5), np.sin, grids[10_000])[1:]",
    }
    yield Workload("caputo/function/10K", {}, code, Target(10), setup=setup, tolerance=1e-5)
    for label, count in (("100K", 100_000),):
        code = {
            OURS: f"xp.fractional.derivative_sampled(y, 0.5, 1 / {count - 1})[1:]",
            "pycaputo": f"diff(caputo.L1(0.5), y, grids[{count}])[1:]",
        }
        yield Workload(
            f"caputo/samples/{label}", {"y": Array((count,), "float64")}, code, Target(10), setup=setup, tolerance=1e-6
        )


def workloads(seed: int) -> Iterator[Workload]:
    yield from trapezoids()
    yield from monte_carlo()
    yield from gauss(seed)
    yield from caputo()
