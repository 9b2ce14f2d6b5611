"""Integrals of functions and of samples.

An integrand takes float64 points with the shape (points, dim) and returns (points, ...), real or complex. It is called
on chunks of points. It may use NumPy; one that is written with Suanzi's operators is fused, and can be differentiated.
`bounds` has a pair (low, high) for each axis. They may be infinite, reversed or traced.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import Any, Literal, NamedTuple, SupportsFloat, SupportsIndex

from suanzi import _core
from suanzi._core import Tensor, cumulative_trapezoid, trapezoid
from suanzi._typing import ArrayLike
from suanzi.random import Generator

__all__ = ["Estimate", "cumulative_trapezoid", "gauss", "monte_carlo", "trapezoid"]


class Estimate(NamedTuple):
    """An integral and its error, both with the shape of the integrand at one point."""

    value: Tensor
    error: Tensor


def gauss(
    f: Callable[[Tensor], ArrayLike],
    bounds: ArrayLike,
    n: SupportsIndex | None = None,
    rtol: SupportsFloat = 1e-8,
    atol: SupportsFloat = 1e-12,
) -> Estimate:
    """With n, the Gauss-Legendre rule with so many nodes on each axis.

    Without n it subdivides until each element's error is at most max(atol, rtol * abs(value)), or raises
    ArithmeticError. Inside jit and vmap it needs n.
    """
    return Estimate(*_core.gauss(f, bounds, n, rtol, atol))


def _compute_part(*arguments: Any) -> Sequence[Tensor]:
    """A task, under a name that a pickle can find."""
    return _core._compute_part(*arguments)


def monte_carlo(
    f: Callable[[Tensor], ArrayLike],
    bounds: ArrayLike,
    n: SupportsIndex,
    seed: SupportsIndex | Generator | None = 0,
    method: Literal["plain", "sobol"] = "plain",
    executor: Executor | None = None,
) -> Estimate:
    """The integral from n random or scrambled Sobol points, and its standard error.

    A `concurrent.futures` executor, such as Dask's `client.get_executor()`, gets the work in up to 128 tasks. The
    result has the same bits as without one. A task that fails is given once more before its error is raised.
    """
    if executor is None:
        return Estimate(*_core.monte_carlo(f, bounds, n, seed, method))
    count, key, stream = _core._plan_parts(f, bounds, n, seed, method)
    problem = (f, bounds, n, key, stream, method)
    futures = []
    try:
        for part in range(count):
            futures.append(executor.submit(_compute_part, *problem, part))
        parts = []
        for part in range(count):
            # Dask's executor reports a failure when a worker dies just as its result is being fetched.
            if futures[part].exception() is not None:
                futures[part] = executor.submit(_compute_part, *problem, part)
            parts.append(futures[part].result())
    finally:
        for future in futures:
            future.cancel()
    return Estimate(*_core._combine_parts(*problem, parts))
