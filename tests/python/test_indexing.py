"""Indexing, assignment and `.at` agree with NumPy. `pytest --device cuda:0` runs these on a GPU."""

import numpy as np
import pytest
import suanzi as sz
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support.dtypes import ALL, SIGNED
from support.layouts import LAYOUTS, WRITABLE, place
from support.strategies import broadcastable_to, generators, shapes
from support.values import assert_same_bits, draw

S = np.s_
MASK = np.arange(12).reshape(3, 4) % 5 < 2
KEYS = [
    *[1, -3, np.int8(2), S[1, -1, 2], (), ..., None, S[..., None], S[None, 1, ..., ::-2], S[5:, -99:99], S[2:1]],
    *[S[:: 2**70], S[-(2**70) : 2**70], S[:: -(2**63)], S[np.int64(1) :]],
    *[[2, 0, 2], [], [[0], [1]], range(2), np.array(1), np.array([2], np.uint64), S[:, (0, 1)]],
    *[S[[0, 1], [1, 2]], S[[0, 1], :, [1, 2]], S[:, [[0], [3]], [1, 2]], S[1, :, [1, 2]], S[[0], None, [1]]],
    *[S[[0, 1], ..., [1, 2], :], S[0, ..., [1, 2], :]],
    *[MASK, S[MASK, 1:3], S[MASK, 0], [True, False, True], S[:, :, np.zeros(5, bool)], True, False, S[0, np.True_]],
]


@pytest.fixture
def pair(device):
    array = np.arange(60, dtype=np.float32).reshape(3, 4, 5)
    return array, sz.asarray(array, device=device, copy=True)


@st.composite
def keys(draw, shape, rng):
    """Any mix of integers, slices, None, one ellipsis, integer arrays that broadcast, and at most one mask."""
    index_shape = draw(st.lists(st.sampled_from([2, 3, 1, 0, 40]), max_size=2).map(tuple))
    arrays = draw(st.sampled_from(["none", "integers", "mask"]))
    items, axis, has_ellipsis = [], 0, False
    while axis < len(shape):
        length = shape[axis]
        choice = draw(st.sampled_from(["slice", "array", "integer", "newaxis", "ellipsis"]))
        if choice == "newaxis" and len(items) < 5:
            items.append(None)
            continue
        if choice == "ellipsis" and not has_ellipsis:
            items.append(...)
            axis, has_ellipsis = axis + draw(st.integers(0, len(shape) - axis)), True
            continue
        if choice == "array" and arrays == "mask":
            covered = shape[axis : axis + draw(st.integers(1, 2))]
            items.append(rng.random(covered) < draw(st.sampled_from([0.5, 0.01, 1])))
            axis, arrays = axis + len(covered), "none"
            continue
        if choice == "array" and arrays == "integers" and length > 0:
            positions = rng.integers(-length, length, draw(broadcastable_to(index_shape)))
            items.append(np.asarray(positions, draw(st.sampled_from(SIGNED[2:]))))
        elif choice == "integer" and length > 0:
            items.append(draw(st.integers(-length, length - 1)))
        else:
            bound = st.none() | st.integers(-length - 2, length + 2)
            items.append(slice(draw(bound), draw(bound), draw(st.sampled_from([None, 2, -1, 3, -2]))))
        axis += 1
    return tuple(items if has_ellipsis else items[: len(items) - draw(st.integers(0, min(1, len(items))))])


def selected_shape(shape, key):
    result = np.broadcast_to(np.int8(0), shape)[key].shape
    assume(np.prod(result) < 600_000)
    return result


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
def test_each_form_of_key(pair, key):
    array, tensor = pair
    assert_same_bits(tensor[key], array[key])
    value = -np.arange(array[key].size).reshape(array[key].shape)
    array[key] = tensor[key] = value
    assert_same_bits(tensor, array)


@settings(max_examples=3 * settings().max_examples)
@given(data=st.data(), shape=shapes(), dtype=st.sampled_from(ALL), layout=st.sampled_from(LAYOUTS), rng=generators)
def test_reading(device, data, shape, dtype, layout, rng):
    key = data.draw(keys(shape, rng))
    selected_shape(shape, key)
    x = place(draw(rng, shape, dtype), layout, device, as_tensor=True)
    assert_same_bits(x.view[key], x.values[key])


