import numpy as np
from support.dtypes import ALL, FLOATS, ORDERED, complexified, real_part

from records.record import ROUNDED, Array, Bad, Record, Sample


def real_signal(dtype):
    return real_part(complexified(dtype))


def transform(name, samples, bad):
    function = getattr(np.fft, name)

    def reference(x, *args, **kwargs):
        # NumPy takes `s` only with `axes`.
        if name[-1] == "n" and args and "axes" not in kwargs:
            kwargs["axes"] = range(-len(args[0]), 0)
        return function(x, *args, **kwargs)

    def largest(*args, **kwargs):
        return np.abs(reference(*args, **kwargs)).max(initial=0)

    dtypes = ORDERED if name.startswith("r") else ALL
    result = real_signal if name.startswith("ir") else complexified
    return Record(f"fft.{name}", reference, dtypes, samples, bad, result, (-4, 4), 4, 4, largest)


BAD_NORM = Bad(ValueError, "norm is 'unit'", Sample(Array(3, 4), norm="unit"))
ONE_AXIS = (
    [
        Sample(Array(3, 12)),
        Sample(Array(7, 2, 3), axis=0, norm="ortho"),
        Sample(Array(2, 5), 9, norm="forward"),
        Sample(Array(10, 3), 6, 0),
        Sample(Array(3), 1),
        Sample(Array(0, 4)),
    ],
    (
        Bad(ValueError, "n is 0", Sample(Array(4), 0)),
        Bad(ValueError, "n is -1", Sample(Array(4), -1)),
        Bad(ValueError, "axis 1 has length 0", Sample(Array(3, 0))),
        Bad(ValueError, "axis", Sample(Array(3, 4), axis=2)),
        Bad(ValueError, "axis", Sample(Array())),
        BAD_NORM,
    ),
)
BAD_LENGTHS = (
    Bad(ValueError, r"s is .*3, 0", Sample(Array(3, 4), (3, 0))),
    Bad(ValueError, "each of 2 axes", Sample(Array(3, 4), (3, 4, 5))),
    Bad(ValueError, "1", Sample(Array(3, 4), axes=(1, -1))),
    BAD_NORM,
)
TWO_AXES = (
    [Sample(Array(2, 5, 6)), Sample(Array(4, 3, 5), (3, 7), (2, 0), "ortho"), Sample(Array(0, 1, 2))],
    (*BAD_LENGTHS, Bad(ValueError, "axis", Sample(Array(4)))),
)
ANY_AXES = (
    [
        Sample(Array(3, 4, 5)),
        Sample(Array(2, 3, 1, 2, 3), norm="ortho"),
        Sample(Array(2, 3, 4), (2, 5), norm="forward"),
        Sample(Array(4, 3), axes=(0,)),
    ],
    BAD_LENGTHS,
)
SHIFTS = [Sample(Array(4, 5)), Sample(Array(3, 4, 5), (0, -1)), Sample(Array(7), 0), Sample(Array(0, 2))]


def frequencies(name):
    def reference(n, d=1):
        return getattr(np.fft, name)(n, 1 / n).round() / (n * np.longdouble(d))

    samples = [Sample(8), Sample(7, 0.1), Sample(1), Sample(2, -3.0)]
    bad = (Bad(ValueError, "n is 0", Sample(0)), Bad(ValueError, "d is 0", Sample(4, 0)))
    options = {"takes_out": False, "creates": True, "takes_dtype": True}
    return Record(f"fft.{name}", reference, FLOATS, samples, bad, ulps=1 + ROUNDED, **options)


RECORDS = [
    *(
        transform(name + suffix, *cases)
        for name in ("fft", "ifft", "rfft", "irfft")
        for suffix, cases in (("", ONE_AXIS), ("2", TWO_AXES), ("n", ANY_AXES))
    ),
    *(
        Record(
            f"fft.{name}",
            getattr(np.fft, name),
            ALL,
            SHIFTS,
            (Bad(ValueError, "axis", Sample(Array(3, 4), 2)),),
            takes_out=False,
        )
        for name in ("fftshift", "ifftshift")
    ),
    frequencies("fftfreq"),
    frequencies("rfftfreq"),
]
