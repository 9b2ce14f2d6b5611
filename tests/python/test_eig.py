"""eig and eigvals on hard matrices, their derivatives, and the private LAPACK's manners."""

import re

import mpmath
import numpy as np
import pytest
import suanzi as sz
from numpy.testing import assert_allclose
from support.matrices import FAMILIES, batch_of, lapack_residuals, normal, residuals
from support.processes import TESTS, run_python, run_script
from support.values import assert_same_bits
from test_simd_targets import TARGETS

DTYPES = ["float32", "float64", "complex64", "complex128"]


def decomposed(a, device):
    return [np.asarray(part) for part in sz.linalg.eig(sz.asarray(a, device=device))]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("family", FAMILIES)
def test_the_residual_is_within_ten_times_lapacks(family, dtype, rng, device):
    for count, n in [(19, 2), (35, 3), (19, 5), (17, 12), (2, 52)]:
        a = batch_of(family, rng, count, n, dtype)
        values, vectors = decomposed(a, device)
        assert residuals(a, values, vectors).max() <= 10 * max(lapack_residuals(a).max(), 1), n
        assert_allclose(np.linalg.norm(vectors, axis=1), 1, 8 * np.finfo(dtype).eps)
        assert_same_bits(values, np.sort(values))
        # A value that is missing or doubled leaves the residual small, but changes this sum.
        for found in (values, np.asarray(sz.linalg.eigvals(sz.asarray(a, device=device)))):
            error = np.abs(found.sum(1) - np.trace(a, axis1=1, axis2=2))
            assert (error <= 8 * n * np.finfo(dtype).eps * np.abs(a).sum((1, 2))).all(), n


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_the_residual_of_blocks_that_end_anywhere_in_a_strip(dtype, rng, device):
    for n in range(49, 150, 3):
        a = batch_of(normal, rng, 1, n, dtype)
        # The sweeps then start and stop inside the matrix.
        for split in rng.integers(1, n, 2):
            a[:, split:, :split] = 0
        values, vectors = decomposed(a, device)
        assert residuals(a, values, vectors).max() < 8, n
        alone = np.asarray(sz.linalg.eigvals(sz.asarray(a, device=device)))
        assert np.abs(alone - values.T).min(0).max() < np.finfo(dtype).eps ** 0.5 * n, n


@pytest.mark.parametrize(("dtype", "n"), [("float64", 330), ("complex64", 330), ("float32", 610)])
def test_a_large_matrix(dtype, n, rng, device):
    a = batch_of(normal, rng, 1, n, dtype)[0]
    values, vectors = decomposed(a, device)
    assert np.linalg.norm(a @ vectors - vectors * values, axis=0).max() < 8 * np.finfo(dtype).eps * np.linalg.norm(a)


@pytest.mark.parametrize(("count", "n"), [(50, 2), (50, 7), (2, 60)])
def test_a_real_matrix_has_exactly_real_or_conjugate_pairs(count, n, rng, device):
    values, vectors = decomposed(batch_of(normal, rng, count, n, "float64"), device)
    assert 0 < np.count_nonzero(values.imag) < values.size
    for value, vector in zip(values, vectors, strict=True):
        partners = np.arange(n) - np.sign(value.imag).astype(int)
        np.testing.assert_array_equal(value[partners], value.conj())
        np.testing.assert_array_equal(vector[:, partners], vector.conj())


@pytest.mark.parametrize("n", [2, 4, 50])
def test_rounding_does_not_choose_the_phase_of_a_symmetric_mode(n, rng, device):
    chain = 2 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1)
    vectors = decomposed(chain * rng.uniform(1, 2, (9, 1, 1)), device)[1]
    assert_allclose(vectors, np.broadcast_to(vectors[0], vectors.shape), atol=1e-11)


