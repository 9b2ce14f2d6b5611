"""Inputs on which numerical libraries often go wrong, beyond the special values of the record tests."""

import numpy as np
import pytest
import suanzi as sz
from records import RECORDS, activation, references
from support.dtypes import COMPLEX, HALVES, float_info, real_part
from support.running import Trial, noting
from support.values import assert_same_bits, assert_within, widen

BY_NAME = {record.name: record for record in RECORDS}
INF, NAN = np.inf, np.nan


def any_magnitude(rng, dtype, count):
    """Floats with random bits: every exponent is as likely as any other."""
    values = rng.integers(0, 256, count * np.dtype(dtype).itemsize, np.uint8).view(dtype)
    return np.where(np.isfinite(values), values, 1).astype(dtype)


def check(name, dtype, device, *arrays, **options):
    trial = Trial(BY_NAME[name], dtype, (arrays, options), device)
    trial.check(trial.run())


@pytest.mark.parametrize("dtype", HALVES)
@pytest.mark.parametrize("name", ["elu", "selu", "exp", "log", "sin", "tanh", "sigmoid", "softplus", "silu"])
def test_every_16_bit_input(name, dtype, device):
    with np.errstate(invalid="ignore"):
        check(name, dtype, device, np.arange(2**16, dtype=np.uint16).view(dtype))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_real_functions_over_the_whole_range(dtype, rng, device):
    x = np.concatenate([any_magnitude(rng, dtype, 4000), rng.uniform(-750, 750, 2000), rng.uniform(-20, 20, 2000)])
    x = x.astype(dtype)
    for name in "sqrt exp expm1 log log1p sin cos tan sinh cosh tanh atan sigmoid softplus silu selu".split():  # noqa: SIM905
        with noting(name):
            check(name, dtype, device, x)
    for name in ("divide", "atan2", "pow", "remainder"):
        with noting(name):
            check(name, dtype, device, np.abs(x) if name == "pow" else x, rng.permutation(x))
    with np.errstate(over="ignore"):
        assert_within(sz.elu(sz.asarray(x, device=device)), activation.elu(widen(x)), 2, inputs=[x])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("power", [10.5, -10.5, 2.5, 37, 0.0009765625])
def test_powers_keep_their_accuracy_far_from_one(power, dtype, device):
    check("power", dtype, device, np.geomspace(1e-4, 1e4, 5001).astype(dtype), power=power)


def test_power_branches_at_their_borders(device):
    def power(*parameters):
        return sz.power(sz.asarray([-2, -0.0, 4, NAN], sz.float32, device), *parameters)

    assert_same_bits(power(1e-8)[:3], np.float32([1, 1, 1]))
    assert_within(power(2e-8), [NAN, 0, 1, NAN], 1)
    assert_within(power(1.00001), [-2, 0, 4, NAN], 0)
    assert_within(power(3.00003), [-8, 0, 64, NAN], 0)
    assert_within(power(3.0001)[:2], [NAN, 0], 0)
    assert_same_bits(power(-3)[1], np.float32(INF))
    assert_same_bits(power(5)[1], np.float32(0))
    assert_same_bits(power(0, 0, 0), np.ones(4, np.float32))


def test_celu_and_elu_with_parameters_beyond_float32(device):
    x = sz.asarray([-1, 0, 1], sz.float32, device)
    assert_same_bits(sz.celu(x, 1e-40), np.float32([-1e-40, 0, 1]))
    assert_within(sz.celu(x, 1e-300), [0, 0, 1], 0)
    assert_within(sz.celu(x, 1e300), [-1, 0, 1], 1)
    assert_within(sz.elu(x, alpha=1e50, input_scale=1e-50), [-1, 0, 1], 1)


@pytest.mark.parametrize("dtype", COMPLEX)
def test_complex_arithmetic_does_not_overflow_early(dtype, rng, device):
    def numbers():
        scale = np.abs(widen(any_magnitude(rng, real_part(dtype), 3000))) / 4
        return (scale * (rng.uniform(-1, 1, 3000) + 1j * rng.uniform(-1, 1, 3000))).astype(dtype)

    a, b = numbers(), numbers()
    for name in ("abs", "angle", "sign", "sqrt", "log"):
        with noting(name):
            check(name, dtype, device, a)
    with np.errstate(all="ignore"):
        representable = np.abs(widen(a) / widen(b)) < float_info(dtype).max
    check("divide", dtype, device, a[representable], b[representable])
    check("divide", dtype, device, a[a != 0], (a[a != 0] * 0.75j).astype(dtype))


