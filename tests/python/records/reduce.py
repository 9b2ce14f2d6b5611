import numpy as np
from support.dtypes import ALL, ORDERED, boolean, inexact, inexact_real_part, summed

from records.record import Array, Bad, Record, Sample

SAMPLES = [
    Sample(Array(4, 5, 6), axis=1),
    Sample(Array(4, 5, 6)),
    Sample(Array(4, 5, 6), axis=(0, -1), keepdims=True),
    Sample(Array(3, 70), axis=-1),
    Sample(Array(70, 3), axis=0),
    Sample(Array(2, 3), axis=()),
    Sample(Array(0, 3), axis=1),
    Sample(Array()),
]
OVER_NOTHING = [Sample(Array(0, 3), axis=0), Sample(Array(0))]
BAD_AXES = (
    Bad(IndexError, "axis", Sample(Array(2, 3), axis=2)),
    Bad(ValueError, "axis", Sample(Array(2, 3), axis=-3)),
    Bad(ValueError, "ax[ie]s", Sample(Array(2, 3), axis=(1, -1))),
    Bad(TypeError, "axis must be", Sample(Array(2, 3), axis=1.0)),
)


def on_moduli(function):
    """What a sum's error is relative to."""
    return lambda x, *args, **kwargs: function(np.abs(x), *args, **kwargs)


def summing(name, reference, samples, bad, result=summed, ulps=4):
    return Record(
        name, reference, ALL, samples, bad, result, ulps=ulps, complex_ulps=ulps, magnitude=on_moduli(reference)
    )


def mean_square(x, correction=0, ddof=0, **axes):
    """The rounding of the mean shows at this scale where the elements are nearly equal."""
    return np.mean(np.abs(x) ** 2, **axes)


def spread(name, reference, magnitude):
    samples = [*SAMPLES, Sample(Array(4, 5), axis=0, correction=1), Sample(Array(4, 5), ddof=1)]
    return Record(
        name, reference, ALL, samples, BAD_AXES, inexact_real_part, (-4, 4), ulps=8, complex_ulps=8, magnitude=magnitude
    )


def extreme(name, reference):
    empty = tuple(Bad(ValueError, "empty", sample) for sample in OVER_NOTHING)
    return Record(name, reference, ORDERED, SAMPLES, BAD_AXES + empty)


def trace(x, offset=0, axis1=-2, axis2=-1):
    return np.trace(x, offset, axis1, axis2)


RECORDS = [
    summing("sum", np.sum, SAMPLES + OVER_NOTHING, BAD_AXES),
    summing("mean", np.mean, SAMPLES, BAD_AXES, inexact),
    # Each of up to 120 factors adds a rounding.
    Record("prod", np.prod, ALL, SAMPLES + OVER_NOTHING, BAD_AXES, summed, (0.5, 1.25), ulps=64, complex_ulps=128),
    spread("var", np.var, mean_square),
    spread("std", np.std, lambda x, **options: np.sqrt(mean_square(x, **options))),
    extreme("max", np.max),
    extreme("min", np.min),
    Record("any", np.any, ALL, SAMPLES + OVER_NOTHING, BAD_AXES, boolean, (0, 1)),
    Record("all", np.all, ALL, SAMPLES + OVER_NOTHING, BAD_AXES, boolean, (0, 5)),
    summing(
        "trace",
        trace,
        [Sample(Array(3, 4, 5)), Sample(Array(4, 4)), Sample(Array(3, 4, 5), -1, 0, 2), Sample(Array(2, 2), 5)],
        (Bad(ValueError, "two axes", Sample(Array(3))), Bad(ValueError, "ax[ie]s", Sample(Array(3, 3), 0, 1, 1))),
    ),
    summing(
        "cumulative_sum",
        np.cumulative_sum,
        [
            Sample(Array(4, 5, 6), axis=1),
            Sample(Array(37)),
            Sample(Array(3, 20), axis=-1, include_initial=True),
            Sample(Array(0, 3), axis=0, include_initial=True),
            Sample(Array()),
        ],
        (Bad(ValueError, "axis", Sample(Array(2, 3))), BAD_AXES[0]),
        ulps=8,
    ),
]
