import numpy as np
from support.dtypes import ALL, inexact_real_part

from records.record import Array, Bad, Record, Sample
from records.reduce import BAD_AXES


def products(name, reference, samples, bad, ulps=8):
    def on_moduli(*args):
        return reference(*(np.abs(arg) if isinstance(arg, np.ndarray) else arg for arg in args))

    return Record(name, reference, ALL, samples, bad, ulps=ulps, complex_ulps=ulps, magnitude=on_moduli)


MATMUL_SHAPES = [
    ((5, 7), (7, 3)),
    ((7,), (7,)),
    ((7,), (2, 7, 3)),
    ((2, 1, 3, 4), (5, 4, 18)),
    ((3, 0), (0, 2)),
    ((0, 3), (3,)),
]

RECORDS = [
    products(
        "matmul",
        np.matmul,
        [Sample(Array(*a), Array(*b)) for a, b in MATMUL_SHAPES],
        (
            Bad(ValueError, r"3, 64.*67, 3", Sample(Array(3, 64), Array(67, 3))),
            Bad(ValueError, r"2.*3", Sample(Array(2, 4, 4), Array(3, 4, 4))),
            Bad(ValueError, "shape", Sample(Array(), Array(3))),
        ),
    ),
    products(
        "einsum",
        np.einsum,
        [
            Sample("bixy,ioxy->boxy", Array(2, 3, 4, 5), Array(3, 6, 4, 5)),
            Sample("ii", Array(4, 4)),
            Sample("...ii->...i", Array(2, 3, 3)),
            Sample("aA, Ab ,bc", Array(2, 3), Array(3, 4), Array(4, 5)),
            Sample(",i->i", Array(), Array(3)),
            Sample("ij,jk", Array(2, 0), Array(0, 3)),
        ],
        (
            Bad(ValueError, "3.*4", Sample("i,i", Array(3), Array(4))),
            Bad(ValueError, "operand", Sample("i,i", Array(3))),
            Bad(TypeError, "equation must be a string", Sample(Array(3))),
        ),
    ),
    products(
        "linalg.matrix_power",
        np.linalg.matrix_power,
        [Sample(Array(2, 3, 3), 3), Sample(Array(4, 4), 0), Sample(Array(4, 4), 1), Sample(Array(0, 2, 2), 2)],
        (Bad(ValueError, "n is -1", Sample(Array(3, 3), -1)), Bad(ValueError, "2, 3", Sample(Array(2, 3), 2))),
    ),
    Record(
        "linalg.norm",
        np.linalg.norm,
        ALL,
        [
            Sample(Array(4, 5, 6), axis=1),
            Sample(Array(4, 5, 6)),
            Sample(Array(4, 5), "fro"),
            *(Sample(Array(4, 5), order, axis=-1, keepdims=True) for order in (0, 1, 2, 3, np.inf, -np.inf)),
            *(Sample(Array(3, 4, 5), order, axis=(2, 0)) for order in (1, -1, np.inf)),
            Sample(Array(0)),
            Sample(Array()),
        ],
        (
            *BAD_AXES,
            Bad(ValueError, "'nuc'", Sample(Array(3, 3), "nuc")),
            Bad(ValueError, "two axes", Sample(Array(3), "fro")),
        ),
        inexact_real_part,
        (-4, 4),
        ulps=8,
        complex_ulps=8,
    ),
]
