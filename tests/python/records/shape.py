import numpy as np
from support.dtypes import ALL, COMPLEX, FLOATS, complexified, real_part

from records import references
from records.elementwise import UNARY_SAMPLES
from records.record import ROUNDED, Array, Bad, Record, Sample

X = Array(3, 4, 5)


def view(name, reference, samples, *bad, dtypes=ALL, **traits):
    return Record(name, reference, dtypes, samples, bad, **{"is_view": True, "takes_out": False, **traits})


def bad_axis(*args, **kwargs):
    return Bad(IndexError, "axis", Sample(*args, **kwargs))


def spans(x, begin, size, step=None):
    steps = step or [1] * x.ndim
    return x[(*(slice(b, b + n, s) for b, n, s in zip(begin, size, steps, strict=True)), ...)]


def positions(*shape, length):
    return Array(*shape, dtype="int64", domain=(-length, length - 1))


RECORDS = [
    Record("copy", np.copy, ALL, UNARY_SAMPLES, elementwise=True),
    Record(
        "astype",
        lambda x, dtype: x.real if dtype != "complex64" else x,
        ALL,
        [Sample(Array(5, 7), dtype=dtype) for dtype in ("float32", "float16", "bfloat16", "complex64")],
        (Bad(TypeError, "dtype must be", Sample(X, "float128")), Bad(TypeError, "dtype must be", Sample(X, None))),
        domain=(-100, 100),
        ulps=ROUNDED,
        complex_ulps=1,
    ),
    view(
        "reshape",
        np.reshape,
        [
            Sample(X, (12, -1)),
            Sample(X, 60),
            Sample(X, (3, 2, 2, 1, 5)),
            Sample(Array(), (1, 1)),
            Sample(Array(0, 4), (2, 0)),
        ],
        Bad(ValueError, r"3, 4, 5.*7", Sample(X, (7, -1))),
        Bad(ValueError, "-1", Sample(X, (-1, -1))),
        Bad(ValueError, "-1", Sample(Array(0, 4), (0, -1))),
        Bad(ValueError, "16", Sample(Array(1), (1,) * 17)),
    ),
    view(
        "broadcast_to",
        np.broadcast_to,
        [Sample(Array(3, 1), (2, 3, 4)), Sample(Array(), (2,)), Sample(Array(1), (0,)), Sample(Array(), ())],
        Bad(ValueError, r"3.*4", Sample(Array(3), (4,))),
        Bad(ValueError, r"2, 3", Sample(Array(2, 3), (3,))),
        Bad(ValueError, "-2", Sample(Array(1), (-2,))),
    ),
    view(
        "squeeze",
        np.squeeze,
        [
            Sample(Array(1, 3, 1, 2)),
            Sample(Array(1, 3, 1), axis=-1),
            Sample(Array(1, 1), axis=(0, 1)),
            Sample(Array(0, 1)),
        ],
        Bad(ValueError, "length 1", Sample(X, axis=0)),
        bad_axis(X, axis=3),
    ),
    view(
        "expand_dims",
        np.expand_dims,
        [Sample(X, 1), Sample(X, -1), Sample(X, (0, 4)), Sample(Array(), 0), Sample(Array(0), 1)],
        bad_axis(X, 4),
    ),
    view(
        "permute_dims",
        np.permute_dims,
        [Sample(X, (2, 0, 1)), Sample(X, (-1, 1, 0)), Sample(Array(), ()), Sample(Array(0, 2), (1, 0))],
        Bad(ValueError, "each axis", Sample(X, (1, 0))),
        Bad(ValueError, "ax[ie]s", Sample(X, (0, 0, 1))),
        bad_axis(X, (0, 1, 3)),
    ),
    view(
        "moveaxis",
        np.moveaxis,
        [Sample(X, 0, -1), Sample(X, (0, 1), (2, 0)), Sample(Array(0, 2), 1, 0)],
        Bad(ValueError, "source", Sample(X, (0, 1), 2)),
        bad_axis(X, 3, 0),
    ),
    view(
        "matrix_transpose",
        np.matrix_transpose,
        [Sample(X), Sample(Array(0, 2))],
        Bad(ValueError, "two axes", Sample(Array(3))),
    ),
    view(
        "flip",
        np.flip,
        [Sample(X), Sample(X, axis=1), Sample(X, axis=(0, -1)), Sample(Array()), Sample(Array(0, 2))],
        bad_axis(X, axis=3),
    ),
    view(
        "slice",
        spans,
        [
            Sample(X, (0, 1, 0), (3, 3, 5), (2, 1, 3)),
            Sample(Array(10), [1], [7], [3]),
            Sample(Array(10), [1], [6], [3]),
            Sample(X, (1, 4, 2), (2, 0, 2)),
            Sample(Array(), (), ()),
        ],
        Bad(IndexError, "out of range", Sample(Array(10), [4], [7], [3])),
        Bad(IndexError, "out of range", Sample(Array(10), [-1], [1], [1])),
        Bad(ValueError, "step", Sample(Array(10), [1], [2], [0])),
        Bad(ValueError, "size", Sample(Array(10), [1], [-2], [1])),
        Bad(ValueError, "every axis", Sample(X, [1], [2], [1])),
    ),
    view(
        "diagonal",
        lambda x, offset=0, axis1=-2, axis2=-1: np.diagonal(x, offset, axis1, axis2),
        [Sample(X), Sample(X, 2), Sample(X, -1, 2, 0), Sample(X, 9), Sample(Array(0, 2))],
        Bad(ValueError, "two axes", Sample(Array(3))),
        bad_axis(X, 0, 0, 3),
    ),
    view(
        "split",
        np.split,
        [Sample(X, 2, axis=1), Sample(X, [1, -1, 9], axis=-1), Sample(X, []), Sample(Array(0), 2)],
        Bad(ValueError, "equal parts", Sample(X, 2)),
        Bad(ValueError, "equal parts", Sample(X, 0)),
        bad_axis(X, 1, axis=3),
    ),
    view("unstack", np.unstack, [Sample(X, axis=1), Sample(Array(3)), Sample(Array(0, 2))], bad_axis(Array())),
    view("real", np.real, UNARY_SAMPLES, result=real_part),
    view("imag", np.imag, UNARY_SAMPLES, result=real_part),
    view("as_real", lambda z: np.stack([z.real, z.imag], -1), UNARY_SAMPLES, dtypes=COMPLEX, result=real_part),
    view(
        "as_complex",
        lambda x: references.join(x[..., 0], x[..., 1]),
        [Sample(Array(3, 4, 2)), Sample(Array(2)), Sample(Array(0, 2))],
        Bad(ValueError, "length 2", Sample(X)),
        Bad(ValueError, "length 2", Sample(Array())),
        dtypes=FLOATS,
        result=complexified,
    ),
    Record(
        "concat",
        np.concat,
        ALL,
        [
            Sample([Array(3, 2), Array(3, 5), Array(3, 0)], axis=-1),
            Sample((Array(2, 3), Array(1, 3))),
            Sample([Array(2, 3), Array()], axis=None),
            Sample([Array(0)]),
        ],
        (
            Bad(ValueError, r"2, 3.*2, 4", Sample([Array(2, 3), Array(2, 4)])),
            Bad(ValueError, "rank 0", Sample([Array(), Array()])),
            Bad(ValueError, "empty", Sample([])),
            bad_axis([X, X], axis=3),
        ),
    ),
    Record(
        "stack",
        np.stack,
        ALL,
        [Sample([X, X], axis=2), Sample([Array(7)] * 3, axis=-1), Sample([Array(), Array()]), Sample([Array(0)])],
        (
            Bad(ValueError, r"3.*4", Sample([Array(3), Array(4)])),
            Bad(ValueError, "empty", Sample([])),
            bad_axis([X, X], axis=4),
        ),
    ),
    Record(
        "roll",
        np.roll,
        ALL,
        [
            Sample(X, 7),
            Sample(X, -1, axis=1),
            Sample(X, (1, 12), axis=(0, 2)),
            Sample(X, 0, 0),
            Sample(Array(), 1),
            Sample(Array(0), 1),
        ],
        (Bad(ValueError, "shift", Sample(X, (1, 2, 3), axis=(0, 1))), bad_axis(X, 1, axis=3)),
        takes_out=False,
    ),
    Record(
        "take",
        np.take,
        ALL,
        [
            Sample(X, positions(2, 3, length=4), axis=1),
            Sample(X, positions(9, length=60)),
            Sample(X, positions(length=5), axis=-1),
            Sample(X, positions(0, length=3), axis=0),
            Sample(X, [2, 0], axis=0),
        ],
        (
            Bad(IndexError, "3", Sample(X, [0, 3], axis=0)),
            Bad(IndexError, "-4", Sample(X, [-4], axis=0)),
            Bad(TypeError, "indices", Sample(X, [0.5])),
        ),
    ),
    Record(
        "nonzero",
        np.nonzero,
        ALL,
        [Sample(X), Sample(Array(70)), Sample(Array(2, 0))],
        (Bad(ValueError, "rank 0", Sample(Array())),),
        result=lambda dtype: "int64",
        domain=(0, 1),
        takes_out=False,
    ),
]
