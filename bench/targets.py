"""The rows that have a stated target."""

import math
from collections.abc import Iterator
from dataclasses import replace

from bench.workload import (
    AHEAD,
    OURS,
    TIES_LIMIT,
    TIES_PEER,
    Array,
    Native,
    Target,
    Workload,
    copying,
    eagerly,
    everywhere,
    multiplying,
)

SIZES = {"1K": 1 << 10, "64K": 1 << 16, "1M": 1 << 20, "64M": 1 << 26}
LARGE = ("1M", "64M")


def vector(size: str, dtype: str = "float32", low: float = -4) -> Array:
    return Array((SIZES[size],), dtype, low)


def same_size(name: str, inputs: dict[str, Array], code: dict[str, str], target: Target) -> Workload:
    """A row that reads its inputs and writes as many bytes as x has."""
    read = sum(array.nbytes for key, array in inputs.items() if key != "out")
    return Workload(name, inputs, code, target, copying(read, inputs["x"].nbytes))


def activations() -> Iterator[Workload]:
    speedups = {("float32", "64K"): 5, ("float32", "1M"): 5, ("float32", "64M"): 3.5, ("float32", "1K"): 2}
    speedups |= {(dtype, "1M"): 3 for dtype in ("float16", "bfloat16", "float64")}
    for (dtype, size), speedup in speedups.items():
        x = vector(size, dtype)
        for name, alpha in (("elu", 1.0), ("celu", 1.5)):
            in_onnx = dtype == "float32" or (name, dtype) == ("elu", "float16")
            onnx = f"result = {name.title()}<alpha={alpha}>(x)" if in_onnx else None
            code = everywhere(
                f"xp.{name}(x, {alpha})",
                numpy=None,
                torch=f"F.{name}(x, {alpha})",
                jax=f"jax.nn.{name}(x, {alpha})",
                onnx=onnx,
            )
            row = same_size(f"{name}/{dtype}/{size}", {"x": x}, code, Target(speedup))
            yield row
            if (name, dtype) != ("elu", "float32"):
                continue
            into = eagerly("xp.elu(x, out=out)", numpy=None, torch="xp._C._nn.elu(x, out=out)", onnx=onnx)
            yield replace(row, name=f"{row.name}/out", inputs={"x": x, "out": x}, code=into)
            if size == "1M":
                skewed = replace(x, skew=16)
                yield replace(row, name=f"{row.name}/out/unaligned", inputs={"x": skewed, "out": skewed}, code=into)
            if size in ("1K", "1M"):
                for interface in ("aclnn", "c", "cpp", "ge"):
                    yield replace(row, name=f"{row.name}/{interface}", native=Native(interface, "elu"))


def powers() -> Iterator[Workload]:
    rows = [(power, "1M", Target(4)) for power in (2.5, -1.5)]
    for power, size, target in rows + [(power, size, TIES_LIMIT) for size in LARGE for power in (1, 2, 3)]:
        onnx = " ".join(f"{name} = Constant<value_float={value:.1f}>()" for name, value in (("p", power), ("a", 1.5)))
        code = everywhere(
            f"(1.5 * x + 1.5) ** {power}",
            suanzi=f"xp.power(x, {power}, 1.5, 1.5)",
            onnx=f"{onnx} scaled = Mul(x, a) base = Add(scaled, a) result = Pow(base, p)",
        )
        row = same_size(f"power/{power}/{size}", {"x": vector(size, low=0)}, code, target)
        yield row
        if power == 2.5:
            yield replace(row, name=f"{row.name}/ge", native=Native("ge", "power", (power, 1.5, 1.5)))


def backward_calls() -> Iterator[Workload]:
    """Suanzi's Python code only checks the peers: the time is that of the compiled interface."""
    elu = ("g * xp.exp(xp.minimum(x, 0))", "xp.ops.aten.elu_backward{}(g, 1, 1, 1, False, x{})")
    tanh = ("g * (1 - x * x)", "xp.ops.aten.tanh_backward{}(g, x{})")
    for size in ("1K", "1M"):
        inputs = {"g": vector(size), "x": vector(size)}
        for name, (formula, in_torch), interface in (
            ("elu", elu, "aclnn"),
            ("tanh", tanh, "aclnn"),
            ("tanh", tanh, "c"),
        ):
            code = everywhere(formula, numpy=None, torch=in_torch.format("", ""))
            row = same_size(f"backward/{name}/{size}/{interface}", inputs, code, AHEAD)
            if interface == "aclnn":
                into = in_torch.format(".grad_input", ", grad_input=out")
                code = eagerly(f"out.__setitem__(..., {formula})", numpy=None, torch=into)
                row = replace(row, inputs=inputs | {"out": vector(size)}, code=code)
            yield replace(row, native=Native(interface, f"{name}_backward"))


