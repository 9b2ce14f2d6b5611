"""Rows for each test record: its first sample grown to a size, in each dtype and layout, along each axis, and through
each interface, beside the peers' calls of that name.
"""

import math
import random
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from bench.interfaces import INTERFACES
from bench.measure import TOLERANCES
from bench.workload import AHEAD, OURS, SAME_BYTES, Array, Native, Workload

sys.path.append(str(Path(__file__).parents[1] / "tests/python"))
RECORDS = import_module("records").RECORDS
RecordedArray = import_module("records.record").Array

# What a peer's call is, where it is not its function of the same name. {} is the arguments.
IN_NUMPY = {
    "is_positive": "{} > 0",
    "relu": "xp.maximum({}, 0)",
    "scale": "x * y + z",
    "power": None,
    "copy": "{}.copy()",
    "astype": "x.astype('float32')",
    "as_real": "x[..., None].view(x.real.dtype)",
    "diagonal": "xp.diagonal(x, 0, -2, -1)",
    "trace": "xp.trace(x, 0, -2, -1)",
    "slice": "x[0:3:2, 1:4, 0:5:3]",
}
IN_TORCH = {
    **{name: f"F.{name}({{}})" for name in ("elu", "celu", "selu", "threshold", "softplus", "silu", "gelu")},
    **{record.name: f"xp._C._nn.{record.name}({{}})" for record in RECORDS if "_pad" in record.name},
    "is_positive": "{} > 0",
    "scale": "xp.addcmul(z, x, y)",
    "equal": "xp.eq({})",
    "bitwise_invert": "~{}",
    "conj": "x.conj().clone()",
    "copy": "x.clone(memory_format=xp.contiguous_format)",
    "astype": "x.to(xp.float32, copy=True)",
    "max": "xp.amax({})",
    "min": "xp.amin({})",
    "var": "xp.var({}, correction=0)",
    "std": "xp.std({}, correction=0)",
    "cumulative_sum": "xp.cumsum({})",
    "trace": "x.diagonal(0, -2, -1).sum(-1)",
    "diagonal": "x.diagonal(0, -2, -1)",
    "take": "x[:, y]",
    "nonzero": "xp.nonzero({}, as_tuple=True)",
    "as_real": "xp.view_as_real({})",
    "as_complex": "xp.view_as_complex({})",
    "split": None,
    "meshgrid": "[grid.contiguous() for grid in xp.meshgrid({}, indexing='xy')]",
}  # fmt: skip
IN_SCIPY = {"gamma": "xp.special.gamma({})"}
POSITIVE = "sqrt|log|log1p|pow|l?gamma|divide|floor_divide|remainder"
REDUCTIONS = r"sum|mean|prod|var|std|max|min|any|all|cumulative_sum|linalg\.norm"
# These are also timed beside a copy of their bytes.
MEMORY_BOUND = """negative square is_positive floor ceil round relu isnan isfinite logical_.* bitwise_.* conj
    add subtract multiply maximum minimum (not_)?equal less.* greater.* complex where clip scale threshold
    .*_like copy astype .*pad.* sum mean max min concat stack roll fft.i?fftshift"""
# The order of eigenvalues differs between libraries, as does the size of a nearly singular solution. The peers' long
# running sums drift in narrow dtypes, and the variance and spectrum of equal numbers are all rounding.
UNCOMPARED = r"""linalg\.(eig|eigvals|solve|inv)/.* (var|std)/.*/broadcast-0/.* fft.*n/.*/broadcast/.*
    (sum|mean|prod|var|std|cumulative_sum|linalg\.norm)/(b?float16/(?!middle).*|(float32|complex64)/(?!middle).*M)"""


def is_among(patterns: str, text: str) -> bool:
    return bool(re.fullmatch("|".join(patterns.split()), text))


def takes_any_shape(record: Any) -> bool:
    return bool(record.elementwise or re.fullmatch(REDUCTIONS + "|astype|nonzero|roll", record.name))


def is_inexact(dtype: str) -> bool:
    return "float" in dtype or "complex" in dtype


