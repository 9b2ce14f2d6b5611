"""Times Suanzi on a GPU beside PyTorch and a device copy of the same bytes. It needs PyTorch built for CUDA.

Both libraries read the same memory, allocate their results, and queue their work on the default stream.
"""

import argparse
import re
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import suanzi as sz
import torch
import torch.nn.functional as F

from bench.networks import problem

LARGE = 1 << 26
SQUARE = (8192, 8192)
TOLERANCES = {torch.float16: 5e-3, torch.bfloat16: 3e-2}

type Call = Callable[[], Any]


@dataclass
class Row:
    name: str
    shapes: list[tuple[int, ...]]
    ours: Callable[..., Any]
    theirs: Callable[..., Any]
    dtype: torch.dtype = torch.float32
    compiled: bool = False  # Compiling takes PyTorch seconds for each row.
    memory_bound: bool = True
    spread: float = 1


def elementwise_rows() -> Iterator[Row]:
    for size, label in ((1 << 10, "1K"), (1 << 20, "1M")):
        yield Row(f"elu float32 {label}", [(size,)], sz.elu, F.elu)
    for name in ("float32", "float16", "bfloat16", "float64"):
        dtype = getattr(torch, name)
        yield Row(f"elu {name} 64M", [(LARGE,)], sz.elu, F.elu, dtype, compiled=True)
        yield Row(f"celu {name} 64M", [(LARGE,)], lambda x: sz.celu(x, 1.5), lambda x: F.celu(x, 1.5), dtype)
    for power in (2.5, -1.5, 2):
        ours = partial(sz.power, power=power, scale=0.5, shift=4.0)
        yield Row(f"power {power} 64M", [(LARGE,)], ours, lambda x, p=power: (0.5 * x + 4.0) ** p, compiled=True)
    for name in ("tanh", "sin", "sigmoid"):
        yield Row(f"{name} 64M", [(LARGE,)], getattr(sz, name), getattr(torch, name))
    yield Row("add 64M", [(LARGE,), (LARGE,)], sz.add, torch.add)
    yield Row("add a row 8191x8193", [(8191, 8193), (8193,)], sz.add, torch.add)
    yield Row("add misaligned 64M", [(LARGE,)], lambda x: x[1:] + x[:-1], lambda x: x[1:] + x[:-1])
    yield Row("cast to float16 64M", [(LARGE,)], lambda x: x.astype(sz.float16), torch.Tensor.half)


def moving_rows() -> Iterator[Row]:
    ours, theirs = lambda x: sz.reflection_pad3d(x, (1,) * 6), lambda x: F.pad(x, (1,) * 6, "reflect")
    for shape in ((2, 32, 32, 64, 64), (16, 32, 32, 64, 64), (4096, 8, 4, 4, 4), (65536, 8, 4, 4, 4)):
        yield Row(f"reflection pad {'x'.join(map(str, shape))}", [shape], ours, theirs, compiled=True)
    for shape in ((2, 32, 32, 64, 64), (16, 32, 32, 64, 64), (4096, 8, 4, 4, 4), (65536, 8, 4, 4, 4)):
        # Both sides get the input for its shape alone.
        x = torch.empty(shape, device="cuda")
        yield Row(
            f"reflection pad backward {'x'.join(map(str, shape))}",
            [(*shape[:2], *(length + 2 for length in shape[2:]))],
            sz.jit(lambda g, shape=shape: sz.vjp(ours, sz.zeros(shape, g.dtype, device=g.device))[1](g)[0]),
            lambda g, x=x: torch.ops.aten.reflection_pad3d_backward(g, x, [1] * 6),
        )
    yield Row("reflection pad float16 16x32x32x64x64", [(16, 32, 32, 64, 64)], ours, theirs, torch.float16)
    yield Row("constant pad 8192x8192", [SQUARE], lambda x: sz.pad(x, 3), lambda x: F.pad(x, (3,) * 4))
    for shape, dtype in (
        ((64, 128, 128, 64), "float32"),
        ((64, 128, 128, 64), "float16"),
        ((400, 224, 224, 3), "float32"),
    ):
        yield Row(
            f"NHWC to NCHW {dtype} {'x'.join(map(str, shape))}",
            [shape],
            lambda x: sz.permute_dims(x, (0, 3, 1, 2)).reshape(-1),
            lambda x: x.permute(0, 3, 1, 2).reshape(-1),
            getattr(torch, dtype),
        )


