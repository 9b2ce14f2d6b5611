"""Eigenproblems and linear systems: the rows with a target, and others whose sizes come from the seed."""

import random
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.workload import TIES_PEER, Array, Target, Workload, everywhere

TARGETS = {(10_000, 3): Target(4), (10_000, 8): Target(2), (1, 100): TIES_PEER, (1, 500): TIES_PEER}


def without_order(*results: NDArray[Any]) -> list[NDArray[Any]]:
    """Sums over the eigenvalues, and over the eigenvectors, that ignore their order and phase."""
    return [np.abs(part).sum(-1) for part in results]


def row(name: str, count: int, n: int, dtype: str, target: Target = TIES_PEER) -> Workload:
    batch = (count,) if count > 1 else ()
    inputs = {"a": Array((*batch, n, n), dtype)}
    if name == "solve":
        inputs["b"] = Array((*batch, n, 1), dtype)
    call = f"xp.linalg.{name}({', '.join(inputs)})"
    # SciPy loops over a batch of eigenproblems in Python.
    code = everywhere(call, compiled=None, scipy=None if batch and "eig" in name else call)
    size = f"{count}x{n}x{n}" if batch else f"{n}x{n}"
    return Workload(f"{name}/{dtype}/{size}", inputs, code, target, comparable=without_order if "eig" in name else None)


def workloads(seed: int) -> Iterator[Workload]:
    for (count, n), target in TARGETS.items():
        yield row("eig", count, n, "float64", target)
    for name in ("solve", "inv"):
        yield from (row(name, count, n, "float64") for count, n in [*TARGETS, (1, 1000)])

    draw = random.Random(seed).randint
    for name, dtypes in (
        ("eig", ("float64", "complex128")),
        ("eigvals", ("float64", "float32")),
        ("solve", ("float64", "complex128")),
        ("inv", ("float64",)),
    ):
        for dtype in dtypes:
            sizes = [(1, draw(2, 7)), (draw(500, 900), draw(4, 7)), (draw(20, 40), draw(17, 31)), (1, draw(50, 200))]
            yield from (row(name, count, n, dtype) for count, n in [*sizes, (draw(3, 6), draw(50, 90))])
