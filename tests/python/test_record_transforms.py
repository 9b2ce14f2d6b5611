"""Every operator under the transforms: jit against eager, vmap against a loop, and derivatives against differences."""

from operator import attrgetter

import numpy as np
import pytest
import suanzi as sz
from records import RECORDS
from support.dtypes import COMPLEX, HALVES, INEXACT
from support.running import Trial, arguments_of, map_arrays, noting, parts
from support.values import draw, widen

# The shapes of their results depend on values, which jit and vmap do not know.
NEEDS_VALUES = {"nonzero"}


def for_records(wanted=lambda record: True):
    chosen = [record for record in RECORDS if wanted(record) and record.name not in NEEDS_VALUES]
    return pytest.mark.parametrize("record", chosen, ids=lambda record: record.name)


class Case:
    """A sample as a function of its arrays."""

    def __init__(self, record, sample, dtype, rng, device):
        self.record, self.device, self.arrays = record, device, []
        self.arguments = arguments_of(record, sample, dtype, rng)
        self.extra = {"device": device} if record.creates else {}
        self.extra |= {"dtype": dtype} if record.takes_dtype else {}
        map_arrays(self.arrays.append, self.arguments, np.ndarray)

    def on_device(self, arrays):
        return [sz.asarray(array, device=self.device) for array in arrays]

    def __call__(self, *arrays):
        rest = iter(arrays)
        args, kwargs = map_arrays(lambda _: next(rest), self.arguments, np.ndarray)
        return parts(attrgetter(self.record.name)(sz)(*args, **{**kwargs, **self.extra}))


def cases(record, dtypes, rng, device):
    """Every sample in the first of the dtypes that the record has, and its first sample in the others."""
    for turn, dtype in enumerate(name for name in dtypes if name in record.dtypes):
        for sample in record.samples[: None if turn == 0 else 1]:
            yield dtype, sample, Case(record, sample, dtype, rng, device)


@for_records()
def test_jit_is_within_the_records_bound(record, rng, device):
    for dtype, sample, case in cases(record, ("float32", "int32", "complex128", "float16", "bool"), rng, device):
        with noting(dtype, sample):
            Trial(record, dtype, case.arguments, device).check(sz.jit(case)(*case.on_device(case.arrays)))


@for_records(lambda record: not record.creates)
def test_vmap_agrees_with_a_loop(record, rng, device):
    for dtype, sample, case in cases(record, ("float64", "int32", "complex128", "bool"), rng, device):
        members = [case.arrays, *(Case(record, sample, dtype, rng, device).arrays for _ in range(2))]
        count = len(case.arrays)
        for mapped in {*((i,) for i in range(count)), tuple(range(count))} - {()}:
            rows = [[(member if i in mapped else case.arrays)[i] for i in range(count)] for member in members]
            stacked = [np.stack([row[i] for row in rows], -1) if i in mapped else rows[0][i] for i in range(count)]
            with noting(dtype, sample, mapped):
                got = sz.vmap(case, [-1 if i in mapped else None for i in range(count)])(*case.on_device(stacked))
                looped = zip(*(case(*case.on_device(row)) for row in rows), strict=True)
                for own, want in zip(got, map(np.stack, looped), strict=True):
                    assert (own.shape, own.dtype) == (want.shape, want.dtype)
                    np.testing.assert_allclose(own, want, rtol=1e-11, atol=1e-11)


class Smooth:
    """A case as a function from its float and complex arrays to its float and complex results."""

    def __init__(self, case):
        self.case = case
        self.places = [i for i, array in enumerate(case.arrays) if array.dtype.name in INEXACT]
        self.point = case.on_device([case.arrays[i] for i in self.places])

    def __call__(self, *arrays):
        given = self.case.on_device(self.case.arrays)
        for place, array in zip(self.places, arrays, strict=True):
            given[place] = array
        return [y for y in self.case(*given) if y.dtype.name in INEXACT]

    def directions(self, rng, tensors):
        return self.case.on_device([draw(rng, x.shape, x.dtype.name, (-1, 1)) for x in tensors])


def inner_product(left, right):
    """Its value, and the size of its terms."""
    terms = np.concatenate([[0], *(np.ravel(widen(a).conj() * widen(b)) for a, b in zip(left, right, strict=True))])
    return terms.real.sum(), np.abs(terms).sum()


differentiable = for_records(lambda record: not record.creates and {*record.dtypes} & {*INEXACT})


@differentiable
def test_reverse_mode_is_the_adjoint_of_forward_mode(record, rng, device):
    for dtype, sample, case in cases(record, ("float64", "complex128", "float32", "bfloat16"), rng, device):
        f = Smooth(case)
        with noting(dtype, sample):
            tangents = f.directions(rng, f.point)
            values, pushed = sz.jvp(f, f.point, tangents)
            assert [(x.shape, x.dtype) for x in pushed] == [(x.shape, x.dtype) for x in values]
            # Outside a function's domain there is nothing to compare.
            inside = [sz.isfinite(y) & sz.isfinite(t) for y, t in zip(values, pushed, strict=True)]
            cotangents = [sz.where(ok, c, 0) for ok, c in zip(inside, f.directions(rng, values), strict=True)]
            pulled = sz.vjp(f, *f.point)[1](cotangents)
            assert [(x.shape, x.dtype) for x in pulled] == [(x.shape, x.dtype) for x in f.point]
            forward, size = inner_product(
                cotangents, [sz.where(ok, t, 0) for ok, t in zip(inside, pushed, strict=True)]
            )
            reverse, other_size = inner_product(pulled, tangents)
            coarsest = {x.dtype.name for x in (*values, *f.point)}
            tolerance = 3e-2 if coarsest & {*HALVES} else 1e-5 if coarsest & {"float32", "complex64"} else 1e-12
            assert abs(forward - reverse) <= tolerance * max(size, other_size)


@differentiable
def test_three_derivatives_agree_with_differences(record, rng, device):
    for dtype, sample, case in cases(record, ("float64", "complex128"), rng, device):
        f = Smooth(case)
        if not f.point or any(x.dtype.name not in ("float64", COMPLEX[-1]) for x in f(*f.point)):
            continue
        directions = f.directions(rng, f.point)

        def along(t, f=f, directions=directions):
            return f(*(x + t * v for x, v in zip(f.point, directions, strict=True)))

        lower, step = along, 2.0**-18
        for order, transform in enumerate((sz.jacfwd, sz.jacrev, sz.jacfwd), 1):
            with noting(dtype, sample, f"order {order}"):
                at = sz.asarray([-2 * step, -step, 0, step, 2 * step], device=device)
                near, lower = sz.vmap(lower)(at), transform(lower)
                for got, values in zip(lower(at[2]), map(np.asarray, near), strict=True):
                    inside = np.isfinite(values).all(axis=0)
                    a, b, middle, c, d = (each[inside] for each in np.asarray(values))
                    want = (8 * (c - b) - (d - a)) / (12 * step)
                    rounding = 1e-8 * (1 + np.abs(middle))
                    np.testing.assert_array_less(np.abs(np.asarray(got)[inside] - want), 1e-6 * np.abs(want) + rounding)
