import numpy as np
from support.dtypes import ALL, INEXACT, NUMBERS

from records.elementwise import UNARY_SAMPLES
from records.record import Array, Bad, Record, Sample

SHAPES = [(5, 7), (), 0, (2, 0, 3), 70]


def bad_shapes(*rest):
    return (
        Bad(ValueError, "-1", Sample((2, -1), *rest)),
        Bad(ValueError, "16", Sample((1,) * 17, *rest)),
        Bad(ValueError, "", Sample((2**40, 2**40), *rest)),
        Bad(MemoryError, "", Sample(2**55, *rest)),
        Bad(TypeError, "shape must be", Sample(2.0, *rest)),
    )


def creator(name, reference, samples, bad, dtypes=ALL, **traits):
    return Record(name, reference, dtypes, samples, bad, takes_out=False, creates=True, takes_dtype=True, **traits)


def like(name, reference, samples):
    return Record(name, reference, ALL, samples, takes_out=False)


RECORDS = [
    creator("zeros", np.zeros, [Sample(shape) for shape in SHAPES], bad_shapes()),
    creator("ones", np.ones, [Sample(shape) for shape in SHAPES], bad_shapes()),
    creator(
        "full",
        np.full,
        [*(Sample(shape, 1) for shape in SHAPES), Sample((3, 4), Array(4))],
        (*bad_shapes(1), Bad(ValueError, "3.*4", Sample(4, Array(3)))),
    ),
    like("zeros_like", np.zeros_like, UNARY_SAMPLES),
    like("ones_like", np.ones_like, UNARY_SAMPLES),
    like("full_like", np.full_like, [Sample(Array(5, 7), 1), Sample(Array(), 1), Sample(Array(0, 3), Array(3))]),
    creator(
        "eye",
        np.eye,
        [Sample(5), Sample(3, 7, 2), Sample(6, 2, k=-3), Sample(2, k=9), Sample(0), Sample(0, 3)],
        (Bad(ValueError, "-1", Sample(-1)), Bad(TypeError, "n_rows must be an integer", Sample(2.5))),
    ),
    creator(
        "arange",
        np.arange,
        [Sample(70), Sample(3, 100, 7), Sample(9, 0, -2), Sample(0), Sample(5, 2), Sample(1.0, 8.5, 2.0)],
        (
            Bad(ValueError, "step", Sample(0, 5, 0)),
            Bad(ValueError, "length", Sample(np.inf)),
            Bad(ValueError, "length", Sample(np.nan)),
            Bad(TypeError, "stop", Sample(0, 1j)),
        ),
        NUMBERS,
    ),
    creator(
        "linspace",
        lambda start, stop, *args, **kwargs: np.linspace(np.longdouble(start), stop, *args, **kwargs),
        [Sample(1, 3, 70), Sample(0.1, 0.7), Sample(5, 2, 9, endpoint=False), Sample(2, 3, 1), Sample(2, 3, 0)],
        (Bad(ValueError, "-1", Sample(0, 1, -1)),),
        INEXACT,
        ulps=2,
        complex_ulps=2,
    ),
    Record(
        "meshgrid",
        np.meshgrid,
        ALL,
        [
            Sample(Array(3), Array(4)),
            Sample(Array(2), Array(3), Array(4), indexing="ij"),
            Sample(Array(3)),
            Sample(Array(0), Array(2)),
        ],
        (Bad(ValueError, "'xy' or 'ij'", Sample(Array(3), indexing="yx")),),
        takes_out=False,
    ),
]
