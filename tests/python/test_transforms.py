"""The transforms' signatures, their rules at the edges, and their errors."""

import collections
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import suanzi as sz
from numpy.testing import assert_allclose, assert_array_equal

MODES = [sz.jacfwd, sz.jacrev]
Pair = collections.namedtuple("Pair", "first second")


def nth(f, order, transform=sz.grad):
    return f if order == 0 else transform(nth(f, order - 1, transform))


def test_gradients_have_their_arguments_trees():
    def f(weights, scale, offset=0):
        return scale * (weights["b"].first * sz.sum(weights["a"][0] ** 2) + offset)

    weights = {"b": Pair(3.0, None), "a": [np.array([1.0, 2])]}
    value, (by_weights, by_scale) = sz.value_and_grad(f, (0, -1))(weights, 2.0, offset=1)
    assert (value, by_scale, by_weights["b"]) == (32, 16, Pair(10, None))
    assert list(by_weights) == ["b", "a"]
    assert_array_equal(by_weights["a"][0], [12, 24])


@pytest.mark.parametrize("transform", [sz.grad, sz.jacfwd, sz.jacrev, sz.hessian])
def test_auxiliary_data_comes_back_as_it_is(transform):
    derivative, aux = transform(lambda x: (x**2, {"twice": 2 * x, "note": "text"}), has_aux=True)(1.0)
    assert (derivative, aux) == (2, {"twice": 2, "note": "text"})
    assert not aux["twice"].is_traced


@pytest.mark.parametrize("mode", MODES)
def test_jacobians_nest_arguments_within_results(mode):
    x, y = np.array([1.0, 2, 3]), np.array([[4.0], [5]])
    got = mode(lambda x, y: {"outer": x * y, "alone": sz.sum(x)}, (0, 1))(x, y)
    assert_array_equal(got["outer"][0], y[:, :, None] * np.eye(3))
    assert_array_equal(got["outer"][1], np.einsum("j,ik->ijk", x, np.eye(2))[..., None])
    assert_array_equal(got["alone"][1], np.zeros((2, 1)))


def test_a_hessian_has_a_block_for_each_pair_of_arguments():
    assert sz.hessian(lambda x, y: x**3 * y, (0, 1))(2.0, 5.0) == ((60, 12), (12, 0))


def test_jvp_and_vjp_match_trees_by_key():
    def f(p):
        return {"product": p["a"] * p["b"], "same": p["a"]}

    point = {"a": 2.0, "b": 3.0}
    assert sz.jvp(f, [point], [{"b": 1.0, "a": 10.0}])[1] == {"product": 32, "same": 10}
    assert sz.vjp(f, point)[1]({"same": 1.0, "product": 10.0}) == ({"a": 31, "b": 20},)
    with pytest.raises(ValueError, match=r"tangents has .* keys \['a', 'b'\]"):
        sz.jvp(f, [point], [{"a": 1.0}])


def test_a_pullback_keeps_what_it_read_and_composes():
    x, weight = np.array([1.0, 2]), np.array([3.0, 4])
    _, pullback = sz.vjp(lambda x: weight * x * x, x)
    x[:] = weight[:] = 0
    assert_array_equal(pullback(np.ones(2))[0], [6, 16])
    assert_array_equal(sz.jit(sz.vmap(pullback))(np.eye(2))[0], [[6, 0], [0, 16]])


def test_nested_derivatives_do_not_confuse_their_variables():
    assert sz.grad(lambda x: x * sz.grad(lambda y: x + y)(x))(1.0) == 1
    assert sz.grad(lambda x: sz.jvp(lambda y: x * y, [x], [x])[1])(3.0) == 6


def test_stop_gradient():
    assert [nth(lambda x: sz.stop_gradient(x) * x**2, order)(3.0) for order in range(4)] == [27, 18, 6, 0]


@pytest.mark.parametrize("mode", MODES)
def test_powers_have_every_derivative_at_zero(mode):
    for n in range(5):
        for exponent in (n, float(n), np.float64(n)):
            got = [nth(lambda x, e=exponent: x**e, order, mode)(0.0) for order in range(1, 7)]
            assert got == [float(np.prod(range(1, n + 1))) * (order == n) for order in range(1, 7)]


