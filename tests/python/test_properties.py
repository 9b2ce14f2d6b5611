"""Operators agree with NumPy over random shapes, strides, dtypes, broadcasts, axes and widths."""

from dataclasses import replace

import numpy as np
import suanzi as sz
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from records import RECORDS
from records.padding import MODES
from support.dtypes import ALL, INEXACT, INTEGERS, kind, promoted
from support.layouts import WRITABLE, place
from support.running import Trial
from support.strategies import axes_of, axis_of, broadcastable_to, generators, layouts, shapes
from support.values import assert_same_bits, assert_within, draw, widen

BY_NAME = {record.name: record for record in RECORDS}
ELEMENTWISE = ["negative", "abs", "elu", "isnan", "copy", "add", "subtract", "multiply", "maximum", "less", "complex"]


def records(*names):
    return st.sampled_from([BY_NAME[name] for name in names])


def check(data, device, name_or_record, make_arguments):
    """Runs an operator with random layouts for its arrays and, half the time, for `out`."""
    record = BY_NAME.get(name_or_record) if isinstance(name_or_record, str) else name_or_record
    dtype, rng = data.draw(st.sampled_from(record.dtypes)), data.draw(generators)

    def array(shape, other_dtype=None, domain=record.domain):
        return draw(rng, shape, other_dtype or dtype, domain)

    trial = Trial(record, dtype, make_arguments(array), device, data.draw(layouts))
    result = trial.run()
    if record.takes_out and data.draw(st.booleans()):
        out = place(array(result.shape, result.dtype.name), data.draw(st.sampled_from(WRITABLE)), device)
        result = trial.run(out=out.view)
        out.assert_surroundings_untouched()
    trial.check(result)
    trial.assert_inputs_untouched()


@settings(max_examples=2 * settings().max_examples)
@given(data=st.data(), record=records(*ELEMENTWISE, "clip"), shape=shapes())
def test_elementwise_operators_broadcast(device, data, record, shape):
    operand_shapes = [data.draw(broadcastable_to(shape)) for _ in record.samples[0].args]
    check(data, device, record, lambda array: ([array(each) for each in operand_shapes], {}))


@given(data=st.data(), shape=shapes(), a=st.sampled_from(ALL), b=st.sampled_from(ALL), rng=generators, where=layouts)
def test_mixed_dtypes_meet_in_the_promoted_one(device, data, shape, a, b, rng, where):
    condition, x, y = (
        place(draw(rng, data.draw(broadcastable_to(shape)), dtype, (-100, 100)), layout, device)
        for dtype, layout in zip(("bool", a, b), where, strict=True)
    )
    common = promoted(a, b)
    left, right = (widen(z.values) if common in INEXACT else z.values.astype(common) for z in (x, y))
    for got, want in [
        (sz.add(x.view, y.view), left + right),
        (sz.where(condition.view, x.view, y.view), np.where(condition.values, left, right)),
    ]:
        assert got.dtype == common
        assert_within(got, want, 1)


@given(shape=shapes(), source=st.sampled_from(ALL), target=st.sampled_from(ALL), rng=generators, where=layouts)
def test_casts(device, shape, source, target, rng, where):
    x = place(draw(rng, shape, source, (0, 120)), where[0], device)
    values = x.values if kind(target) in (0, 3) else x.values.real
    got = sz.astype(x.view, target)
    assert got.dtype == target
    assert_within(got, widen(values) if target in INEXACT else values.astype(target), 0.71)


@settings(max_examples=2 * settings().max_examples)
@given(data=st.data(), record=records("sum", "sum", "mean", "var", "max", "min", "any", "all"), shape=shapes())
def test_reductions(device, data, record, shape):
    assume(0 not in shape or record.name in ("sum", "any", "all"))
    options = {"axis": data.draw(axes_of(len(shape))), "keepdims": data.draw(st.booleans())}
    # Equal terms, which broadcasting makes, all round the same way within a run of a pairwise sum.
    record = replace(record, ulps=record.ulps and 16, complex_ulps=record.complex_ulps and 16)
    check(data, device, record, lambda array: ([array(shape)], options))