@pytest.mark.parametrize("dtype", COMPLEX)
def test_the_sign_of_zero_picks_the_side_of_a_branch_cut(dtype, device):
    z = references.join([-4, -4, -0.0, -0.0, -1e-30, 0], [0.0, -0.0, 0.0, -0.0, -0.0, -0.0]).astype(dtype)
    for name in ("angle", "sqrt", "log", "conj"):
        with noting(name):
            check(name, dtype, device, z)
    assert_same_bits(sz.as_complex(sz.as_real(sz.asarray(z, device=device))), z)


@pytest.mark.parametrize("dtype", HALVES)
def test_half_types_accumulate_in_float32(dtype, device):
    ones = sz.ones((2048, 3, 35), dtype, device=device) * 2
    for total in (ones.sum(0), ones.T.sum(-1), sz.cumulative_sum(ones, 0)[-1], sz.matmul(ones[:, 0].T, ones[:, 1]) / 2):
        assert set(total.flatten().tolist()) == {4096}
    assert sz.mean(sz.full(100_000, 60_000, dtype, device=device)).item() == np.dtype(dtype).type(60_000)


@pytest.mark.parametrize(
    ("shape", "axis"), [((6_000_000,), 0), ((3_000_000, 2), 0), ((2, 3_000_000), 1), ((2, 100_000, 33), 1)]
)
def test_long_sums_do_not_drift_along_any_axis(shape, axis, device):
    x = sz.full(shape, 0.1, sz.float32, device=device)
    want = np.full(shape[:axis] + shape[axis + 1 :], widen(np.float32(0.1)))
    assert_within(x.sum(axis), want * shape[axis], 16)
    assert_within(x.mean(axis), want, 16)


def test_variance_far_from_zero(device):
    x = sz.asarray(1e4 + np.arange(1024) % 4, sz.float32, device)
    assert x.var().item() == 1.25


def test_extremes_notice_nan_anywhere(device):
    for position in (0, 1, 17, 50_000, 99_999):
        x = sz.zeros(100_000, sz.float32, device=device).at[position].set(NAN)
        assert np.isnan([x.max().item(), x.min().item(), x.reshape(-1, 50).max(0)[position % 50].item()]).all()


def test_more_than_2_to_the_32_elements(device):
    x = sz.broadcast_to(sz.asarray(np.arange(2**16) == 2**16 - 1, sz.uint8, device), (2**16 + 1, 2**16))
    assert x.size == 2**32 + 2**16
    assert x[[2**16], [2**16 - 1]].tolist() == [1]
    assert sz.take(x[-1], [-1]).tolist() == [1]
    assert x.max().item() == 1


def test_the_highest_rank(rng, device):
    x = rng.integers(0, 9, (2,) * 16, np.int16)
    order = rng.permutation(16).tolist()
    tensor = sz.permute_dims(sz.asarray(x, device=device), order)
    assert_same_bits(tensor + tensor.T, x.transpose(order) + x.transpose(order).T)
    assert_same_bits(tensor.sum(tuple(range(0, 16, 2))), x.transpose(order).sum(tuple(range(0, 16, 2))))
    with pytest.raises(ValueError, match="16"):
        tensor[None]


@pytest.mark.parametrize("mode", ["reflect", "edge"])
@pytest.mark.parametrize("shape", [(70_000, 2), (3000, 2, 2, 2), (2, 2, 70_000)])
def test_padding_many_thin_rows(shape, mode, device):
    x = np.arange(np.prod(shape), dtype=np.float32).reshape(shape)
    widths = [(0, 0)] + [(1, 1)] * (len(shape) - 1)
    assert_same_bits(sz.pad(sz.asarray(x, device=device), widths, mode), np.pad(x, widths, mode))