@pytest.mark.parametrize("outer", MODES)
@pytest.mark.parametrize("inner", MODES)
@pytest.mark.parametrize("bad", [sz.sqrt, sz.log, lambda x: 1 / x, lambda x: sz.exp(1 / x**2), lambda x: x**0.3])
def test_an_unselected_branch_adds_nothing(outer, inner, bad):
    x = np.array([0.0, -1] * 6)
    assert_array_equal(outer(inner(lambda x: sz.sum(sz.where(x > 0, bad(x), x * x))))(x), 2 * np.eye(12))


def test_activations_in_their_tails():
    assert_allclose(sz.grad(sz.elu)(np.float32(-30)), np.exp(-30), rtol=1e-6)
    assert [nth(sz.elu, order)(1e3) for order in (1, 2, 3)] == [1, 0, 0]
    assert_allclose(sz.vmap(sz.grad(lambda x: sz.elu(x, -3)))(np.array([-1.0, 1])), [-3 / np.e, 1])
    for f in (sz.softplus, sz.silu, sz.gelu, sz.relu):
        assert_array_equal(sz.vmap(sz.grad(f))(np.array([-1e30, 1e30], np.float32)), [0, 1])


def test_quotients_and_moduli_do_not_overflow_early():
    big = np.float32(1e30)
    assert_allclose(sz.grad(lambda b: big / b)(big), -1e-30, rtol=1e-6)
    assert_allclose(sz.grad(sz.abs)(np.complex64(3e30 + 4e30j)), 0.6 + 0.8j, rtol=1e-6)
    assert_allclose(sz.grad(sz.abs)(np.complex64(3e-30j)), 1j, rtol=1e-6)


@pytest.mark.parametrize("mode", MODES)
def test_complex_conventions(mode):
    assert_allclose(mode(lambda z: sz.abs(z) ** 2)(1 - 2j), 2 - 4j)
    assert_allclose(mode(sz.sin, holomorphic=True)(1 - 2j), np.cos(1 - 2j))
    assert_allclose(mode(lambda x: sz.exp(2j * x))(0.5), 2j * np.exp(1j))
    with pytest.raises(TypeError, match="holomorphic"):
        mode(sz.sin)(1j)


def test_values_are_known_under_grad_alone():
    def f(x):
        while x < 10:
            x = x * x
        return sz.sum(sz.stack([x, -x])[sz.stack([x, -x]) > 0])

    assert sz.grad(f)(2.0) == 32
    for transform, x in ((sz.jit, 2.0), (sz.vmap, np.ones(2))):
        with pytest.raises(TypeError, match="use where"):
            transform(f)(x)


@pytest.mark.parametrize("leave", [float, np.sin, np.asarray, sz.Tensor.tolist, np.from_dlpack, pickle.dumps])
def test_a_derivative_is_never_lost_silently(leave):
    with pytest.raises(TypeError, match="lose its derivative"):
        sz.grad(lambda x: x * leave(x))(1.0)


def test_traced_tensors_print_and_refuse_writes():
    def f(x):
        shown.append(repr(x))
        with pytest.raises(ValueError, match=r"\.at"):
            x[0] = 1
        with pytest.raises(ValueError, match=r"\.at"):
            sz.sin(x, out=np.empty(2))
        total = x[0]
        total += x.at[0].set(5)[1] * 3
        return total

    shown = []
    assert_array_equal(sz.grad(f)(np.ones(2)), [1, 3])
    assert sz.jit(f)(np.ones(2)) == 4
    assert shown == ["Traced([1., 1.], shape=(2,), dtype=float64)", "Traced(shape=(2,), dtype=float64)"]


TRANSFORMS = [sz.jit, sz.grad, sz.jacfwd, sz.hessian, sz.vmap, sz.laplacian, lambda f: lambda x: sz.Jacobian(f, x)]


@pytest.mark.parametrize("outer", TRANSFORMS)
@pytest.mark.parametrize("inner", [lambda f: f, sz.grad])
def test_an_error_reaches_the_caller_and_leaves_the_library_usable(outer, inner):
    def f(x):
        kept.append(x)
        raise KeyError("mine")

    kept = []
    with pytest.raises(KeyError, match="mine"):
        outer(inner(f))(np.ones(2))
    with pytest.raises(ValueError, match=r"^reshape: "):
        outer(inner(lambda x: x.reshape(7)))(np.ones(2))
    with pytest.raises(ValueError, match="outside the call"):
        kept[0] + 1
    assert not sz.sin(1.0).is_traced
    assert sz.grad(sz.sin)(0.0) == 1


