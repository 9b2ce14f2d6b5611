"""Suanzi inside other people's loops: PyTorch's autograd, SciPy's optimisers and matplotlib."""

import numpy as np
import pytest
import scipy.optimize
import suanzi as sz
import torch
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from suanzi.torch import wrap

eager_and_compiled = pytest.mark.parametrize("prepare", [lambda f: f, sz.jit], ids=["eager", "jit"])


def leaves(rng, *shapes, dtype=torch.float64):
    parts = [rng.normal(size=(*shape, 2)) for shape in shapes]
    values = [torch.view_as_complex(torch.tensor(x)) if dtype.is_complex else torch.tensor(x[..., 0]) for x in parts]
    return [x.requires_grad_() for x in values]


@eager_and_compiled
@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
@pytest.mark.parametrize("dtype", [torch.float64, torch.complex128])
def test_derivatives_of_both_modes_and_second_order(prepare, dtype, rng):
    f = wrap(prepare(lambda a, x: (sz.tanh(a @ x / 4) * x.conj(), abs(a).sum())))
    inputs = leaves(rng, (3, 3), (3,), dtype=dtype)
    assert torch.autograd.gradcheck(f, inputs, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(f, inputs)


@eager_and_compiled
def test_a_residual_moves_out_of_a_pytorch_loop(prepare, rng):
    def residual(xp, transforms, weights, points):
        def u(point):
            return xp.tanh(point @ weights["in"]) @ weights["out"]

        return transforms.vmap(
            lambda p: transforms.jacrev(transforms.grad(u))(p)[0, 0] - u(p) * transforms.grad(u)(p)[1]
        )(points)

    weights = dict(zip(("in", "out"), leaves(rng, (2, 8), (8,)), strict=True))
    points = torch.tensor(rng.normal(size=(500, 2)))
    ours = wrap(prepare(lambda weights, points: residual(sz, sz, weights, points)))
    losses = [each.square().mean() for each in (ours(weights, points), residual(torch, torch.func, weights, points))]
    torch.testing.assert_close(*(torch.autograd.grad(loss, [*weights.values()]) for loss in losses))


@eager_and_compiled
def test_torch_func(prepare, rng):
    f, (x,) = wrap(prepare(lambda x: sz.sum(sz.sin(x) * x[0]))), leaves(rng, (4, 3))
    transform = lambda f: torch.func.vmap(torch.func.jacrev(torch.func.grad(f)))(x)  # noqa: E731
    torch.testing.assert_close(transform(f), transform(lambda x: (x.sin() * x[0]).sum()))


@eager_and_compiled
def test_arguments_are_not_copied(prepare):
    too_large_to_copy = torch.ones(1).expand(2**50)
    assert_array_equal(wrap(prepare(lambda x: x[:3] + 1))(too_large_to_copy), [2, 2, 2])


def test_other_arguments_and_integer_results(rng):
    (x,) = leaves(rng, (5,))
    found = wrap(lambda x, *, name, power: {name: x**power, "signs": x > 0})(x, name="cube", power=3)
    found["cube"].sum().backward()
    torch.testing.assert_close((x.grad, found["signs"]), (3 * x.detach() ** 2, x > 0))


def test_the_backward_pass_sees_the_same_draws():
    x = torch.ones(5, dtype=torch.float64, requires_grad=True)
    y = wrap(lambda x: x * sz.random.normal(5))(x)
    y.sum().backward()
    torch.testing.assert_close(x.grad, y.detach())


@eager_and_compiled
def test_a_captured_parameter_is_refused_not_ignored(prepare, rng):
    x, captured = leaves(rng, (2,), (2,))
    with pytest.raises((BufferError, RuntimeError, TypeError), match="grad"):
        wrap(prepare(lambda x: x * captured))(x)


@eager_and_compiled
def test_results_that_pytorch_could_not_hold_as_they_are(prepare, rng):
    (x,) = leaves(rng, (3,))
    results = wrap(prepare(lambda x: (x[::-1], sz.broadcast_to(x, (2, 3)), x, 2.0)))(x)
    torch.testing.assert_close(results, (x.flip(0), x.expand(2, 3), x, torch.tensor(2.0, dtype=x.dtype)))


def rosenbrock(x):
    return sz.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


@pytest.mark.parametrize("method", ["BFGS", "L-BFGS-B", "CG", "SLSQP", "Newton-CG", "trust-exact", "trust-constr"])
def test_scipys_minimisers(method):
    second = {"hess": sz.jit(sz.hessian(rosenbrock))} if method[:5] in ("Newto", "trust") else {}
    found = scipy.optimize.minimize(sz.jit(rosenbrock), sz.zeros(4), (), method, sz.jit(sz.grad(rosenbrock)), **second)
    assert_allclose(found.x, 1, atol=1e-2)


def test_scipys_roots_and_least_squares():
    def f(x):
        return sz.exp(x) - [2, 3]

    for solve in (scipy.optimize.root, scipy.optimize.least_squares):
        assert_allclose(solve(f, sz.zeros(2), jac=sz.jacfwd(f)).x, np.log([2, 3]))
    assert scipy.optimize.newton(sz.cos, 1.0, sz.grad(sz.cos)) == pytest.approx(np.pi / 2)


def test_matplotlib():
    x, axes = sz.linspace(0, 1, 9), Figure().subplots()
    assert_array_equal(axes.plot(x, sz.sin(x))[0].get_xydata().T, [x, sz.sin(x)])
    assert_array_equal(axes.imshow(x[:, None] * x).get_array(), np.outer(x, x))
    assert_array_equal(axes.scatter(x, x, c=x).get_array(), x)
    assert axes.hist(x, 3)[0].tolist() == [3, 3, 3]


@eager_and_compiled
def test_pytorchs_containers_of_parameters(prepare):
    listed, named = torch.nn.ParameterList([torch.ones(2)]), torch.nn.ParameterDict({"w": torch.full((2,), 3.0)})
    wrap(prepare(lambda a, b: a[0] * b["w"]))(listed, named).sum().backward()
    assert (listed[0].grad.tolist(), named["w"].grad.tolist()) == ([3, 3], [1, 1])


@eager_and_compiled
def test_an_array_may_change_before_the_backward_pass(prepare):
    x, batch, f = torch.ones(2, requires_grad=True), np.ones(2, np.float32), wrap(prepare(sz.multiply))
    y = f(x, batch).sum()
    batch[:] = 5
    y.backward()
    assert x.grad.tolist() == [1, 1]


def test_a_change_in_what_a_jitted_function_captures_is_refused():
    x, captured = torch.ones(2, requires_grad=True), torch.tensor([1, torch.nan])
    f = wrap(sz.jit(lambda x: x * captured))
    f(x).sum().backward()
    y = f(x).sum()
    captured.mul_(5)
    with pytest.raises(RuntimeError, match="has changed"):
        y.backward()