class Call:
    """A sample's arguments as text, with a name and an input for each of its arrays."""

    def __init__(self, record: Any, dtype: str, shape: tuple[int, ...], layout: str, keywords: dict[str, Any]) -> None:
        self.record, self.dtype, self.shape, self.layout = record, dtype, shape, layout
        self.inputs: dict[str, Array] = {}
        self.numbers: list[float] = []
        self.first: tuple[int, ...] = ()
        keywords = keywords | ({"dtype": dtype} if record.takes_dtype else {})
        parts = [self.text(value) for value in record.samples[0].args]
        parts += [f"{key}={f'xp.{value}' if key == 'dtype' else self.text(value)}" for key, value in keywords.items()]
        self.arguments = ", ".join(parts)

    def text(self, value: Any) -> str:
        if isinstance(value, list | tuple):
            items = ", ".join(map(self.text, value))
            return f"[{items}]" if isinstance(value, list) else f"({items},)"
        if not isinstance(value, RecordedArray):
            self.numbers += [value] if isinstance(value, int | float) else []
            return repr(value)
        name, dtype = "xyz"[len(self.inputs)], value.dtype or self.dtype
        low, high = value.domain or self.record.domain or (-4, 4)
        if re.fullmatch(POSITIVE, self.record.name) or (dtype != "bool" and not is_inexact(dtype)):
            low, high = (0, high) if value.dtype else (1, min(max(high, 2), 7))
        if self.record.name == "prod" and is_inexact(dtype):
            low, high = (0.70710, 0.70711) if "complex" in dtype else (0.999, 1.001)
        self.inputs[name] = self.laid_out(Array(self.grown(value.shape), dtype, low, high))
        return name

    def grown(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """Other operators' arrays grow along the first one's leading axis if they share it, which leaves them thin."""
        self.first = self.first or shape
        if takes_any_shape(self.record) and self.layout != "sample":
            return (math.prod(self.shape) // 3, 3) if self.layout == "thin" else self.shape
        if self.record.is_view or shape[0] != self.first[0]:
            return shape
        return (shape[0] * math.ceil(math.prod(self.shape) / math.prod(self.first)), *shape[1:])

    def laid_out(self, array: Array) -> Array:
        """Only the first input is transposed or broadcast, so that it differs from the others."""
        *lead, last = array.shape
        if self.layout == "sliced" or (self.layout == "thin" and self.record.elementwise):
            return replace(array, shape=(*lead, last + 1), view="[..., 1:]")
        if self.layout == "transposed" and not self.inputs:
            return replace(array, shape=array.shape[::-1], view=".T")
        if self.layout == "broadcast" and not self.inputs:
            return replace(array, shape=(1, *array.shape[1:]), rows=array.shape[0])
        return array

    def code(self) -> dict[str, str]:
        name = self.record.name
        own = f"xp.{name}({{}})"
        calls = {OURS: own, "numpy": IN_NUMPY.get(name, own), "torch": IN_TORCH.get(name, own)}
        calls["scipy"] = IN_SCIPY.get(name)
        return {library: call.format(self.arguments) for library, call in calls.items() if call is not None}


def variants(record: Any) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """The name, the layout and the keywords of each."""
    keywords = record.samples[0].kwargs
    layouts = ["dense", "transposed", "sliced", "broadcast", *["thin"] * takes_any_shape(record)]
    if re.fullmatch(REDUCTIONS, record.name):
        yield "middle-axis", "sample", keywords
        for layout in layouts:
            for axis in (0, 1) if record.name == "cumulative_sum" else (None, 0, 1):
                yield f"{layout}-{'all' if axis is None else axis}", layout, {} if axis is None else {"axis": axis}
    else:
        yield from ((name, name, keywords) for name in (["dense"] if record.is_view or record.creates else layouts))


def workloads(size: str, shape: tuple[int, ...]) -> Iterator[Workload]:
    """Integers that an operator only casts to floats are left to the rows of `astype`."""
    for record in RECORDS:
        name = record.name
        is_memory_bound = size in ("1M", "30M") and is_among(MEMORY_BOUND, name)
        for dtype in record.dtypes:
            is_promoted = is_inexact(record.result(dtype)) and not is_inexact(dtype) and name != "astype"
            is_repeat = (record.is_view or record.creates) and (size != "10" or dtype != record.dtypes[-1])
            # Among so many random matrices of halves, one is singular.
            may_be_singular = name in ("linalg.solve", "linalg.inv") and dtype.endswith("float16")
            for variant, layout, keywords in () if is_promoted or is_repeat or may_be_singular else variants(record):
                call = Call(record, dtype, shape, layout, keywords)
                row = Workload(
                    f"every/{name}/{dtype}/{variant}/{size}",
                    call.inputs,
                    call.code(),
                    AHEAD,
                    limit=SAME_BYTES if is_memory_bound else "",
                    compares_values=not is_among(UNCOMPARED, f"{name}/{dtype}/{variant}/{size}"),
                    tolerance=TOLERANCES.get(dtype),
                    peers_may_lack_it=True,
                )
                yield row
                for interface in INTERFACES:
                    yield replace(row, name=f"{row.name}/{interface}", native=Native(interface, name, (*call.numbers,)))


def in_rotation(rows: list[Workload], seed: int) -> list[Workload]:
    """The fewest of a record's calls that have each of its dtypes and each of its variants. Other rows all stay."""
    cases: dict[str, tuple[set[str], set[str]]] = {}
    for row in (row for row in rows if row.peers_may_lack_it):
        _, name, dtype, variant, *_ = row.name.split("/")
        dtypes, layouts = cases.setdefault(name, (set(), set()))
        dtypes.add(dtype)
        layouts.add(variant)
    chosen = set()
    for name, case in cases.items():
        draws = random.Random(f"{seed} {name}")
        first, second = (draws.sample(sorted(each), len(each)) for each in case)
        chosen |= {(name, first[i % len(first)], second[i % len(second)]) for i in range(max(map(len, case)))}
    return [row for row in rows if not row.peers_may_lack_it or tuple(row.name.split("/")[1:4]) in chosen]