def test_misuse_is_named():
    for call, error, message in [
        (lambda: sz.grad(sz.sin)(np.ones(2)), TypeError, "^grad: .*one scalar"),
        (lambda: sz.grad(sz.sin)(1), TypeError, "^grad: .*int64"),
        (lambda: sz.grad(sz.sin)(1j), TypeError, "^grad: .*holomorphic"),
        (lambda: sz.grad(sz.sin, 1)(1.0), TypeError, "^grad: argnums"),
        (lambda: sz.grad(sz.sin, has_aux=True)(1.0), TypeError, "^grad: .*pair"),
        (lambda: sz.jvp(sz.sin, [np.ones(2)], [np.ones(3)]), ValueError, r"^jvp: .*shape"),
        (lambda: sz.vmap(sz.add)(np.ones(2), np.ones(3)), ValueError, "^vmap: .*2 and 3"),
        (lambda: sz.vmap(sz.add, (0,))(np.ones(2), np.ones(2)), ValueError, "^vmap: in_axes"),
        (lambda: sz.vmap(sz.sin, out_axes=None)(np.ones(2)), ValueError, "^vmap: .*depends"),
        (lambda: sz.jit(sz.sin)(object()), TypeError, "^jit: "),
        (lambda: sz.jit(lambda: sz.random.normal(3))(), ValueError, "^normal: .*seed"),
        (lambda: sz.laplacian(sz.sum, coordinates=[2])(np.ones(2)), IndexError, "^laplacian: coordinate 2"),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_vmap_axes():
    a, b = np.arange(6.0).reshape(2, 3), np.arange(3.0)
    got = sz.vmap(lambda p, word, c: (p["a"] * p["b"] + c, len(word)), ({"a": 1, "b": 0}, None), (1, 0))(
        {"a": a, "b": b}, "four", c=b
    )
    assert_array_equal(got[0], a * b + b)
    assert_array_equal(got[1], [4, 4, 4])
    assert_array_equal(sz.vmap(lambda: b, axis_size=2)(), [b, b])
    assert sz.vmap(sz.grad(sz.sum))(np.ones((0, 3))).shape == (0, 3)


def test_jit_traces_once_for_each_kind_of_arguments():
    @sz.jit
    def f(x, factor=2):
        traces.append(x.shape)
        return x * (1 - factor / 4)

    traces, x = [], np.arange(6, dtype=np.float32).reshape(2, 3)
    for given, factor in ((x, 1.0), (x + 1, 3.0), (x.T.copy().T, 2.0), (x.T, 0.5)):
        got = f(given, factor=factor)
        assert got.dtype == sz.float32
        assert_array_equal(got, given * (1 - factor / 4))
    assert traces == [(2, 3), (3, 2)]


def test_jit_static_arguments():
    f = sz.jit(lambda x, n, name="sin": getattr(sz, name)(x[:n]), static_argnums=1, static_argnames="name")
    assert_allclose(f(np.ones(3), 2), np.sin([1, 1]))
    assert_allclose(f(np.ones(3), name="cos", n=1), np.cos([1]))
    with pytest.raises(TypeError, match="hashable"):
        f(np.ones(3), [1])


def test_jit_reads_what_it_captured_anew_and_returns_new_tensors():
    weight, x = np.ones(3), sz.ones(3)
    f = sz.jit(lambda x: (x * weight[::-1], x, x))
    f(x)
    weight[0] = 5
    product, first, second = f(x)
    first[:] = 0
    assert_array_equal([product, second, x], [[1, 1, 5], [1, 1, 1], [1, 1, 1]])


def test_explain_shows_folding_fusion_and_dead_code():
    def f(x):
        sz.tan(x)
        return sz.sum(sz.sin(x) * sz.sin(x) + sz.exp(sz.ones(()) * 2))

    assert sz.jit(f).explain(np.ones(1000)).splitlines() == [
        "reduce [1000] float64 by add: sin, multiply, add",
        "temporaries: 0 bytes",
    ]


def test_temporaries_share_space():
    def f(x):
        for _ in range(30):
            x = sz.cumulative_sum(x)
        return x

    assert sz.jit(f).explain(np.ones(1024)).endswith(f"temporaries: {2 * 8192} bytes\n")


def test_threads_trace_and_share_a_jitted_function():
    shared = sz.jit(sz.grad(lambda x: sz.sum(x**3)))

    def work(n):
        x = np.arange(float(n % 5 + 1))
        return np.array_equal(shared(x), 3 * x * x) and sz.grad(lambda y: n * y)(1.0) == n

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(200)))


