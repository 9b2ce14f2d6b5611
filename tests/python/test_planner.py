"""Whole graphs against PyTorch: unrolled directions, sparse bases and blocks of points, on programs drawn at random."""

import re
from itertools import pairwise

import numpy as np
import pytest
import suanzi as sz
import torch
from support.processes import run_script

pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit.script")


def agree(make, *arrays, device, tolerance=1e-9):
    """`make` takes a library and its transforms, and gives a function of the arrays."""
    got = sz.jit(make(sz, sz))(*sz.tree.map(lambda a: sz.asarray(a, device=device), arrays))
    widened = sz.tree.map(lambda a: torch.from_numpy(a.astype(np.promote_types(a.dtype, np.float64))), arrays)
    want = make(torch, torch.func)(*widened)
    for own, other in zip(sz.tree.leaves(got), sz.tree.leaves(want), strict=True):
        other = other.detach().resolve_conj().numpy()
        np.testing.assert_allclose(own, other, rtol=0, atol=tolerance * (np.abs(other).max() + 1e-3))


def draw_weights(rng, widths, dtype=np.float64):
    return [
        (rng.normal(0, a**-0.5, (a, b)).astype(dtype), rng.normal(size=b).astype(dtype)) for a, b in pairwise(widths)
    ]


def network(xp, weights, x):
    for i, (w, b) in enumerate(weights[:-1]):
        y = (xp.tanh, xp.sin, xp.sigmoid)[i % 3](x @ w + b)
        x = x + y if x.shape == y.shape else y
    return x @ weights[-1][0] + weights[-1][1]


def training_step(xp, t):
    def residual(weights, point):
        def u(point):
            return network(xp, weights, point)

        slopes, curvatures = t.jacrev(u)(point), t.hessian(u)(point)
        return u(point) * slopes[:, -1] - curvatures[:, 0, 0] + curvatures[0, -1, 0] * t.jacfwd(u)(point)[:, 0]

    def loss(weights, points, edge):
        inner = t.vmap(residual, (None, 0))(weights, points)
        return (inner**2).mean() + (network(xp, weights, edge) ** 2).sum() / 7, inner

    return t.grad(loss, (0, 1), has_aux=True)


@pytest.mark.parametrize(
    ("widths", "points", "edge"),
    [
        ((2, 50, 50, 1), 257, 40),
        ((3, 17, 33, 4), 129, 129),
        ((1, 9, 1), 1000, 1),
        ((2, 64, 64, 2), 64, 100),
        ((10, 20, 20, 9), 70, 33),
        ((2, 40, 3, 130, 1), 40, 130),
        ((2, 5, 5, 1), 300, 2),
    ],
)
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-10), (np.float32, 5e-5)])
def test_a_training_step(widths, points, edge, dtype, tolerance, rng, device):
    inputs = [rng.normal(size=(count, widths[0])).astype(dtype) for count in (points, edge)]
    agree(training_step, draw_weights(rng, widths, dtype), *inputs, device=device, tolerance=tolerance)


MIXERS = [
    lambda xp, h: h - h.mean(0),
    lambda xp, h: h / (1 + (h * h).sum(1).reshape(-1, 1)),
    lambda xp, h: h * h[3],
    lambda xp, h: xp.flip(h, (0,)) + h,
    lambda xp, h: xp.roll(h, 1, 0) * h,
    lambda xp, h: xp.concat([h[:, 4:], h[:, :4]], 1),
    lambda xp, h: xp.concat([h[5:], h[:5]], 0),
    lambda xp, h: h.T.reshape(h.shape),
    lambda xp, h: h @ (h.T @ h) / 100,
    lambda xp, h: (h @ h.T) @ h / 100,
    lambda xp, h: xp.where(h > 0, h, h.max()),
    lambda xp, h: (h.reshape(-1, 3, 4) * h.reshape(-1, 3, 4)[:, :1]).reshape(h.shape),
    lambda xp, h: xp.einsum("pab,pcb->pac", h.reshape(-1, 3, 4), h.reshape(-1, 3, 4))[:, 0, :1] + h,
    lambda xp, h: xp.exp(1j * h).imag * xp.abs(h + 1j),
]


