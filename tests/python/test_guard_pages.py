"""Every operator, on arrays that touch an unreadable page. Reading or writing past one ends the process."""

import numpy as np
import pytest
from records import RECORDS
from support.layouts import FENCED, place
from support.running import Trial, arguments_of, map_arrays, noting
from support.values import draw

DTYPES = ("bool", "uint8", "float16", "float32", "int64", "float64", "complex64", "complex128")


def cases(record, dtype, rng):
    for sample in record.samples:
        yield arguments_of(record, sample, dtype, rng)
    if record.elementwise:
        for length in (1, 3, 15, 17, 63, 65, 1025):
            arguments = arguments_of(record, record.samples[0], dtype, rng)
            yield map_arrays(lambda array, length=length: np.resize(array, length), arguments, np.ndarray)


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record.name)
def test_no_operator_leaves_its_arrays(record, rng):
    for dtype in (name for name in DTYPES if name in record.dtypes):
        for arguments in cases(record, dtype, rng):
            for layout in FENCED:
                with noting(dtype, layout):
                    trial = Trial(record, dtype, arguments, "cpu", (layout,))
                    result = trial.run()
                    if record.takes_out:
                        result = trial.run(out=place(draw(rng, result.shape, result.dtype.name), layout, "cpu").view)
            trial.check(result)