@given(data=st.data(), shape=shapes(min_rank=1))
def test_cumulative_sums(device, data, shape):
    options = {"axis": data.draw(axis_of(len(shape))), "include_initial": data.draw(st.booleans())}
    # Sums of small integers are exact in any order, whatever dtype holds them.
    check(
        data, device, "cumulative_sum", lambda array: ([array(shape, "int8", (0, 3)).astype(array(()).dtype)], options)
    )


@settings(max_examples=2 * settings().max_examples)
@given(data=st.data(), shape=shapes(min_rank=1, min_length=1), mode=st.sampled_from(MODES))
def test_padding(device, data, shape, mode):
    width = st.sampled_from([0, 0, 1, 1, 2, 3, 9, 40])
    widths = [data.draw(st.tuples(width, width)) for _ in shape]
    assume(np.prod([length + sum(pair) for length, pair in zip(shape, widths, strict=True)]) < 600_000)
    check(data, device, "pad", lambda array: ([array(shape), widths, mode], {}))


@given(data=st.data(), shape=shapes(), name=st.sampled_from(["permute_dims", "flip", "reshape", "roll"]))
def test_rearrangements(device, data, shape, name):
    if name == "permute_dims":
        rest = [data.draw(st.permutations(range(len(shape))))]
    elif name == "flip":
        rest = [data.draw(axes_of(len(shape)))]
    elif name == "roll":
        rest = [data.draw(st.integers(-600, 600)), data.draw(axis_of(len(shape))) if shape else None]
    else:
        lengths = data.draw(st.permutations(shape) | st.just(shape))
        cuts = sorted(data.draw(st.lists(st.integers(0, len(shape)), max_size=3)))
        rest = [[int(np.prod(group)) for group in np.split(np.array(lengths, int), cuts)]]
    check(data, device, name, lambda array: ([array(shape), *rest], {}))


@given(data=st.data(), shape=shapes(min_rank=1), count=st.integers(1, 4), name=st.sampled_from(["concat", "stack"]))
def test_joins(device, data, shape, count, name):
    axis = data.draw(axis_of(len(shape)))
    part_shapes = [list(shape) for _ in range(count)]
    for part in part_shapes[1:] if name == "concat" else []:
        part[axis] = data.draw(st.integers(0, 5))
    assume(sum(np.prod(part) for part in part_shapes) < 700_000)
    check(data, device, name, lambda array: ([[array(part) for part in part_shapes], axis], {}))


@given(data=st.data(), shape=shapes(min_rank=1, min_length=1), index_dtype=st.sampled_from(INTEGERS))
def test_take(device, data, shape, index_dtype):
    axis, index_shape = data.draw(axis_of(len(shape))), data.draw(shapes())
    assume(np.prod(shape) // shape[axis] * np.prod(index_shape) < 600_000)
    within = (-shape[axis], shape[axis] - 1)
    record = replace(BY_NAME["take"], reference=lambda x, indices, axis: np.take(x, indices.astype(int), axis))
    check(data, device, record, lambda array: ([array(shape), array(index_shape, index_dtype, within), axis], {}))


@given(data=st.data(), shape=shapes(min_rank=1, min_length=1), rng=generators)
def test_any_overlap_of_input_and_output_reads_first(device, data, shape, rng):
    values = draw(rng, (2 * int(np.prod(shape)) + 2,), "float32")

    def a_view():
        start, step = data.draw(st.integers(0, 2)), data.draw(st.sampled_from([1, 1, 2, -1]))
        order = data.draw(st.permutations(range(len(shape))))
        stored = tuple(shape[axis] for axis in order)
        return lambda memory: memory[start:][::step][: np.prod(shape)].reshape(stored).transpose(np.argsort(order))

    a, b, out = a_view(), a_view(), a_view()
    memory = sz.asarray(values, device=device, copy=True)
    sz.subtract(a(memory), b(memory), out=out(memory))
    out(values)[...] = a(values) - b(values)
    assert_same_bits(memory, values)