@pytest.mark.parametrize(("dtype", "spread"), [("float32", 5), ("float64", 60), ("complex128", 140)])
def test_balancing_finds_values_far_below_the_norm(dtype, spread, rng, device):
    a = batch_of(normal, rng, 20, 5, dtype)
    scales = np.exp2(np.round(np.log2(10) * rng.uniform(-spread, spread, (20, 5, 1)) / 2))
    scaled = sz.asarray((a * scales / scales.mT).astype(dtype), device=device)
    want = np.sort(np.linalg.eigvals(a.astype(np.result_type(a, float))))
    for values in (sz.linalg.eigvals(scaled), sz.linalg.eig(scaled).eigenvalues):
        assert_allclose(values, want, atol=1000 * np.finfo(dtype).eps)


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_ends_of_the_range(dtype, rng, device):
    info, a = np.finfo(dtype), batch_of(normal, rng, 9, 4, dtype)
    values, vectors = decomposed(a, device)
    for exponent in (info.maxexp - 5, info.minexp + 12):
        scaled_values, scaled_vectors = decomposed(a * 2.0**exponent, device)
        assert_allclose(scaled_values * 2.0**-exponent, values, atol=200 * info.eps)
        assert_allclose(scaled_vectors, vectors, atol=2000 * info.eps)
    far = 2.0 ** (info.maxexp * 9 // 16)
    assert_allclose(decomposed(np.array([[0, far], [4 / far, 0]], dtype), device)[0], [-2, 2], 8 * info.eps)


@pytest.mark.parametrize("n", [2, 3, 6])
def test_a_permuted_triangle_gives_its_diagonal_exactly(n, rng, device):
    triangle = np.triu(rng.normal(size=(n, n)), 1) + 0.3 * np.eye(n)
    a = np.stack([triangle[order][:, order] for order in (rng.permutation(n) for _ in range(12))])
    np.testing.assert_array_equal(sz.linalg.eigvals(sz.asarray(a, device=device)), 0.3)
    assert residuals(a, *decomposed(a, device)).max() < 4


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_matrix_has_the_same_bits_whatever_its_neighbours(dtype, rng, device):
    a = np.concatenate([batch_of(family, rng, 5, 6, dtype) for family in FAMILIES])
    order = rng.permutation(len(a))
    for shuffled, plain in zip(decomposed(a[order], device), decomposed(a, device), strict=True):
        assert_same_bits(shuffled, plain[order])


@pytest.mark.parametrize("n", [3, 60])
@pytest.mark.parametrize("bad", [np.nan, np.inf, complex(1, np.inf)])
def test_one_bad_entry_is_refused_by_its_matrix(bad, n, rng):
    a = rng.normal(size=(3, 11, n, n)).astype(type(bad))
    a[2, 7, 0, n - 1] = bad
    for function in (sz.linalg.eig, sz.linalg.eigvals, sz.jit(sz.linalg.eig), sz.linalg.inv):
        with pytest.raises(ValueError, match=r"a\[2, 7\] holds NaN or an infinity"):
            function(a)


def test_a_matrix_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="at most 131072 rows"):
        sz.linalg.eigvals(sz.broadcast_to(1.0, (2**17 + 1, 2**17 + 1)))


def test_derivatives_to_the_fourth_order_agree_with_mpmath(device):
    base, direction = [[1, -2, 0.5], [3, 0.25, 1], [-1, 0.5, -2]], [[0.5, 1, 0], [0, -1, 2], [1, 0.25, 1]]

    def last_pair(t):
        values, vectors = sz.linalg.eig(sz.asarray(base, device=device) + t * sz.asarray(direction, device=device))
        return sz.concat([values[-1:], vectors[:, -1]])

    def precise(t):
        values, vectors = mpmath.eig(mpmath.matrix(base) + t * mpmath.matrix(direction))
        value, j = max(((value, j) for j, value in enumerate(values)), key=lambda pair: pair[0].imag)
        return [value, *(vectors[:, j] / mpmath.sign(max(vectors[:, j], key=abs)) / mpmath.norm(vectors[:, j]))]

    with mpmath.workdps(120):
        step, derivative = mpmath.mpf(10) ** -20, last_pair
        differences = np.array([precise(k * step) for k in range(5)])
        for transform in (sz.jacrev, sz.jacfwd, sz.jacrev, sz.jacfwd):
            derivative, differences = transform(derivative), np.diff(differences, axis=0) / step
            got = sz.jit(derivative)(sz.zeros((), device=device))
            assert_allclose(got, differences[0].astype(complex), rtol=1e-11, atol=1e-13)


def test_the_gradient_agrees_with_pytorchs(rng, device):
    torch = pytest.importorskip("torch")

    def loss(xp, a):
        values, vectors = xp.linalg.eig(a)
        return (xp.abs(vectors) ** 4 * xp.real(values)[..., None, :]).sum()

    for shape in [(9, 4), (1, 55)]:
        a = batch_of(normal, rng, *shape, "complex128")
        want = torch.func.grad(lambda a: loss(torch, a))(torch.from_numpy(a))
        assert_allclose(sz.grad(lambda a: loss(sz, a))(sz.asarray(a, device=device)), want, 1e-9, 1e-9)


def test_a_simple_value_keeps_its_gradient_beside_repeated_ones(device):
    a = sz.asarray(np.diag([1.0, 1, 3]), device=device)
    assert_allclose(sz.grad(lambda a: sz.linalg.eigvals(a)[-1].real)(a), np.diag([0, 0, 1]))
    assert_allclose(sz.grad(lambda a: sz.linalg.eig(a).eigenvectors[0, -1].real)(a), 0.5 * np.eye(3, k=2))


