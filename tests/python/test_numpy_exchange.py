"""Sharing memory with NumPy, and NumPy's functions on tensors."""

import gc
import sys
import weakref

import numpy as np
import pytest
import suanzi as sz
from support.dtypes import ALL
from support.layouts import LAYOUTS, place
from support.processes import run_script
from support.values import assert_same_bits, draw


def unshareable(kind):
    """[1, 2, 3] as complex64."""
    array = {
        "aligned": lambda: np.zeros(25, np.uint8)[1:].view(np.complex64),
        "swapped": lambda: np.zeros(3, ">c8"),
        "whole elements": lambda: np.zeros(3, [("z", np.complex64), ("weight", np.float32)])["z"],
    }[kind]()
    array[:] = [1, 2, 3]
    return array


@pytest.mark.parametrize("dtype", ALL)
def test_a_round_trip_shares_the_memory(dtype, rng):
    for layout in LAYOUTS:
        array = place(draw(rng, (3, 4), dtype), layout, "cpu").view
        back = np.asarray(sz.asarray(array, copy=False), copy=False)
        assert back.__array_interface__ == array.__array_interface__
        assert back.dtype == dtype


def test_copies_only_on_request_or_need():
    array = np.zeros(3)
    x = sz.asarray(array)
    for independent in (
        sz.asarray(array, copy=True),
        sz.asarray(array, sz.float32),
        np.array(x),
        np.asarray(x, np.float32),
    ):
        independent[0] = 1
    assert not array.any()
    for attempt in (
        lambda: sz.asarray(array, sz.float32, copy=False),
        lambda: sz.asarray([1], copy=False),
        lambda: np.asarray(x, np.float32, copy=False),
    ):
        with pytest.raises(ValueError, match="copy"):
            attempt()


def test_read_only_memory_stays_so():
    array = np.frombuffer(bytes(16))
    x = sz.asarray(array)
    for view in (x, x[::-1], x.reshape(2, 1), sz.real(array)):
        assert view.is_read_only
        assert not np.asarray(view).flags.writeable
        with pytest.raises(ValueError, match="read-only"):
            view += 1
    with pytest.raises(ValueError, match="WRITEABLE"):
        np.asarray(x).flags.writeable = True
    assert not (x + 1).is_read_only


@pytest.mark.parametrize("kind", ["aligned", "swapped", "whole elements"])
def test_awkward_arrays_are_copied_as_inputs_and_refused_as_outputs(kind):
    array = unshareable(kind)
    assert sz.negative(array).tolist() == [-1, -2, -3]
    with pytest.raises(ValueError, match=f"^negative: .*out.*{kind}"):
        sz.negative(array, out=array)
    with pytest.raises(ValueError, match=kind):
        sz.asarray(array, copy=False)
    assert array.tolist() == [1, 2, 3]


def test_memory_lives_as_long_as_any_view_and_no_longer():
    array = np.arange(1000.0)
    alive = weakref.ref(array)
    view = np.asarray(sz.flip(array)[:2])
    del array
    gc.collect()
    assert alive() is not None
    assert view.tolist() == [999, 998]
    del view
    assert alive() is None


def test_calls_leak_no_references():
    array, index, items = np.ones(4), np.array([0]), [1.5, 2.5]
    x = sz.asarray(array.copy())
    watched = (array, index, items, x, sz.Tensor, np.dtype(np.longdouble))
    before = [sys.getrefcount(each) for each in watched]
    for _ in range(3):
        sz.add(array, x, out=array), sz.concat([array, items, x]), x[index], np.array(x), x.__dlpack__(), array * x
        for bad in (items, np.zeros(4, np.longdouble)):
            with pytest.raises((ValueError, TypeError)):
                sz.add(array, bad, out=x)
    del bad
    assert [sys.getrefcount(each) for each in watched] == before


def test_other_things_that_numpy_reads():
    class Column:
        def __array__(self, dtype=None, copy=None):
            return np.array([1, 2], np.longlong)

    assert_same_bits(sz.negative(Column()), [-1, -2])
    assert_same_bits(sz.asarray(memoryview(b"\1\2")), np.uint8([1, 2]))
    assert_same_bits(sz.asarray([sz.ones(2), np.zeros(2)]), [[1.0, 1], [0, 0]])


def test_numpy_functions_take_tensors():
    array = np.array([[3.0, 1], [2, 5]])
    x = sz.asarray(array)
    for function in (
        *(np.sum, np.mean, np.std, np.max, np.sort, np.argmax, np.median, np.cbrt, np.transpose, np.linalg.inv),
        *(np.add.reduce, np.zeros_like, np.ravel, np.shape, np.cumsum, np.diag, np.fft.fft),
        lambda x: np.concatenate([x, array]),
        lambda x: np.block([[x, x]]),
        lambda x: np.where(x > 2, x, 0),
        lambda x: np.add(x, 1, dtype=np.float32),
        lambda x: np.einsum("ij,jk", x, x),
    ):
        assert_same_bits(function(x), function(array))
    out = sz.empty((2, 2))
    assert np.cbrt(array, out=out) is out
    assert_same_bits(out, np.cbrt(array))


def test_numpy_testing_takes_tensors():
    x = sz.asarray([1.0, np.nan])
    for same in (np.testing.assert_allclose, np.testing.assert_array_equal, np.testing.assert_array_almost_equal):
        same(x, [1, np.nan])
        with pytest.raises(AssertionError):
            same(x, [2, np.nan])
    assert np.allclose(x, x, equal_nan=True)


def test_bfloat16_without_ml_dtypes():
    assert (
        run_script("""
        import sys, numpy as np, suanzi as sz
        x = sz.asarray([1.5, 257], "bfloat16")
        array = np.asarray(x)
        assert (array.dtype, array.flags.writeable, x.tolist()) == (np.float32, False, [1.5, 256])
        assert np.array(x).flags.writeable and "1.5" in repr(x) and {x.dtype: 1}[sz.bfloat16]
        assert not {"ml_dtypes", "torch", "scipy"} & set(sys.modules)
        try:
            np.asarray(x, copy=False)
        except ValueError as error:
            print("ok" if "ml_dtypes" in str(error) else error)
    """)
        == "ok"
    )
