"""Fourier transforms, beside SciPy, PyTorch, JAX and FFTW."""

import math
import random
from collections.abc import Iterator
from dataclasses import replace

from bench.workload import AHEAD, Array, Native, Target, Workload, copying, everywhere


def row(name: str, shape: tuple[int, ...], dtype: str, target: Target = AHEAD, axis: int | None = None) -> Workload:
    x = Array(shape, dtype)
    arguments = "x" if axis is None else f"x, None, {axis}"
    code = everywhere(
        f"xp.fft.{name}({arguments})",
        compiled=None,
        scipy=f"xp.fft.{name}({arguments}, workers=-1)",
        fftw=f"xp.builders.{name}({arguments}, **options)",
    )
    label = f"fourier/{name}/{dtype}/{'x'.join(map(str, shape))}" + ("" if axis is None else f"/axis{axis}")
    return Workload(label, {"x": x}, code, target, copying(x.nbytes, x.nbytes))


def workloads(seed: int) -> Iterator[Workload]:
    yield row("fft2", (640, 64, 64), "complex64", Target(2))
    # Together these five have a target of 1.5 as a geometric mean.
    for side in (64, 256, 509, 1000, 1024):
        yield (square := row("fft2", (side, side), "complex64"))
        for interface in ("c", "cpp") if side == 64 else ():
            yield replace(square, name=f"{square.name}/{interface}", native=Native(interface, "fft.fft2"))

    for dtype in ("complex64", "complex128"):
        for shape in (1024,), (1 << 14,), (1 << 20,), (100_003,), (512, 1000):
            yield row("fft", shape, dtype)
    for dtype, spectrum in (("float32", "complex64"), ("float64", "complex128")):
        yield row("rfft", (1 << 20,), dtype)
        yield row("rfft2", (512, 512), dtype)
        yield row("irfft2", (160, 64, 33), spectrum)
    yield row("fft2", (512, 512), "complex128")
    yield row("fft2", (10_000, 4, 4), "complex64")
    yield row("fft2", (2048, 2048), "complex64")
    yield row("fft", (100,), "complex128")
    yield row("fftn", (96, 96, 96), "complex64")

    draws = random.Random(seed)
    for name, dtype in (("fft", "complex64"), ("ifft", "complex128"), ("rfft", "float32"), ("irfft", "complex128")):
        length, lines = (round(math.exp(draws.uniform(3, 7))) for _ in range(2))
        yield row(name, (draws.randint(10_000, 300_000),), dtype)
        yield row(name, (lines, length), dtype)
        yield row(name, (length, lines), dtype, axis=0)
