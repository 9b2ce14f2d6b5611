"""Turns a record's sample into a call of the operator and of its reference."""

from contextlib import contextmanager
from operator import attrgetter

import numpy as np
import suanzi as sz
from records.record import Array

from support.dtypes import HALVES, INEXACT, inexact
from support.layouts import Placed, place
from support.values import assert_within, draw, widen


@contextmanager
def noting(*context):
    """Adds the case of a loop to a failure's report."""
    try:
        yield
    except BaseException as error:
        error.add_note("with " + ", ".join(map(str, context)))
        raise


def parts(result):
    return list(result) if isinstance(result, tuple | list) else [result]


def map_arrays(function, value, array_type):
    if isinstance(value, array_type):
        return function(value)
    if isinstance(value, list | tuple):
        return type(value)(map_arrays(function, item, array_type) for item in value)
    if isinstance(value, dict):
        return {name: map_arrays(function, item, array_type) for name, item in value.items()}
    return value


def arguments_of(record, sample, dtype, rng):
    """(args, kwargs), with NumPy arrays."""

    def make(array):
        return array.adjust(draw(rng, array.shape, array.dtype or dtype, array.domain or record.domain))

    return map_arrays(make, (sample.args, sample.kwargs), Array)


class Trial:
    """One call, with its arrays laid out on a device. The layouts are dealt out to the arrays in turn."""

    def __init__(self, record, dtype, arguments, device, layouts=("dense",), as_tensor=False):
        self.record, self.dtype, self.device, self.inputs = record, dtype, device, []

        def lay_out(values):
            layout = layouts[len(self.inputs) % len(layouts)]
            layout = "dense" if layout == "broadcast" and not record.takes_repeats else layout
            self.inputs.append(place(values, layout, device, as_tensor))
            return self.inputs[-1]

        self.placed = map_arrays(lay_out, arguments, np.ndarray)

    def _mapped(self, function):
        return map_arrays(function, self.placed, Placed)

    def run(self, **extra):
        args, kwargs = self._mapped(lambda placed: placed.view)
        if self.record.creates:
            extra["device"] = self.device
        if self.record.takes_dtype:
            extra["dtype"] = self.dtype
        return attrgetter(self.record.name)(sz)(*args, **{**kwargs, **extra})

    def result_dtype(self):
        asked = self.placed[1].get("dtype")
        return asked or self.record.result(self.dtype)

    def _evaluate(self, function):
        def precise(placed):
            dtype = placed.values.dtype.name
            if dtype == self.dtype and self.record.result(dtype) in INEXACT:
                return widen(placed.values.astype(inexact(dtype)))
            return widen(placed.values) if dtype in INEXACT else placed.values

        args, kwargs = self._mapped(precise)
        with np.errstate(all="ignore"):
            return parts(function(*args, **kwargs))

    def expected(self):
        return self._evaluate(self.record.reference)

    def check(self, result):
        record, dtype, expected = self.record, self.result_dtype(), self.expected()
        magnitudes = self._evaluate(record.magnitude) if record.magnitude else [None] * len(expected)
        ulps = record.complex_ulps if "complex" in dtype + self.dtype else record.ulps
        if dtype in HALVES:
            ulps = min(ulps, 1)
        shown = [placed.values for placed in self.inputs] if record.elementwise else ()
        for got, want, magnitude in zip(parts(result), expected, magnitudes, strict=True):
            assert got.dtype == dtype
            assert got.device == self.device
            assert_within(got, want, ulps, magnitude, shown)

    def assert_inputs_untouched(self):
        for placed in self.inputs:
            assert np.asarray(placed.view).tobytes() == placed.values.tobytes()
            placed.assert_surroundings_untouched()