@pytest.mark.parametrize("transform", [sz.grad, sz.jacfwd, lambda f: sz.jit(sz.grad(f))])
def test_a_chain_of_100000_operations(transform):
    def f(x):
        for _ in range(50_000):
            x = sz.sin(x) * 1.00001
        return x

    x, slope = 0.5, 1.0
    for _ in range(50_000):
        x, slope = np.sin(x) * 1.00001, slope * np.cos(x) * 1.00001
    assert_allclose(transform(f)(0.5), slope, rtol=1e-9)


def test_the_laplacian_is_the_trace_of_the_hessian(rng):
    matrix = rng.normal(size=(6, 4))

    def f(scale, x):
        return {"field": scale * sz.tanh(x.reshape(6) @ matrix) / (2 + sz.cos(x[0, 1] * x[1, 2])), "flat": x[0]}

    x = rng.normal(size=(2, 3))
    hessian = np.asarray(sz.hessian(f, 1)(2.0, x)["field"]).reshape(4, 6, 6)
    value, slopes, laplacian = sz.value_grad_laplacian(f, 1)(2.0, x)
    assert_allclose(value["field"], f(2.0, sz.asarray(x))["field"])
    assert_allclose(slopes["field"], sz.jacrev(f, 1)(2.0, x)["field"])
    assert_allclose(laplacian["field"], np.trace(hessian, axis1=1, axis2=2))
    assert_array_equal(laplacian["flat"], np.zeros(3))
    assert_allclose(sz.laplacian(f, 1, [1, -1])(2.0, x)["field"], hessian[:, 1, 1] + hessian[:, 5, 5])


def test_trees_ravel_to_real_vectors():
    tree = {"w": [np.array([[1, 2]], np.float32)], "z": np.complex64(3 + 4j), "nothing": None}
    vector, unravel = sz.tree.ravel(tree)
    assert vector.tolist() == [1, 2, 3, 4]
    again = unravel(np.array([5.0, 6, 7, 8]))
    assert sz.tree.map(lambda x, y: (x - y).tolist(), again, tree) == {"w": [[[4, 4]]], "z": 4 + 4j, "nothing": None}
    assert [leaf.dtype for leaf in sz.tree.leaves(again)] == [sz.float32, sz.complex64]
    assert sz.grad(lambda v: sz.abs(unravel(v)["z"]) ** 2)(vector).tolist() == pytest.approx([0, 0, 6, 8])
    with pytest.raises(ValueError, match="shape"):
        unravel(np.ones(3))


@pytest.mark.parametrize("wrap", [lambda f: f, sz.jit])
def test_adam_follows_its_definition(wrap, rng):
    weights = [rng.normal(size=3).astype(np.float32), rng.normal(size=2) + 1j]
    adam = sz.optim.Adam(lambda step: 0.1 / (1 + step))
    update, state = wrap(adam.update), adam.init(weights)
    want, means, squares = list(weights), [0, 0], [0, 0]
    for step in range(1, 6):
        weights, state = update(weights, [2 * w for w in weights], state)
        for i, gradient in enumerate([2 * w for w in want]):
            means[i], squares[i] = 0.9 * means[i] + 0.1 * gradient, 0.999 * squares[i] + 0.001 * abs(gradient) ** 2
            want[i] = want[i] - 0.1 / step * means[i] / (1 - 0.9**step) / (
                np.sqrt(squares[i] / (1 - 0.999**step)) + 1e-8
            )
    assert [w.dtype for w in weights] == [sz.float32, sz.complex128]
    assert_allclose(weights[0], want[0], rtol=1e-5)
    assert_allclose(weights[1], want[1], rtol=1e-12)
