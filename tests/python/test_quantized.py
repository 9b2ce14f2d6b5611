"""Quantised tensors: rounding, calibration, channels under the shape operators, and refusals."""

import math
import pickle

import numpy as np
import pytest
import suanzi as sz
from numpy.testing import assert_allclose, assert_array_equal

QTYPES = [f"{kind}{bits}" for bits in (8, 16) for kind in ("sym_int", "asym_int", "asym_uint", "sym_per_channel_int")]


def axis_for(qtype):
    return 1 if "channel" in qtype else None


@pytest.mark.parametrize("qtype", QTYPES)
def test_given_parameters_round_half_to_even_and_saturate(qtype, rng, device):
    codes = np.iinfo(qtype.split("_")[-1])
    scale = np.float32([0.5, 0.1, 3] if "channel" in qtype else 0.5)
    zero = 0 if qtype.startswith("sym") else codes.min + 100
    steps = np.concatenate([np.arange(-300, 300) / 2, rng.normal(size=999) * codes.max, [np.inf, -np.inf, 1e30]])
    x = steps.astype(np.float32)[:, None] * scale
    q = sz.quantize(sz.asarray(x, device=device), qtype, scale, zero, axis_for(qtype))
    want = np.clip(np.rint(x / scale) + zero, codes.min, codes.max)
    assert (q.is_quantized, q.qtype, q.dtype, q.int_repr().dtype) == (True, qtype, "float32", codes.dtype)
    assert_array_equal(q.int_repr(), want)
    assert_array_equal(q.scale, scale)
    assert_array_equal(q.zero_point, zero)
    for same in (q, pickle.loads(pickle.dumps(q)), sz.from_int_repr(q.int_repr(), qtype, scale, zero, axis_for(qtype))):
        assert same.qtype == qtype
        assert_array_equal(sz.dequantize(same), (want - zero) * scale)


@pytest.mark.parametrize("qtype", QTYPES)
@pytest.mark.parametrize(("low", "high"), [(-1, 3), (2, 5), (-7, -6), (4, 4), (0, 0), (-3e38, 3e38), (0, 1e-30)])
def test_calibration_is_within_half_a_step(qtype, low, high, rng, device):
    x = np.float32(rng.uniform(low, high, (50, 3)) * [1, 0.01, 0])
    q = sz.quantize(sz.asarray(x, device=device), qtype, axis=axis_for(qtype))
    scale = np.asarray(q.scale, np.float64)
    assert np.all(np.abs(np.asarray(q, np.float64) - x) <= 0.51 * scale)
    assert_array_equal(sz.dequantize(q)[:, 2], 0)
    reach = np.abs(x).max(0 if "channel" in qtype else None)
    assert np.all((reach == 0) | (scale <= reach / (126 if "8" in qtype else 32766)))


def test_calibration_ignores_what_is_not_finite():
    q = sz.quantize([np.nan, np.inf, -np.inf, 127.0], "sym_int8")
    assert (q.scale.item(), q.int_repr().tolist()) == (1, [0, 127, -128, 127])
    assert sz.quantize(np.zeros((0, 2)), "sym_per_channel_int8", axis=1).scale.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("move", "axis"),
    [
        (lambda xp, x: xp.permute_dims(x, (1, 2, 0)), 0),
        (lambda xp, x: x[1], 0),
        (lambda xp, x: x[:, ::-2, 1:], 1),
        (lambda xp, x: x[None, :, [2, 0, 0]], 2),
        (lambda xp, x: x[:, 2], None),
        (lambda xp, x: x.reshape(2, 2, 3, 5), 2),
        (lambda xp, x: x.reshape(4, 15), 1),
        (lambda xp, x: xp.broadcast_to(x, (2, 4, 3, 5)), 2),
        (lambda xp, x: xp.flip(x), 1),
        (lambda xp, x: xp.roll(x, 1, 1), 1),
        (lambda xp, x: xp.concat([x, x[:, 1:]], axis=1), 1),
        (lambda xp, x: xp.stack([x, x]), 2),
        (lambda xp, x: xp.copy(x), 1),
    ],
)
def test_shape_operators_keep_the_codes_and_track_the_channels(move, axis, rng):
    q = sz.quantize(rng.normal(size=(4, 3, 5)) * [[1], [10], [100]], "sym_per_channel_int8", axis=1)
    moved = move(sz, q)
    assert (moved.is_quantized, moved.channel_axis) == (True, axis)
    assert_array_equal(moved.int_repr(), move(np, np.asarray(q.int_repr())))
    assert_array_equal(moved, move(np, np.asarray(q)))


def test_dequantising_is_a_step_of_the_fused_pass(rng):
    q = sz.quantize(rng.normal(size=(300, 40)), "sym_per_channel_int8", axis=0)
    plan = sz.jit(lambda q: sz.tanh(q.T) + 1).explain(q)
    kernel, temporaries = plan.splitlines()
    assert "dequantize, tanh, add" in kernel
    assert temporaries == "temporaries: 0 bytes"


def test_gradients_flow_past_a_quantised_weight(rng):
    weights, x = sz.quantize(rng.normal(size=(4, 3)), "asym_uint8"), rng.normal(size=3)
    assert_allclose(sz.jit(sz.grad(lambda x, w: sz.sum(w @ x)))(x, weights), np.asarray(weights).sum(0), 1e-6)


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        *[(("sym_int8", scale), ValueError, "positive and finite") for scale in (0, -1, math.inf, math.nan, 1e-60)],
        (("sym_int4",), ValueError, "must be one of"),
        (("sym_int8", 1, 3), ValueError, "zero_point is 3"),
        (("asym_uint8", 1, 256), ValueError, "from 0 to 255"),
        (("asym_uint8", 1, 0.5), TypeError, "zero_point"),
        (("asym_uint8", None, 1), ValueError, "needs a scale"),
        (("sym_int8", None, None, 0), ValueError, "no axis"),
        (("sym_per_channel_int8",), ValueError, "needs the axis"),
        (("sym_per_channel_int8", [1, 2], None, 1), ValueError, "each of the 3 channels"),
        (("sym_per_channel_int8", None, None, 2), IndexError, "axis"),
    ],
)
def test_refusals(arguments, error, cause):
    with pytest.raises(error, match=f"quantize: .*{cause}"):
        sz.quantize(np.ones((2, 3)), *arguments)
