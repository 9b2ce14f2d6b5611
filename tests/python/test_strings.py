"""Tensors of UTF-8 strings."""

import pickle

import numpy as np
import pytest
import suanzi as sz
from numpy.testing import assert_array_equal

TEXTS = [["算子", "", "elu"], ["a\0", "🙂" * 1000, "elu"]]


def test_round_trips(device):
    x = sz.asarray(TEXTS, device=device)
    assert (x.dtype, x.shape, x.device) == (sz.string, (2, 3), device)
    assert x.tolist() == pickle.loads(pickle.dumps(x)).tolist() == np.asarray(x).tolist() == TEXTS
    assert (x[0, 0].item(), sz.asarray("one").shape) == ("算子", ())
    assert "'算子'" in repr(x[0])
    for dtype in ("U", "T", object):
        assert sz.asarray(np.array(TEXTS[0], dtype)).tolist() == TEXTS[0]


@pytest.mark.parametrize(
    "move",
    [
        lambda xp, x: x.T.reshape(-1),
        lambda xp, x: x[::-1, [2, 0]],
        lambda xp, x: x[np.array([[True, False, True]] * 2)],
        lambda xp, x: xp.broadcast_to(x[:, None], (2, 2, 3)),
        lambda xp, x: xp.concat([x, xp.asarray([["new", "elu", "b"]])]),
        lambda xp, x: xp.stack([x, xp.flip(x)], axis=1),
        lambda xp, x: xp.roll(x, 1),
        lambda xp, x: xp.take(x, [5, 0]),
        lambda xp, x: xp.copy(xp.diagonal(x)),
    ],
)
def test_shape_operators(move):
    assert move(sz, sz.asarray(TEXTS)).tolist() == move(np, np.array(TEXTS, object)).tolist()


def test_equality():
    x = sz.asarray(TEXTS)
    assert_array_equal(x == "elu", [[0, 0, 1], [0, 0, 1]])
    assert_array_equal(x != ["a", "", "elu"], [[1, 0, 0], [1, 1, 0]])
    assert_array_equal(sz.jit(sz.equal)(x[0], x[1]), [0, 0, 1])


@pytest.mark.parametrize(
    "call", [sz.sin, sz.sum, lambda x: x + x, lambda x: x == 1, lambda x: x @ x.T, lambda x: x.astype("int32")]
)
def test_arithmetic_is_refused(call):
    with pytest.raises(TypeError, match="string"):
        call(sz.asarray(TEXTS))


def test_what_is_not_text_is_refused():
    with pytest.raises(ValueError, match="surrogates"):
        sz.asarray(["\ud800"])
    with pytest.raises(TypeError):
        sz.asarray(["a", 1])
    with pytest.raises(TypeError, match="string"):
        sz.concat([sz.asarray(["a"]), sz.ones(1)])
