import numpy as np
from support.dtypes import ALL, complexified, inexact

from records.record import Array, Bad, Record, Sample


def square(*batch, n):
    """A weighted cycle and some noise: well conditioned, in need of pivoting, and with values far apart on a circle."""
    cycle = np.roll(np.diag(12 + 3 * np.arange(n)), 1, 0)

    def adjust(noise):
        return (cycle + (noise if noise.dtype != bool else np.zeros_like(noise))).astype(noise.dtype)

    return Array(*batch, n, n, domain=(-1, 1), adjust=adjust)


def filled(value):
    return Array(2, 3, 3, adjust=lambda values: np.full_like(values, value))


def narrowed(a):
    """NumPy's LAPACK has no long double."""
    return a.astype(complex if np.iscomplexobj(a) else float)


def eig(a):
    values, vectors = np.linalg.eig(narrowed(a))
    if a.size == 0:
        return values, vectors
    order = np.argsort(values)
    vectors = np.take_along_axis(vectors, order[..., None, :], -1)
    squares = np.abs(vectors) ** 2
    anchors = np.argmax(squares >= (1 - 2**-10) * squares.max(-2, keepdims=True), -2, keepdims=True)
    return np.take_along_axis(values, order, -1), vectors / np.sign(np.take_along_axis(vectors, anchors, -2))


def refined(a, b):
    """NumPy's solution, after a correction from the residual in long double."""
    if b.ndim == 1:
        return refined(a, b[:, None])[..., 0]
    x = np.linalg.solve(narrowed(a), narrowed(b)).astype(np.result_type(a, b))
    return x + np.linalg.solve(narrowed(a), narrowed(b - a @ x))


def record(name, reference, samples, bad, result, ulps):
    def largest(*arrays):
        results = reference(*arrays)
        return tuple(np.abs(x).max(initial=0) for x in (results if isinstance(results, tuple) else [results]))

    options = {"ulps": ulps, "complex_ulps": ulps, "magnitude": largest, "takes_out": False, "takes_repeats": False}
    return Record(f"linalg.{name}", reference, ALL, samples, bad, result, (-4, 4), **options)


SQUARES = [square(2, n=3), square(n=1), square(n=2), square(2, 5, n=4), square(n=5), square(0, n=2), square(2, n=0)]
NOT_SQUARE = tuple(Bad(ValueError, "two axes of equal length", Sample(Array(*shape))) for shape in [(2, 3), (3,), ()])
NOT_FINITE = tuple(Bad(ValueError, r"a\[\d\] holds NaN or an infinity", Sample(filled(x))) for x in (np.nan, -np.inf))

RECORDS = [
    record("eig", eig, [*map(Sample, SQUARES)], NOT_SQUARE + NOT_FINITE, complexified, 64),
    record("eigvals", lambda a: eig(a)[0], [*map(Sample, SQUARES)], NOT_SQUARE + NOT_FINITE, complexified, 64),
    record(
        "solve",
        refined,
        [
            Sample(square(2, n=3), Array(2, 3, 2)),
            Sample(square(n=4), Array(4)),
            Sample(square(2, 1, n=3), Array(5, 3, 1)),
            Sample(square(3, n=3), Array(3)),
            Sample(square(n=2), Array(2, 19)),
            Sample(square(n=3), Array(3, 0)),
            Sample(square(n=0), Array(0)),
        ],
        (
            Bad(ValueError, "two axes of equal length", Sample(Array(2, 3), Array(2))),
            Bad(ValueError, "vector of length 3 or matrices with 3 rows", Sample(Array(2, 3, 3), Array(2, 3))),
            Bad(ValueError, "vector of length 1", Sample(Array(1, 1), Array())),
            Bad(ValueError, "broadcast", Sample(Array(2, 3, 3), Array(4, 3, 3))),
            Bad(ValueError, "singular", Sample(filled(3), Array(3))),
            Bad(ValueError, "NaN", Sample(filled(np.nan), Array(3))),
        ),
        inexact,
        8,
    ),
    record(
        "inv",
        lambda a: refined(a, np.eye(a.shape[-1])),
        [*map(Sample, SQUARES)],
        (*NOT_SQUARE, *NOT_FINITE, Bad(ValueError, "singular", Sample(filled(0)))),
        inexact,
        8,
    ),
]