def test_gradients_stay_with_their_values_when_the_real_parts_tie(rng, device):
    """An undamped system's values are imaginary, so rounding decides their order."""
    for n in (6, 80):
        a = rng.normal(size=(n, n))
        a = sz.asarray(a - a.T, device=device)
        values, slopes = sz.jvp(lambda scale, a=a: sz.linalg.eigvals(scale * a), (1.0,), (1.0,))
        assert_allclose(slopes, values, atol=1e-11)


def test_a_defective_matrix_spoils_only_its_own_gradient(device):
    a = sz.asarray(np.stack([np.eye(3, k=1), np.diag([1.0, 2, 3])]), device=device)
    assert_allclose(sz.grad(lambda a: sz.linalg.eigvals(a)[:, 0].real.sum())(a)[1], np.diag([1, 0, 0]))


def test_the_thread_count_changes_no_bit():
    script = """
        import hashlib, numpy as np, suanzi as sz
        rng = np.random.default_rng(0)
        for shape in [(301, 5, 5), (5, 50, 50), (2, 270, 270), (450, 450)]:
            a = rng.normal(size=shape)
            for result in (*sz.linalg.eig(a), sz.linalg.inv(a)):
                print(hashlib.sha256(result.tobytes()).hexdigest())
    """
    assert len({run_script(script, SUANZI_NUM_THREADS=count) for count in ("1", "2", "5")}) == 1


def test_lapack_starts_no_thread_and_serves_many_callers_and_forks():
    printed = run_script(
        """
        import ctypes, os, threading, warnings, numpy as np
        threads = lambda: len(os.listdir("/proc/self/task"))
        a, before = np.random.default_rng(0).normal(size=(80, 80)), threads()
        import suanzi as sz
        work = lambda: sz.linalg.eig(a).eigenvectors.tobytes() + sz.linalg.inv(a).tobytes()
        want, wrong = work(), []
        print(threads() - before, hasattr(ctypes.CDLL("libsuanzi_lapack.so.0"), "dgeev_"))
        callers = [threading.Thread(target=lambda: wrong.extend(work() != want for _ in range(12))) for _ in range(6)]
        for caller in callers:
            caller.start()
        warnings.simplefilter("ignore")
        for _ in range(8):
            if (child := os.fork()) == 0:
                os._exit(work() != want)
            wrong.append(os.waitpid(child, 0)[1])
        for caller in callers:
            caller.join()
        print(len(wrong), any(wrong))
        """,
        SUANZI_NUM_THREADS="1",
    )
    assert printed.split() == ["0", "False", "80", "False"]


@pytest.mark.parametrize("call", ["eig(a[:2500, :2500])", "solve(a, a)", "eig(a.reshape(-1, 40, 40))"])
def test_ctrl_c_stops_a_long_call(call):
    # The first timer counts processor time, of which each call needs seconds. The second would end the process.
    printed = run_script(
        f"""
        import signal, suanzi as sz
        a = sz.random.normal((6000, 6000), seed=0)
        signal.signal(signal.SIGVTALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.2)
        signal.setitimer(signal.ITIMER_PROF, 2)
        try:
            sz.linalg.{call}
        except KeyboardInterrupt:
            print(sz.linalg.eigvals(sz.broadcast_to(1.0, (100, 100)))[-1].real.round())
    """,
        SUANZI_NUM_THREADS="2",
    )
    assert printed == "100.0"


@pytest.mark.parametrize("target", TARGETS)
def test_the_lanes_of(target, device):
    if device != "cpu" or target == sz.simd_target():
        pytest.skip("the other tests cover the default target")
    if run_script("import suanzi; print(suanzi.simd_target())", SUANZI_SIMD=target) != target:
        pytest.skip(f"this machine or build has no {target}")
    options = ["-q", "-x", "-p", "no:cacheprovider", "-k", "residual or balancing or range or neighbours or backward"]
    assert " passed" in run_python("-m", "pytest", *options, __file__, TESTS / "test_solve.py", SUANZI_SIMD=target)


def test_the_stability_example_finds_the_known_boundary(tmp_path):
    printed = run_python(str(TESTS.parent.parent / "examples/stability_map.py"), str(tmp_path / "plot.png"))
    found = np.array(re.findall(r"damping (\S+): .* load (\S+)", printed), float)
    assert len(found) > 3
    assert_allclose(found[:, 1], 41 / 28 + found[:, 0] ** 2 / 2, atol=1e-6)
    assert float(re.search(r"(\S+)% are stable", printed)[1]) == pytest.approx(100 * (41 / 28 + 2 / 3) / 4, abs=0.3)
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