@pytest.mark.parametrize("seed", range(40))
def test_points_that_meet_between_layers(seed, device):
    rng = np.random.default_rng(seed)
    mixers = [MIXERS[i] for i in rng.integers(len(MIXERS), size=3)]

    def make(xp, t):
        def loss(weights, h):
            for (w, b), mix in zip(weights, mixers, strict=True):
                h = mix(xp, xp.tanh(h @ w + b))
            return (h * h).mean() + (h @ weights[1][0].T).sum() / 50

        return t.grad(loss, (0, 1))

    points = rng.normal(size=(rng.choice([36, 65, 144, 333]), 3))
    agree(make, draw_weights(rng, (3, 12, 12, 12)), points, device=device)


STEPS = [
    lambda xp, a, b: a * b,
    lambda xp, a, b: xp.sin(a) - b / (2 + a * a),
    lambda xp, a, b: xp.where(a > b, a, -b),
    lambda xp, a, b: xp.roll(a, 1, -1) * b,
    lambda xp, a, b: xp.concat([a[..., 1:] - a[..., :-1], b[..., :1] ** 2], -1),
    lambda xp, a, b: xp.flip(a, (0,)) + b,
    lambda xp, a, b: a * b.sum(-1).reshape(-1, 1) / 4,
    lambda xp, a, b: a.T.reshape(a.shape) * b,
    lambda xp, a, b: a[:1] * b[:, -1:],
    lambda xp, a, b: xp.tanh(a @ b.T @ a / 8),
    lambda xp, a, b: a[:, [i // 2 for i in range(a.shape[1])]] * b,
    lambda xp, a, b: (xp.exp(1j * a) * (b + 1j)).real,
]


@pytest.mark.parametrize("seed", range(40))
def test_jacobians_of_programs_drawn_at_random(seed, device):
    rng = np.random.default_rng(seed)
    program = [(STEPS[rng.integers(len(STEPS))], *rng.integers(i + 1, size=1)) for i in range(5)]
    outer, inner = rng.choice(["jacfwd", "jacrev"], 2)

    def make(xp, t):
        def f(x):
            values = [x]
            for step, other in program:
                values.append(step(xp, values[-1], values[other]))
            return values[-1]

        return lambda x: (getattr(t, outer)(f)(x), getattr(t, outer)(getattr(t, inner)(lambda x: (f(x) ** 2).sum()))(x))

    agree(make, rng.normal(size=[(1, 2), (2, 3), (3, 5), (2, 11)][seed % 4]), device=device)


def test_stop_gradient_holds_in_blocks_of_points(rng):
    weights, points = draw_weights(rng, (2, 16, 1)), rng.normal(size=(100, 2))
    frozen = network(sz, weights, points)
    want = sz.grad(lambda w: sz.sum(network(sz, w, points) * frozen))(weights)
    got = sz.grad(lambda w: sz.sum(network(sz, w, points) * sz.stop_gradient(network(sz, w, points))))(weights)
    sz.tree.map(np.testing.assert_allclose, got, want)


def test_a_long_float32_sum_over_points_keeps_its_accuracy(rng):
    w, x = rng.uniform(size=(12, 12)).astype(np.float32), np.broadcast_to(np.float32(0.1), (3_000_000, 12))
    got = sz.grad(lambda w: sz.sum(sz.square(x @ w)))(w)
    # The bound is that of adding one block's equal terms in order, whatever the number of blocks.
    np.testing.assert_allclose(got, np.broadcast_to(6e4 * w.sum(0, np.float64), w.shape), rtol=512 * 2.0**-25)


def test_the_workspace_does_not_grow_with_the_points(rng):
    def temporaries(points):
        step = sz.jit(sz.grad(lambda w, x: sz.mean(sz.vmap(sz.laplacian(lambda p: network(sz, w, p)))(x) ** 2)))
        plan = step.explain(draw_weights(rng, (2, 30, 30, 1)), np.empty((points, 2)))
        assert plan.count("blocks of points") == 1
        return re.findall(r"temporaries: (\d+)", plan)

    assert temporaries(64_000) == temporaries(6_400_000)


def test_every_thread_count_gives_the_same_bits():
    code = """
import numpy as np, suanzi as sz
w, x = (np.random.default_rng(0).normal(size=shape).astype("float32") for shape in ((20, 20), (5001, 20)))
print(sz.grad(lambda w: sz.sum(sz.tanh(sz.tanh(x @ w) @ w)))(w).tobytes().hex())
"""
    assert len({run_script(code, SUANZI_NUM_THREADS=count) for count in ("1", "2", "5")}) == 1
