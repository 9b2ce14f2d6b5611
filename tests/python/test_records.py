"""Every operator against its record. `pytest --device cuda:0` runs these on a GPU."""

import re
from inspect import isbuiltin

import numpy as np
import pytest
import suanzi as sz
from records import RECORDS
from support.dtypes import ALL, COMPLEX, INEXACT, kind
from support.layouts import LAYOUTS, WRITABLE, place
from support.running import Trial, arguments_of, map_arrays, noting, parts
from support.values import assert_same_bits, assert_within, draw, special_values, widen

# Either side of one, two and four vectors of every width, and of the unrolled loops and tiles above them.
LENGTHS = sorted({*range(1, 10), *(2**n + offset for n in (4, 5, 6, 7, 8, 10, 12) for offset in (-1, 0, 1))})


def for_records(wanted=lambda record: True):
    return pytest.mark.parametrize("record", [*filter(wanted, RECORDS)], ids=lambda record: record.name)


def one_of_each_size(record):
    """Strides are handled by element size and kind, so these dtypes stand for the rest."""
    return [
        name
        for name in ("bool", "uint8", "float16", "int32", "float32", "float64", "complex128")
        if name in record.dtypes
    ]


def usual_dtype(record):
    return next(name for name in ("float32", "int32", "complex64") if name in record.dtypes)


def arrays_in(arguments):
    found = []
    map_arrays(found.append, arguments, np.ndarray)
    return found


def first_trial(record, dtype, rng, device, **options):
    return Trial(record, dtype, arguments_of(record, record.samples[0], dtype, rng), device, **options)


def raises_naming(record, error, cause):
    return pytest.raises(error, match=rf"(?s)^{re.escape(record.name.split('.')[-1])}: .*{cause}")


def test_every_operator_has_a_record():
    queries = {"device_count", "is_complex", "promote", "simd_target", "synchronize", "thread_count", "version"}
    without_values = {"asarray", "empty", "empty_like", "from_dlpack", "stop_gradient", "to_device"}
    # test_record_kinds.py applies every record to these.
    without_values |= {"dequantize", "from_int_repr", "quantize", "to_dense"}
    functions = {name for name in sz.__all__ if isbuiltin(getattr(sz, name))}
    functions |= {f"linalg.{name}" for name in sz.linalg.__all__ if name not in functions}
    functions |= {f"fft.{name}" for name in sz.fft.__all__}
    assert sorted(record.name for record in RECORDS) == sorted(functions - queries - without_values)


@for_records()
def test_values_in_every_dtype(record, rng, device):
    for dtype in record.dtypes:
        for sample in record.samples:
            with noting(dtype, sample):
                trial = Trial(record, dtype, arguments_of(record, sample, dtype, rng), device, as_tensor=True)
                trial.check(trial.run())
                trial.assert_inputs_untouched()


@for_records(lambda record: not record.creates)
def test_other_dtypes_are_refused(record, rng, device):
    for dtype in ALL:
        with noting(dtype):
            trial = first_trial(record, dtype, rng, device)
            if dtype in record.dtypes:
                assert parts(trial.run())[0].dtype == trial.result_dtype()
            else:
                with raises_naming(record, TypeError, rf"\b{dtype}\b.*must be"):
                    trial.run()


@for_records(lambda record: record.elementwise)
def test_special_values(record, rng, device):
    for dtype in (name for name in record.dtypes if name not in COMPLEX):
        for sample in (sample for sample in record.samples if sample.args[0].shape == record.samples[0].args[0].shape):
            arguments = arguments_of(record, sample, dtype, rng)
            columns = [special_values(array.dtype.name) for array in arrays_in(arguments)]
            grids = iter(np.meshgrid(*(column[:: 1 if len(columns) < 3 else 2] for column in columns)))
            with noting(dtype, sample):
                trial = Trial(
                    record, dtype, map_arrays(lambda _, grids=grids: next(grids), arguments, np.ndarray), device
                )
                got = trial.run()
                if got.dtype.kind == "c":
                    # Only finite operands say what both parts are.
                    finite = np.logical_and.reduce([np.isfinite(widen(placed.values)) for placed in trial.inputs])
                    assert_within(np.asarray(got)[finite], trial.expected()[0][finite], record.complex_ulps)
                    continue
                trial.check(got)
                if got.dtype.kind == "f" and record.zero_signs:
                    got, want = widen(got), trial.expected()[0]
                    signs = [np.signbit(values) & (got == 0) & (want == 0) for values in (got, want)]
                    assert_within(*signs, 0, inputs=[placed.values for placed in trial.inputs])


@for_records(lambda record: not record.creates)
def test_strides(record, rng, device):
    for turn, dtype in enumerate(one_of_each_size(record)):
        for i, layout in enumerate(LAYOUTS[1:]):
            # The first sample meets every layout, and the others take turns.
            for sample in (record.samples[0], record.samples[(1 + i + turn) % len(record.samples)]):
                layouts = (layout, LAYOUTS[(i + turn) % len(LAYOUTS)])
                with noting(dtype, sample, layouts):
                    trial = Trial(record, dtype, arguments_of(record, sample, dtype, rng), device, layouts)
                    trial.check(trial.run())


