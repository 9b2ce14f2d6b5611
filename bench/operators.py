"""Every operator beside NumPy and PyTorch, from 10 to 30M elements, with odd sizes and awkward layouts."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace

from bench import recorded
from bench.workload import AHEAD, Array, Workload, eagerly

type Row = tuple[str, dict[str, Array], dict[str, str]]

FLOATS = ("float32", "float64")
TORCH_REDUCTIONS = {"max": "amax(x, {})", "min": "amin(x, {})", "var": "var(x, {}, correction=0)"}
TORCH_REDUCTIONS |= {"std": "std(x, {}, correction=0)"}
# Rows where a peer's running float32 sum of 30M elements is too far off to agree.
DRIFTING = {"numpy": "(sum|mean|var|std)/(thin|thin-sliced|narrow)/axis-0|cumsum/float32", "torch": "norm/axis-None"}


def mixed(matrix: Array) -> Iterator[Row]:
    def of(dtype: str) -> dict[str, Array]:
        array = replace(matrix, dtype=dtype, low=1, high=7) if "int" in dtype else replace(matrix, dtype=dtype)
        return {"x": array, "y": array}

    for dtype in FLOATS:
        yield f"clip/numbers/{dtype}", of(dtype), eagerly("xp.clip(x, 1.0, 2.0)")
        yield f"multiply/number/{dtype}", of(dtype), eagerly("x * 2.5")
        yield f"scale/number/{dtype}", of(dtype), eagerly("2.5 * x + y", suanzi="xp.scale(x, 2.5, y)")
        yield from ((f"pow{power}/{dtype}", of(dtype), eagerly(f"x ** {power}")) for power in (2, 3, 0.5, -1))
    yield "add/mixed", {"x": matrix, "y": replace(matrix, dtype="float64")}, eagerly("x + y")
    for pair in [
        "float32-int32",
        "float64-float32",
        "int64-float64",
        "uint8-float32",
        "float16-float32",
        "float32-bool",
    ]:
        source, target = pair.split("-")
        code = eagerly(f"x.astype('{target}')", torch=f"x.to(xp.{target})")
        yield f"astype/{pair}", of(source), code


def layouts(rows: int, columns: int) -> dict[str, Array]:
    """Arrays of about the same size."""
    long = rows * columns // 3
    return {
        "dense": Array((rows, columns), low=0.5),
        "transposed": Array((columns, rows), low=0.5, view=".T"),
        "sliced": Array((rows + 2, columns + 2), low=0.5, view="[1:-1, 1:-1]"),
        "stepped": Array((rows, 2 * columns), low=0.5, view="[:, ::2]"),
        "thin": Array((long, 3), low=0.5),
        "thin-sliced": Array((long, 4), low=0.5, view="[:, :3]"),
        "wide": Array((3, long), low=0.5),
        "narrow": Array((rows * columns // 20 + 1, 20), low=0.5),
    }


def reduction(name: str, axis: int | None) -> dict[str, str]:
    if axis is None and name not in ("var", "std"):
        return eagerly(f"x.{name}()")
    return eagerly(f"x.{name}({axis})", torch="xp." + TORCH_REDUCTIONS.get(name, name + "(x, {})").format(axis))


def by_layout(rows: int, columns: int) -> Iterator[Row]:
    for layout, x in layouts(rows, columns).items():
        shape = x.view_shape
        yield f"tanh/{layout}", {"x": x}, eagerly("xp.tanh(x)")
        yield f"add/{layout}", {"x": x, "y": Array(shape)}, eagerly("x + y")
        yield f"add-row/{layout}", {"x": x, "y": Array(shape[1:])}, eagerly("x + y")
        yield f"add-column/{layout}", {"x": x, "y": Array((shape[0], 1))}, eagerly("x + y")
        yield f"copy/{layout}", {"x": x}, eagerly("x.copy()", torch="x.clone(memory_format=xp.contiguous_format)")
        yield f"assign/{layout}", {"x": Array(shape), "out": x}, eagerly("out.__setitem__(..., x)")
        for axis in (None, 0, 1):
            for name in ("sum", "max") + (("mean", "var", "std", "min") if layout in ("dense", "thin") else ()):
                yield f"{name}/{layout}/axis-{axis}", {"x": x}, reduction(name, axis)
        if layout in ("dense", "thin", "wide"):
            yield f"transpose/{layout}", {"x": x}, eagerly("x.T.copy()", torch="x.T.contiguous()")
            yield f"outer/{layout}", {"x": Array((shape[0], 1)), "y": Array(shape[1:])}, eagerly("x * y")
            for axis in (0, 1):
                yield f"cumsum/{layout}/axis-{axis}", {"x": replace(x, dtype="float64")}, eagerly(f"x.cumsum({axis})")
                yield f"concat/{layout}/axis-{axis}", {"x": x, "y": x}, eagerly(f"xp.concat((x, y), {axis})")
                yield f"roll/{layout}/axis-{axis}", {"x": x}, eagerly(f"xp.roll(x, 2, {axis})")
                code = eagerly(f"xp.flip(x, {axis}).copy()", torch=f"xp.flip(x, ({axis},))")
                yield f"flip/{layout}/axis-{axis}", {"x": x}, code


def by_dtype(matrix: Array) -> Iterator[Row]:
    for dtype in ("bool", "uint8", "int32", "int64", "float64", "complex64"):
        x = replace(matrix, dtype=dtype, low=-4 if dtype == "bool" else 0.5)
        yield f"transpose/{dtype}", {"x": x}, eagerly("x.T.copy()", torch="x.T.contiguous()")
        yield from ((f"sum/{dtype}/axis-{axis}", {"x": x}, reduction("sum", axis)) for axis in (None, 0, 1))
    for axis in (None, 0, 1):
        yield (
            f"prod/axis-{axis}",
            {"x": replace(matrix, dtype="float64", low=0.999, high=1.001)},
            reduction("prod", axis),
        )
        yield f"any/axis-{axis}", {"x": Array(matrix.shape, "bool", high=0)}, reduction("any", axis)
        yield f"all/axis-{axis}", {"x": Array(matrix.shape, "bool", low=1)}, reduction("all", axis)
        yield f"norm/axis-{axis}", {"x": matrix}, eagerly(f"xp.linalg.norm(x, None, {axis})")
    for dtype in ("float32", "int64"):
        yield f"cumsum/{dtype}", {"x": replace(matrix, dtype=dtype, view=".ravel()")}, eagerly("x.cumsum(0)")


def moving(matrix: Array) -> Iterator[Row]:
    rows, columns = matrix.shape
    size = rows * columns
    x, flat, mask = {"x": matrix}, Array((size,)), Array(matrix.shape, "bool")
    for axis in (0, 2):
        yield f"stack/axis-{axis}", {"x": matrix, "y": matrix}, eagerly(f"xp.stack((x, y), {axis})")
    for mode, in_torch in (("constant",) * 2, ("reflect",) * 2, ("edge", "replicate"), ("wrap", "circular")):
        code = eagerly(f"xp.pad(x, 2, '{mode}')", torch=f"F.pad(x[None], (2, 2, 2, 2), '{in_torch}')[0]")
        yield f"pad/{mode}", x, code
    yield "pad/symmetric", x, eagerly("xp.pad(x, 2, 'symmetric')", torch=None)
    for name, code in {"slice": "x[1:-1, ::2]", "row": "x[2]", "T": "x.T", "reshape": "x.reshape(-1)"}.items():
        yield f"view/{name}", x, eagerly(code)
    for name, code in {
        "broadcast_to": f"xp.broadcast_to(x, (2, {rows}, {columns}))",
        "moveaxis": "xp.moveaxis(x, 0, 1)",
        "squeeze": "x.squeeze()",
        "diagonal": "x.diagonal()",
    }.items():
        yield f"view/{name}", x, eagerly(code)
    yield "trace", x, eagerly("x.trace()")
    yield "matvec", {"x": matrix, "y": Array((columns,))}, eagerly("x @ y")

    def indices(count: int, length: int) -> Array:
        return Array((count,), "int64", 0, length)

    yield "index/flat", {"x": flat, "i": indices(size, size)}, eagerly("x[i]")
    yield "take/flat", {"x": flat, "i": indices(size, size)}, eagerly("xp.take(x, i)")
    yield "index/rows", x | {"i": indices(rows, rows)}, eagerly("x[i]")
    yield "index/thin-rows", {"x": Array((size // 3, 3)), "i": indices(size // 3, size // 3)}, eagerly("x[i]")
    yield "index/columns", x | {"i": indices(columns, columns)}, eagerly("x[:, i]")
    yield "index/pairs", x | {"i": indices(size, rows), "j": indices(size, columns)}, eagerly("x[i, j]")
    yield "index/mask", x | {"m": mask}, eagerly("x[m]")
    yield "nonzero", {"m": mask}, eagerly("xp.nonzero(m)", torch="xp.nonzero(m, as_tuple=True)")
    # Rows share their inputs, so each of these writes to an array of its own.
    for skew, (name, inputs, arguments) in enumerate((
        ("scalar", {"out": matrix}, "..., 1.5"),
        ("flat", {"out": flat, "i": indices(size, size)}, "i, 1.5"),
        ("rows", {"out": matrix, "i": indices(rows, rows), "y": Array((columns,))}, "i, y"),
        ("mask", {"out": matrix, "m": mask}, "m, 1.5"),
    )):  # fmt: skip
        own = replace(inputs["out"], high=5 + skew)
        yield f"assign/{name}", inputs | {"out": own}, eagerly(f"out.__setitem__({arguments})")
    code = eagerly("x.at[i].add(y)", numpy="(z := x.copy(), xp.add.at(z, i, y))[0]", torch="x.index_add(0, i, y)")
    yield "at-add", {"x": flat, "i": indices(size, size), "y": flat}, code


def creation(matrix: Array) -> Iterator[Row]:
    rows, columns = matrix.shape
    size = rows * columns
    for call in (
        f"zeros({size}, dtype=xp.float32)",
        f"ones({size}, dtype=xp.float32)",
        f"full(({size},), 1.5, dtype=xp.float32)",
        "ones_like(x)",
        f"eye({rows}, dtype=xp.float32)",
        f"arange({size})",
        f"linspace(0, 1, {size}, dtype=xp.float64)",
    ):
        yield call.split("(")[0], {"x": matrix}, eagerly(f"xp.{call}")
    yield "zeros-filled", {}, eagerly(f"(z := xp.zeros({size}, dtype=xp.float32), z.__setitem__(..., 1.5))[0]")
    call = "xp.meshgrid(x, y, indexing='ij')"
    code = eagerly(call, torch=f"[grid.contiguous() for grid in {call}]")
    yield "meshgrid", {"x": Array((rows,)), "y": Array((columns,))}, code


def unrepeatable(size: int) -> Iterator[Row]:
    for dtype in FLOATS:
        for name, in_numpy, in_torch in (("uniform", "random", "rand"), ("normal", "standard_normal", "randn")):
            call = f"({size}, dtype=xp.{dtype})"
            code = eagerly(f"xp.random.{name}{call}", numpy=f"draws.{in_numpy}{call}", torch=f"xp.{in_torch}{call}")
            yield f"random/{name}/{dtype}", {}, code
    code = eagerly(f"xp.random.permutation({size})", numpy=f"draws.permutation({size})", torch=f"xp.randperm({size})")
    yield "random/permutation", {}, code
    yield "empty", {}, eagerly(f"xp.empty({size})")


def workloads(seed: int) -> Iterator[Workload]:
    draws = random.Random(seed)
    for size, side, spread in (("10", 4, 1), ("1K", 32, 3), ("1M", 1024, 60), ("30M", 5477, 300)):
        rows, columns = (draws.randint(side - spread, side + spread) | 1 for _ in range(2))
        yield from recorded.workloads(size, (rows, columns))
        matrix = Array((rows, columns), low=0.5)
        for family in (
            mixed(matrix),
            by_layout(rows, columns),
            by_dtype(matrix),
            moving(matrix),
            creation(matrix),
        ):
            for name, inputs, code in family:
                wrong = [peer for peer, names in DRIFTING.items() if size == "30M" and re.fullmatch(names, name)]
                right = {library: text for library, text in code.items() if library not in wrong}
                yield Workload(f"every/{name}/{size}", inputs, right, AHEAD)
        setup = "draws = xp.random.default_rng(0) if xp.__name__ == 'numpy' else None"
        for name, inputs, code in unrepeatable(rows * columns):
            yield Workload(f"every/{name}/{size}", inputs, code, AHEAD, setup=setup, compares_values=False)