def reduction_rows() -> Iterator[Row]:
    yield Row("sum 64M", [(LARGE,)], sz.sum, torch.sum, compiled=True)
    yield Row("sum float16 64M", [(LARGE,)], sz.sum, torch.sum, torch.float16)
    yield Row("max 64M", [(LARGE,)], sz.max, torch.amax)
    for shape in (SQUARE, (8191, 8193), (1 << 20, 64), (64, 1 << 20), (1 << 24, 3)):
        for axis in (0, 1):
            ours, theirs = partial(sz.sum, axis=axis), partial(torch.sum, dim=axis)
            yield Row(f"sum axis {axis} {shape[0]}x{shape[1]}", [shape], ours, theirs, compiled=shape == SQUARE)
    for axis in (0, 1):
        ours, theirs = partial(sz.cumulative_sum, axis=axis), partial(torch.cumsum, dim=axis)
        yield Row(f"cumulative sum axis {axis} 8192x8192", [SQUARE], ours, theirs)


def training_rows() -> Iterator[Row]:
    """Ours is written with nested transforms, and PyTorch's with the derivatives worked out by hand."""
    for width, points in ((50, 10_000), (50, 200_000), (20, 10_000), (128, 10_000)):
        shapes = [shape for pair in pairwise([2, *[width] * 4, 1]) for shape in (pair, pair[1:])]
        ours, theirs = (
            partial(
                lambda step, *inputs: step(list(inputs[:-1]), inputs[-1])[1][2],
                problem(xp, "burgers", "tanh", "burgers_by_hand"),
            )
            for xp in (sz, torch)
        )
        name = f"Burgers step, width {width}, {points} points"
        yield Row(name, [*shapes, (points, 2)], ours, theirs, compiled=True, memory_bound=False, spread=width**-0.5)


def all_rows() -> Iterator[Row]:
    yield from elementwise_rows()
    yield from moving_rows()
    yield from reduction_rows()
    yield from training_rows()
    for size in (256, 4096):
        yield Row(f"matmul {size}", [(size, size)] * 2, sz.matmul, torch.matmul, memory_bound=False)


def microseconds(call: Call, repeats: int) -> float:
    """The time of one call among many queued back to back, so the slower of the host and the device shows."""
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    call()
    start.record()
    for _ in range(repeats):
        call()
    end.record()
    end.synchronize()
    return 1000 * start.elapsed_time(end) / repeats


def require_agreement(row: Row, ours: torch.Tensor, theirs: torch.Tensor) -> None:
    error = (ours.double() - theirs.double()).norm() / theirs.double().norm()
    if ours.shape != theirs.shape or not error < TOLERANCES.get(row.dtype, 1e-4):
        raise AssertionError(f"{row.name}: Suanzi and PyTorch differ by {error}")


def time_row(row: Row, rounds: int, compiles: bool) -> dict[str, float]:
    inputs = [row.spread * torch.randn(shape, dtype=row.dtype, device="cuda") for shape in row.shapes]
    calls: dict[str, Call] = {
        "ours": partial(row.ours, *map(sz.from_dlpack, inputs)),
        "eager": partial(row.theirs, *inputs),
    }
    result = calls["eager"]()
    require_agreement(row, torch.from_dlpack(calls["ours"]()), result)
    if compiles and row.compiled:
        torch.compiler.reset()
        calls["compiled"] = partial(torch.compile(lambda *each: row.theirs(*each), dynamic=False), *inputs)
    moved = sum(tensor.nbytes for tensor in (*inputs, result))
    if row.memory_bound:
        # A copy reads half of the bytes and writes the other half.
        source = torch.randn(moved // 8, device="cuda")
        calls["copy"] = partial(torch.empty_like(source).copy_, source)
    repeats = 20 if moved > 1 << 26 or len(inputs) > 2 else 300
    times = [{name: microseconds(call, repeats) for name, call in calls.items()} for _ in range(rounds)]
    return {name: statistics.median(each[name] for each in times) for name in calls}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="a regular expression that picks rows")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--eager", action="store_true", help="leave out torch.compile")
    options = parser.parse_args()
    torch.manual_seed(0)

    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}. Microseconds, medians of {options.rounds}.\n")
    print("| Workload | Suanzi | PyTorch | Compiled | Copy | Best peer / Suanzi | Suanzi / copy |")
    print("|---|" + "--:|" * 6)
    for row in all_rows():
        if re.search(options.filter, row.name):
            times = time_row(row, options.rounds, not options.eager)
            peer = min(times["eager"], times.get("compiled", times["eager"]))
            cells = [f"{times[name]:.1f}" if name in times else "" for name in ("ours", "eager", "compiled", "copy")]
            cells += [f"{peer / times['ours']:.2f}", f"{times['ours'] / times['copy']:.2f}" if "copy" in times else ""]
            print(f"| {row.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