@for_records(lambda record: record.elementwise)
def test_an_element_has_the_same_bits_wherever_it_is(record, rng, device):
    period = 7
    for dtype in record.dtypes:
        arguments = arguments_of(record, record.samples[-1 if record.samples[-1].kwargs else 0], dtype, rng)

        def repeated(length, layout="dense", dtype=dtype, arguments=arguments):
            cycles = map_arrays(lambda array: np.resize(array.ravel()[:period], length), arguments, np.ndarray)
            return Trial(record, dtype, cycles, device, (layout,)).run()

        want = np.asarray(repeated(period))
        for length in LENGTHS if dtype in one_of_each_size(record) else LENGTHS[1::5]:
            with noting(dtype, length):
                assert_same_bits(repeated(length), np.resize(want, length))
        for layout in ("offset", "stepped", "reversed"):
            with noting(dtype, layout):
                assert_same_bits(repeated(131, layout), np.resize(want, 131))


@for_records(lambda record: record.takes_out)
def test_out_receives_the_result_and_nothing_else_changes(record, rng, device):
    for turn, dtype in enumerate(one_of_each_size(record)):
        for i, layout in enumerate(WRITABLE):
            sample = record.samples[0 if (i + turn) % 2 else (i + turn) // 2 % len(record.samples)]
            with noting(dtype, sample, layout):
                trial = Trial(record, dtype, arguments_of(record, sample, dtype, rng), device)
                want = np.asarray(trial.run())
                out = place(draw(rng, want.shape, want.dtype.name), layout, device)
                assert trial.run(out=out.view) is out.view
                if record.elementwise:
                    assert_same_bits(out.view, want)
                else:
                    trial.check(out.view)
                out.assert_surroundings_untouched()
                trial.assert_inputs_untouched()


@for_records(lambda record: record.takes_out)
def test_out_of_another_dtype(record, rng, device):
    trial = first_trial(record, usual_dtype(record), rng, device)
    want = np.asarray(trial.run())
    for dtype in ALL:
        with noting(dtype):
            out = place(draw(rng, want.shape, dtype), "stepped", device)
            if kind(dtype) < kind(want.dtype.name):
                with raises_naming(record, TypeError, f"out is {dtype}"):
                    trial.run(out=out.view)
                assert_same_bits(out.view, out.values)
            else:
                trial.run(out=out.view)
                assert_within(out.view, want if dtype in INEXACT else want.astype(dtype), 1)
            out.assert_surroundings_untouched()


@for_records(lambda record: record.takes_out)
def test_an_out_that_overlaps_an_input_gives_the_result_of_reading_first(record, rng, device):
    dtype = usual_dtype(record)
    arguments = arguments_of(record, record.samples[0], dtype, rng)
    if record.elementwise:
        arguments = map_arrays(lambda array: np.resize(array, (70, 301)), arguments, np.ndarray)
    want = np.asarray(Trial(record, dtype, arguments, device).run())
    if kind(want.dtype.name) > kind(dtype):
        dtype = want.dtype.name  # The input is then the real part of the shared memory.

    for position, array in enumerate(arrays_in(arguments)):
        if array.dtype != usual_dtype(record):
            continue
        for shift, step in [(0, 1), (1, 1), (-1, 1), (array.size // 2, 1), (0, -1)]:
            with noting(position, shift, step):
                memory = sz.zeros(2 * (array.size + want.size) + 2, dtype, device=device)
                trial = Trial(record, array.dtype.name, arguments, device)
                trial.inputs[position].view = memory.real[1 : 1 + array.size].reshape(array.shape)
                trial.inputs[position].view[...] = array
                out = memory[1 + shift : 1 + shift + want.size][::step].reshape(want.shape)
                trial.run(out=out)
                assert_within(out, want, 0 if record.elementwise else record.ulps)


@for_records(lambda record: record.takes_out)
def test_a_bad_out_is_refused_and_left_alone(record, rng, device):
    dtype = usual_dtype(record)
    trial = first_trial(record, dtype, rng, device)
    want = np.asarray(trial.run())

    def refused(out, error, cause):
        before = np.array(out)
        with raises_naming(record, error, cause):
            trial.run(out=out)
        assert_same_bits(out, before)

    values = draw(rng, want.shape, want.dtype.name)
    refused(place(values[..., 1:], "dense", device).view, ValueError, "shape")
    refused(place(values, "broadcast", device).view, ValueError, "out is read-only")
    refused(values.tolist(), TypeError, "out must be")
    if device == "cpu":
        refused(
            np.lib.stride_tricks.as_strided(values, strides=(0, *values.strides[1:])), ValueError, "overlaps itself"
        )
        if values.itemsize > 1:
            refused(values.astype(values.dtype.newbyteorder()), ValueError, "swapped")


@for_records(lambda record: record.bad)
def test_bad_input_is_refused_and_changes_nothing(record, rng, device):
    dtype = usual_dtype(record)
    for bad in record.bad:
        with noting(bad.sample):
            trial = Trial(record, dtype, arguments_of(record, bad.sample, dtype, rng), device)
            with raises_naming(record, bad.error, bad.cause):
                trial.run()
            trial.assert_inputs_untouched()
            if record.takes_out:
                shape = trial.inputs[0].values.shape if trial.inputs else (3,)
                out = place(draw(rng, shape, "complex128"), "dense", device)
                with pytest.raises((bad.error, ValueError)):
                    trial.run(out=out.view)
                assert_same_bits(out.view, out.values)


@for_records(lambda record: not record.creates)
def test_views_share_memory_and_other_results_do_not(record, rng, device):
    dtype = "complex64" if record.is_view and "complex64" in record.dtypes else usual_dtype(record)
    for sample in record.samples[:1] if record.is_view else record.samples:
        with noting(sample):
            trial = Trial(record, dtype, arguments_of(record, sample, dtype, rng), device, as_tensor=True)
            results = parts(trial.run())
            before = [np.array(result).tobytes() for result in results]
            for placed in trial.inputs:
                placed.view[...] = 1
            after = [np.array(result).tobytes() for result in results]
            assert (before != after) == record.is_view