@settings(max_examples=3 * settings().max_examples)
@given(data=st.data(), shape=shapes(), dtype=st.sampled_from(ALL), layout=st.sampled_from(WRITABLE), rng=generators)
def test_writing(device, data, shape, dtype, layout, rng):
    key = data.draw(keys(shape, rng))
    # Sums of 0 and 1 are exact in any order.
    value = draw(rng, data.draw(broadcastable_to(selected_shape(shape, key))), "bool").astype(dtype)
    x = place(draw(rng, shape, "int8", (0, 9)).astype(dtype), layout, device, as_tensor=True)
    assigned, added = x.values.copy(), x.values.astype(np.complex128 if "complex" in dtype else np.int64)
    assigned[key] = value
    positions = np.arange(added.size).reshape(shape)[key]
    np.add.at(
        added.reshape(-1), np.ravel(positions), np.broadcast_to(value, positions.shape).ravel().astype(added.dtype)
    )

    assert_same_bits(x.view.at[key].set(value), assigned)
    assert_same_bits(x.view.at[key].add(value), added.astype(dtype))
    assert_same_bits(x.view, x.values)
    x.view[key] = value
    assert_same_bits(x.view, assigned)
    x.assert_surroundings_untouched()


def test_tensors_as_indices(pair, device):
    array, tensor = pair
    assert_same_bits(tensor[tensor > 40], array[array > 40])
    assert_same_bits(tensor[sz.arange(2, device=device), sz.asarray(3)], array[np.arange(2), 3])
    assert_same_bits(tensor[sz.asarray(1) :], array[1:])
    assert_same_bits(array[sz.asarray([2, 0])], array[[2, 0]])


def test_basic_indexing_gives_views_and_arrays_give_copies(pair):
    _, tensor = pair
    view, element, copy = tensor[1, ::-1], tensor[1, 3, 0], tensor[[1]]
    view[0, 0] = -1
    assert (tensor[1, 3, 0].item(), element.item(), copy[0, 3, 0].item()) == (-1, -1, 35)


def test_augmented_assignment(pair):
    for x in pair:
        x[1:, [0, 2]] += 100
        x[x > 120] *= -1
        x[:, 1] -= x[:, 0]
    assert_same_bits(*pair)


def test_assignment_from_an_overlapping_view_reads_first(device):
    for key, source in [(S[1:], S[:-1]), (S[:-1], S[1:]), (S[:], S[::-1]), (np.arange(1, 50_000), S[:-1])]:
        x = sz.arange(50_000, device=device)
        want = np.arange(50_000)
        want[key] = want[source].copy()
        x[key] = x[source]
        assert_same_bits(x, want)


def test_indices_that_lie_in_the_tensor_are_read_first(device):
    x = sz.asarray([1, 2, 3, 0], device=device)
    x[x] = [10, 20, 30, 40]
    assert x.tolist() == [40, 10, 20, 30]


def test_repeated_indices(device):
    x, positions = sz.zeros(3, sz.int32, device=device), np.arange(100_000) % 2
    assert x.at[positions].add(1).tolist() == [50_000, 50_000, 0]
    assert x.at[positions].set(np.arange(100_000)).tolist() == [99_998, 99_999, 0]


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        (3, "3"),
        (S[0, -5], "-5"),
        (2**70, ""),
        ([0, 3], "3"),
        (np.array([2**64 - 1], np.uint64), ""),
        (S[:, [0, 1], [0, 1, 2]], "2.*3"),
        (S[0, 0, 0, 0], ""),
        (S[..., ...], ""),
        (np.ones(4, bool), "4"),
        (1.0, "1.0"),
        ([0.0], "float64"),
        ("a", "'a'"),
    ],
    ids=repr,
)
def test_a_bad_index_is_refused_before_anything_is_written(pair, key, cause):
    array, tensor = pair
    with pytest.raises(IndexError, match=cause or None):
        tensor[key]
    with pytest.raises(IndexError, match=cause or None):
        tensor[key] = 0
    with pytest.raises(IndexError, match=cause or None):
        tensor.at[key].add(1)
    assert_same_bits(tensor, array)


def test_a_bad_assignment_changes_nothing(pair):
    array, tensor = pair
    with pytest.raises(ValueError, match=r"^assign: .*4.*5"):
        tensor[0, 0] = np.zeros(4)
    with pytest.raises(TypeError, match="complex"):
        tensor[0] = 1j
    with pytest.raises(TypeError, match="the value must be"):
        tensor[0] = None
    with pytest.raises(ValueError, match="zero"):
        tensor[::0] = 1
    with pytest.raises(ValueError, match="deleted"):
        del tensor[0]
    with pytest.raises(ValueError, match="read-only"):
        sz.broadcast_to(tensor, (2, 3, 4, 5))[0] = 1
    with pytest.raises(ValueError, match=r"^at\.set: "):
        tensor.at[0].set(np.zeros(7))
    assert_same_bits(tensor, array)
