"""Every operator on sparse and on quantised inputs, against its result on the same elements stored densely."""

from operator import attrgetter

import ml_dtypes
import numpy as np
import pytest
import suanzi as sz
from numpy.testing import assert_allclose
from records import RECORDS
from support.running import arguments_of, map_arrays, noting, parts

QTYPES = [f"{kind}{bits}" for bits in (8, 16) for kind in ("sym_int", "asym_int", "asym_uint", "sym_per_channel_int")]
TAKE_ARRAYS = [record for record in RECORDS if not record.creates]


def outcome(record, arguments):
    try:
        return parts(attrgetter(record.name)(sz)(*arguments[0], **arguments[1]))
    except ValueError as error:  # Such as a matrix that has become singular.
        return str(error)


def assert_same_as_dense(record, arguments):
    got, want = outcome(record, arguments), outcome(record, map_arrays(sz.to_dense, arguments, sz.Tensor))
    if isinstance(want, str):
        assert got == want
        return
    for own, dense in zip(got, want, strict=True):
        assert (own.dtype, own.shape, own.device) == (dense.dtype, dense.shape, dense.device)
        dense = np.asarray(dense)
        if dense.dtype.kind in "biu":
            np.testing.assert_array_equal(own, dense)
        else:
            # Sums may go in another order.
            tolerance = 32 * float(ml_dtypes.finfo(dense.dtype).eps)
            own, dense = (np.asarray(x).astype(np.complex128) for x in (own, dense))
            assert_allclose(own, dense, tolerance, tolerance * np.abs(dense[np.isfinite(dense)]).max(initial=0))


@pytest.mark.parametrize("record", TAKE_ARRAYS, ids=lambda record: record.name)
def test_sparse_inputs(record, rng, device):
    for dtype in (name for name in ("bool", "int32", "float32", "complex128") if name in record.dtypes):
        for turn, sample in enumerate(record.samples * 2):

            def thinned(values, dtype=dtype, turn=turn):
                x = sz.asarray(values, device=device)
                if values.dtype != dtype or (turn % 2 and rng.random() < 0.4):
                    return x
                # A divisor keeps its elements, as an element that is not stored is zero whatever it is divided by.
                keeps = rng.random(values.shape) < (2 if record.name == "divide" else 0.5)
                kept = sz.asarray(np.where(keeps, values, values.dtype.type(0)), device=device)
                return sz.sparse.from_dense(kept, "csr" if values.ndim == 2 and turn % 3 else "coo")

            with noting(dtype, sample):
                assert_same_as_dense(record, map_arrays(thinned, arguments_of(record, sample, dtype, rng), np.ndarray))


@pytest.mark.parametrize("record", [each for each in TAKE_ARRAYS if "float32" in each.dtypes], ids=lambda r: r.name)
def test_quantised_inputs(record, rng, device):
    for turn in range(max(len(QTYPES), 2 * len(record.samples))):
        sample, qtype = record.samples[turn // 2 % len(record.samples)], QTYPES[3 * turn % len(QTYPES)]

        def quantised(values, qtype=qtype):
            x = sz.asarray(values, device=device)
            if values.dtype != "float32" or (values.ndim == 0 and "channel" in qtype):
                return x
            return sz.quantize(x, qtype, axis=rng.integers(values.ndim) if "channel" in qtype else None)

        with noting(qtype, sample):
            assert_same_as_dense(
                record, map_arrays(quantised, arguments_of(record, sample, "float32", rng), np.ndarray)
            )
