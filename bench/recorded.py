"""A row for each test record and dtype: its first sample, grown to a size, beside the peers' calls of that name."""

import math
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from bench.measure import TOLERANCES
from bench.workload import AHEAD, OURS, Array, Workload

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
    "copy": "{}.clone()",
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
# Their order, or their size where a random matrix is nearly singular, differs between libraries.
UNCOMPARED = r"linalg\.(eig|eigvals|solve|inv)"


def is_inexact(dtype: str) -> bool:
    return "float" in dtype or "complex" in dtype


class Call:
    """A sample's arguments as text, with a name and an input for each of its arrays."""

    def __init__(self, record: Any, dtype: str, shape: tuple[int, ...]) -> None:
        self.record, self.dtype, self.shape = record, dtype, shape
        self.inputs: dict[str, Array] = {}
        self.first: tuple[int, ...] = ()
        sample = record.samples[0]
        keywords = sample.kwargs | ({"dtype": dtype} if record.takes_dtype else {})
        parts = [self.text(value) for value in sample.args]
        parts += [f"{key}={f'xp.{value}' if key == 'dtype' else self.text(value)}" for key, value in keywords.items()]
        self.arguments = ", ".join(parts)

    def text(self, value: Any) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(self.text, value))}]"
        if not isinstance(value, RecordedArray):
            return repr(value)
        name, dtype = "xyz"[len(self.inputs)], value.dtype or self.dtype
        low, high = value.domain or self.record.domain or (-4, 4)
        if re.fullmatch(POSITIVE, self.record.name) or (dtype != "bool" and not is_inexact(dtype)):
            low, high = (0, high) if value.dtype else (1, min(max(high, 2), 7))
        self.inputs[name] = Array(self.grown(value.shape), dtype, low, high)
        return name

    def grown(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """Arrays that share the first one's leading axis grow along it, which leaves them thin."""
        self.first = self.first or shape
        if self.record.elementwise:
            return self.shape
        if self.record.is_view or shape[0] != self.first[0]:
            return shape
        return (shape[0] * math.ceil(math.prod(self.shape) / math.prod(self.first)), *shape[1:])

    def code(self) -> dict[str, str]:
        name = self.record.name
        own = f"xp.{name}({{}})"
        calls = {OURS: own, "numpy": IN_NUMPY.get(name, own), "torch": IN_TORCH.get(name, own)}
        calls["scipy"] = IN_SCIPY.get(name)
        return {library: call.format(self.arguments) for library, call in calls.items() if call is not None}


def workloads(size: str, shape: tuple[int, ...], dtypes: str) -> Iterator[Workload]:
    """For the dtypes that match. Integers that an operator only casts to floats are left to the rows of `astype`."""
    for record in RECORDS:
        for dtype in record.dtypes:
            call = Call(record, dtype, shape)
            is_promoted = is_inexact(record.result(dtype)) and not is_inexact(dtype) and record.name != "astype"
            is_repeat = (record.is_view or not call.inputs) and (size != "10" or dtype != record.dtypes[-1])
            # Among so many random matrices of halves, one is singular.
            may_be_singular = record.name in ("linalg.solve", "linalg.inv") and dtype.endswith("float16")
            if re.fullmatch(dtypes, dtype) and not (is_promoted or is_repeat or may_be_singular):
                yield Workload(
                    f"every/{record.name}/{dtype}/{size}",
                    call.inputs,
                    call.code(),
                    AHEAD,
                    compares_values=not re.fullmatch(UNCOMPARED, record.name),
                    tolerance=TOLERANCES.get(dtype),
                    peers_may_lack_it=True,
                )
