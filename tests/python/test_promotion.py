"""The dtypes of results, and casts."""

import itertools
import math

import numpy as np
import pytest
import suanzi as sz
from support.dtypes import ALL, COMPLEX, FLOATS, INEXACT, INTEGERS, complexified, kind, promoted
from support.running import noting
from support.values import assert_same_bits, assert_within, special_values, widen


def test_every_pair_of_dtypes(device):
    for a, b in itertools.product(ALL, repeat=2):
        with noting(a, b):
            x, y = sz.ones(2, a, device=device), sz.ones((), b, device=device)
            assert sz.promote(a, b) == (x * y).dtype == sz.concat([x, y[None]]).dtype == promoted(a, b)
            assert (x * y).tolist() == [1, 1]


@pytest.mark.parametrize("dtype", ALL)
def test_python_numbers_are_weak_and_numpy_scalars_are_not(dtype, device):
    x = sz.ones(2, dtype, device=device)
    for number, default in [(True, "bool"), (1, "int64"), (1.0, "float64"), (1 + 0j, "complex128")]:
        later = complexified(dtype) if dtype in FLOATS else default
        assert (x * number).dtype == (number * x).dtype == (dtype if kind(default) <= kind(dtype) else later)
        for strong in (np.dtype(default).type(number), np.array(number), [number], sz.asarray(number)):
            assert (x * strong).dtype == (strong * x).dtype == promoted(dtype, default)


def test_no_result_is_weak():
    for result in (sz.add(1.0, 1), sz.real(2.0), sz.reshape(2.0, ()), sz.to_device(2.0, "cpu"), sz.squeeze(2.0)):
        assert (result * sz.ones(1, sz.float32)).dtype == sz.float64
    zero = sz.to_device(0, "cpu")
    zero += 5
    assert sz.add(0, 0).item() == 0


@pytest.mark.parametrize(("dtype", "number"), [("int8", 128), ("uint8", -1), ("int64", 2**63), ("uint32", 2**32)])
def test_a_python_integer_that_does_not_fit(dtype, number, device):
    x = sz.ones(2, dtype, device=device)
    for attempt in (
        lambda: x + number,
        lambda: x.fill(number),
        lambda: sz.full(1, number, dtype),
        lambda: sz.asarray([number], dtype),
    ):
        with pytest.raises(ValueError, match=dtype):
            attempt()
    assert x.tolist() == [1, 1]
    assert (x < number).tolist() == [number > 1] * 2


def test_large_integers_stay_exact(device):
    assert sz.asarray([2**64 - 1, 1], sz.uint64).tolist() == [2**64 - 1, 1]
    assert (sz.zeros(1, sz.uint64, device=device) + (2**64 - 1)).item() == 2**64 - 1
    signed, unsigned = sz.asarray([-1, 2**63 - 1], device=device), sz.full(2, 2**63, sz.uint64, device=device)
    assert (signed < unsigned).tolist() == [True, True]
    assert (sz.ones(1, device=device) * math.factorial(25)).item() == float(math.factorial(25))
    assert sz.asarray(10**30, sz.float64).item() == sz.asarray([10**30], sz.complex128).item() == 1e30
    with pytest.raises(ValueError, match="too large"):
        sz.ones(1) * 10**400


@pytest.mark.parametrize("source", INEXACT)
def test_floats_saturate_to_integers(source, device):
    edges = np.array(
        [
            2.0**bits * sign + offset
            for bits in (7, 8, 15, 16, 31, 32, 63, 64)
            for sign in (1, -1)
            for offset in (-1, -0.5, 0)
        ]
    )
    with np.errstate(over="ignore"):
        x = np.concatenate([special_values("float32"), edges, np.nextafter(edges, 0), [-0.9, 0.9, -1.9]]).astype(source)
    for target in INTEGERS:
        info = np.iinfo(target)
        want = [0 if np.isnan(v) else int(min(max(float(v), info.min), info.max)) for v in widen(x).real]
        with noting(target):
            assert_within(sz.astype(sz.asarray(x, device=device), target), np.array(want, target), 0, inputs=[x])
    assert sz.asarray([np.nan, 1e10, -1.9], sz.int8).tolist() == [0, 127, -1]


@pytest.mark.parametrize("source", [name for name in ALL if name not in COMPLEX])
def test_other_casts_of_extreme_values(source, device):
    x = special_values(source)
    on_device = sz.asarray(x, device=device)
    for target in INEXACT:
        with noting(target):
            assert_within(on_device.astype(target), widen(x), 0.5, inputs=[x])
    assert_same_bits(on_device.astype(sz.bool), widen(x) != 0)
    for target in INTEGERS if source in INTEGERS else ():
        assert_same_bits(on_device.astype(target), x.astype(target))


def test_narrowing_rounds_once(device):
    # Each lies just above a tie of the target, and on the tie once rounded to float32.
    assert sz.asarray([1 + 2.0**-11 + 2.0**-40], device=device).astype(sz.float16).item() == 1 + 2.0**-10
    assert sz.asarray([1 + 2.0**-8 + 2.0**-40], device=device).astype(sz.bfloat16).item() == 1 + 2.0**-7
    assert sz.asarray([2**40 + 2**32 + 1], device=device).astype(sz.bfloat16).item() == 2**40 + 2**33


def test_sums_take_a_dtype(device):
    x = sz.full(300, 100, sz.int8, device=device)
    assert (x.sum().item(), x.sum(dtype=sz.int8).item(), x.cumsum(dtype="float32")[-1].item()) == (30_000, 48, 30_000)