def reflections() -> Iterator[Workload]:
    widths = ((0, 0), (0, 0), (1, 1), (1, 1), (1, 1))
    code = everywhere(
        f"xp.pad(x, {widths}, mode='reflect')",
        suanzi="xp.reflection_pad3d(x, (1, 1, 1, 1, 1, 1))",
        torch="F.pad(x, (1, 1, 1, 1, 1, 1), mode='reflect')",
        onnx='pads = Constant<value_ints=[0,0,1,1,1,0,0,1,1,1]>() result = Pad<mode="reflect">(x, pads)',
    )
    for shape, target in (((2, 32, 32, 64, 64), Target(of_limit=1.4)), ((4096, 8, 4, 4, 4), Target(2))):
        x = Array(shape)
        written = 4 * math.prod(length + sum(width) for length, width in zip(shape, widths, strict=True))
        name, limit = "x".join(map(str, shape)), copying(x.nbytes, written)
        yield Workload(f"pad/reflect/{name}", {"x": x}, code, target, limit)
        g = Array((*shape[:2], *(length + 2 for length in shape[2:])))
        backward = everywhere(
            "pull_back(g, x)",
            numpy=None,
            torch="xp.ops.aten.reflection_pad3d_backward(g, x, [1] * 6)",
            jax=f"jax.vjp(lambda x: {code['jax']}, x)[1](g)[0]",
        )
        ours = f"xp.jit(lambda g, x: xp.vjp(lambda x: {code[OURS]}, x)[1](g)[0])"
        setup = f"if xp.__name__ == {OURS!r}: pull_back = {ours}"
        yield Workload(f"backward/pad/reflect/{name}", {"g": g, "x": x}, backward, Target(4), limit, setup=setup)


def memory_bound() -> Iterator[Workload]:
    for size in LARGE:
        x = vector(size)
        yield same_size(f"add/{size}", {"x": x, "y": x}, everywhere("x + y", onnx="result = Add(x, y)"), TIES_LIMIT)
        into = eagerly("xp.add(x, y, out=out)", onnx="result = Add(x, y)")
        yield same_size(f"add/{size}/out", {"x": x, "y": x, "out": x}, into, TIES_LIMIT)
        for dtype, number in (("float16", 10), ("float64", 11)):
            onnx = f"result = Cast<to={number}>(x)"
            code = everywhere(f"x.astype(xp.{dtype})", torch=f"x.to(xp.{dtype})", onnx=onnx)
            limit = copying(x.nbytes, vector(size, dtype).nbytes)
            yield Workload(f"cast/{dtype}/{size}", {"x": x}, code, TIES_LIMIT, limit)
        square = Array((math.isqrt(SIZES[size]),) * 2, low=0)
        for axis in (None, 0, 1):
            onnx = f"axes = Constant<value_ints={[0, 1] if axis is None else [axis]}>()"
            code = everywhere(f"x.sum({axis})", onnx=f"{onnx} result = ReduceSum<keepdims=0>(x, axes)")
            name = "all" if axis is None else f"axis{axis}"
            yield Workload(f"sum/{name}/{size}", {"x": square}, code, TIES_LIMIT, copying(x.nbytes, 0))

    order = (0, 3, 1, 2)
    code = everywhere(
        f"xp.permute_dims(x, {order}).copy()",
        torch=f"x.permute{order}.contiguous()",
        onnx=f"result = Transpose<perm={list(order)}>(x)",
    )
    yield same_size("permute/nhwc/4x64x64x64", {"x": Array((4, 64, 64, 64))}, code, Target(1.5))
    yield same_size("permute/nhwc/7x224x224x3", {"x": Array((7, 224, 224, 3))}, code, Target(1.5))


def functions() -> Iterator[Workload]:
    x, z = vector("1M"), vector("1M", "complex64")
    for name in ("tanh", "sin"):
        code = everywhere(f"xp.{name}(x)", onnx=f"result = {name.title()}(x)")
        yield same_size(f"{name}/1M", {"x": x}, code, AHEAD)
    code = everywhere(
        "xp.sigmoid(x)", numpy=None, scipy="xp.special.expit(x)", jax="jax.nn.sigmoid(x)", onnx="result = Sigmoid(x)"
    )
    yield same_size("sigmoid/1M", {"x": x}, code, AHEAD)
    for name, target in (("abs", AHEAD), ("angle", Target(10))):
        code = everywhere(f"xp.{name}(x)", compiled=None)
        yield Workload(f"{name}/complex64/1M", {"x": z}, code, target, copying(z.nbytes, x.nbytes))
    code = everywhere(
        "xp.polar(x, y)",
        numpy="x * xp.exp(1j * y)",
        jax="jax.lax.complex(x * xp.cos(y), x * xp.sin(y))",
        compiled=None,
    )
    yield Workload("polar/1M", {"x": vector("1M", low=0), "y": x}, code, Target(10), copying(z.nbytes, z.nbytes))


def products() -> Iterator[Workload]:
    inputs = {"x": Array((20, 32, 12, 12), "complex64"), "y": Array((32, 32, 12, 12), "complex64")}
    call = "xp.einsum('bixy,ioxy->boxy', x, y{})"
    code = everywhere(call.format(""), numpy=call.format(", optimize=True"), compiled=None)
    yield Workload("einsum/bixy,ioxy/complex64", inputs, code, Target(3), multiplying(8 * 20 * 32 * 32 * 144))
    code = everywhere("x @ y", compiled=None, onnx="result = MatMul(x, y)")
    for m, k, n in ((64, 64, 64), (256, 256, 256), (1024, 1024, 1024), (10000, 50, 50)):
        inputs = {"x": Array((m, k)), "y": Array((k, n))}
        yield Workload(f"matmul/{m}x{k}x{n}", inputs, code, TIES_PEER, multiplying(2 * m * k * n))


def workloads(seed: int) -> Iterator[Workload]:
    for family in (activations, powers, backward_calls, reflections, memory_bound, functions, products):
        yield from family()
