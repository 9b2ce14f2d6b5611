"""Sparse products and sums, and quantising."""

from collections.abc import Iterator

from bench.workload import AHEAD, OURS, Array, Target, Workload, copying

MATRICES = """
import numpy as np, scipy.sparse
def matrix(seed):
    rng = np.random.default_rng(seed)
    rows = np.arange({n}).repeat({each})
    columns = {columns}
    entries = 1 + rng.random(rows.size, np.float32), (rows.astype("i4"), columns.astype("i4"))
    a = scipy.sparse.csr_array(entries, ({n}, {n}))
    if xp.__name__ == "torch":
        return xp.sparse_csr_tensor(a.indptr, a.indices, a.data, a.shape, check_invariants=False)
    return xp.asarray(a) if xp.__name__ == "suanzi" else a
a, b = matrix(0), matrix(1)
"""
COLUMNS = {"random": "rng.integers({n}, size=rows.size)", "banded": "(rows + rng.integers(-99, 99, rows.size)) % {n}"}


def sparse() -> Iterator[Workload]:
    for pattern, n, each in (("random", 1_000_000, 5), ("banded", 1_000_000, 5), ("random", 10_000, 100)):
        setup = MATRICES.format(n=n, each=each, columns=COLUMNS[pattern].format(n=n))
        label = f"{pattern}/{n}x{each}"
        code = dict.fromkeys((OURS, "scipy", "torch"), "a @ x")
        for columns in ((), (8,), (64,)) if n < 1_000_000 else ((), (16,)):
            name = f"sparse/matmul/{label}/{columns[0] if columns else 'vector'}"
            yield Workload(name, {"x": Array((n, *columns), low=0)}, code, Target(2), setup=setup)
        code = {OURS: "(a + b).values", "scipy": "(a + b).data"}
        yield Workload(f"sparse/add/{label}", {}, code, AHEAD, setup=setup)


def quantised() -> Iterator[Workload]:
    for size, side in (("1M", 1 << 10), ("64M", 1 << 13)):
        x = Array((side, side))
        limit = copying(x.nbytes, x.nbytes // 4)
        for name, ours, theirs in (
            ("tensor", "'asym_uint8', 0.0625, 100", "tensor(x, 0.0625, 100, xp.quint8)"),
            ("channel", "'sym_per_channel_int8', scales, axis=0", "channel(x, scales, zeros, 0, xp.qint8)"),
        ):
            code = {OURS: f"xp.quantize(x, {ours})", "torch": f"xp.quantize_per_{theirs}"}
            setup = f"scales, zeros = xp.full(({side},), 0.0625), xp.zeros({side}, dtype=xp.int64)"
            codes = {library: f"{text}.int_repr()" for library, text in code.items()}
            yield Workload(f"quantize/{name}/{size}", {"x": x}, codes, Target(2), limit, setup=setup)
            setup += f"\nq = eval({code}[xp.__name__])"
            code = dict.fromkeys(code, "xp.dequantize(q)")
            yield Workload(f"dequantize/{name}/{size}", {"x": x}, code, Target(2), limit, setup=setup)


def workloads(seed: int) -> Iterator[Workload]:
    yield from sparse()
    yield from quantised()
