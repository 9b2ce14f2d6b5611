import numpy as np
from support.dtypes import ALL

from records.record import Array, Bad, Record, Sample

MODES = ("constant", "reflect", "symmetric", "edge", "wrap")


def pad(x, pad_width, mode="constant", **value):
    return np.pad(x, pad_width, mode, **value) if x.ndim > 0 else x


def image_pad(name, count, mode):
    def reference(x, padding):
        pairs = list(zip(padding[::2], padding[1::2], strict=True))
        return np.pad(x, [(0, 0)] * (x.ndim - count) + pairs[::-1], mode)

    sides, ones = (4, 3, 6)[-count:], [1] * (2 * count)
    samples = [
        Sample(Array(2, 3, *sides), [1, 5, 2, 0, 3, 1][: 2 * count]),
        Sample(Array(2, *sides), ones),
        Sample(Array(1, *sides), [0] * (2 * count)),
        Sample(Array(40, *[2] * count), ones),
        Sample(Array(0, 3, *sides), ones),
    ]
    bad = [
        Bad(ValueError, "negative", Sample(Array(2, *sides), [-1, *ones[1:]])),
        Bad(ValueError, f"{2 * count} values", Sample(Array(2, *sides), [1])),
        Bad(ValueError, f"{2 * count} values", Sample(Array(2, *sides), [*ones, 1, 1])),
        Bad(ValueError, "rank", Sample(Array(*sides), ones)),
        Bad(ValueError, "rank", Sample(Array(1, 1, 1, *sides), ones)),
        Bad(ValueError, "empty", Sample(Array(0, *sides), ones)),
        Bad(ValueError, "empty", Sample(Array(1, 0, *sides), ones)),
        Bad(ValueError, "empty", Sample(Array(1, 1, *sides[1:], 0), ones)),
        Bad(TypeError, "padding must be an integer", Sample(Array(2, *sides), [1.0, *ones[1:]])),
    ]
    if mode == "reflect":
        for side in range(2 * count):
            widths = [*ones[:side], sides[-1 - side // 2], *ones[side + 1 :]]
            bad.append(Bad(ValueError, "less than", Sample(Array(2, *sides), widths)))
    else:
        samples.append(Sample(Array(2, *sides), [9] * (2 * count)))
    return Record(f"{name}{count}d", reference, ALL, samples, tuple(bad))


RECORDS = [
    Record(
        "pad",
        pad,
        ALL,
        [
            *(Sample(Array(3, 4, 5), [(1, 2), (0, 3), (4, 1)], mode) for mode in MODES),
            *(Sample(Array(3, 1), (7, 11), mode) for mode in MODES),
            Sample(Array(6), 2, constant_values=1),
            Sample(Array(2, 3), [[1], [2]], constant_values=1),
            Sample(Array(0, 2), 1),
            Sample(Array(0, 2), [(0, 0), (1, 1)], "wrap"),
            Sample(Array(), 1),
        ],
        (
            Bad(ValueError, "negative", Sample(Array(3), (1, -1))),
            Bad(ValueError, "pad_width", Sample(Array(3, 3), [(1, 1)] * 3)),
            Bad(TypeError, "pad_width", Sample(Array(3), 1.5)),
            Bad(ValueError, "'mean'.*'wrap'", Sample(Array(3), 1, "mean")),
            Bad(ValueError, "empty", Sample(Array(0), 1, "edge")),
            Bad(ValueError, "one number", Sample(Array(3), 1, constant_values=(1, 2))),
            Bad(ValueError, "overflow", Sample(Array(3), 2**62)),
        ),
    ),
    *(image_pad("reflection_pad", count, "reflect") for count in (1, 2, 3)),
    *(image_pad("replication_pad", count, "edge") for count in (1, 2, 3)),
]
