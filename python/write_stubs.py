"""Writes the type stubs of the compiled module from its own declarations: `write_stubs.py BUILT_PACKAGE`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent

HEAD = """\
import builtins
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar, Literal, Self, SupportsFloat, SupportsIndex, final, overload

from numpy.typing import NDArray

from suanzi import _kinds, _methods, _numpy_protocols, _pickling, _printing
from suanzi._dtype import DType
from suanzi._typing import ArrayLike, DTypeLike, Integers, Key, PadMode, ScalarLike, SupportsDLPack
from suanzi.random import Generator

_declarations: list[tuple[str, str, str | None, str]]

class OutOfRangeError(IndexError, ValueError): ...
"""

# The methods that Python makes from the type's slots.
SLOTS = """\
__hash__: ClassVar[None]  # type: ignore[assignment]
@property
def at(self) -> _methods.At: ...
def __bool__(self) -> builtins.bool: ...
def __int__(self) -> int: ...
def __float__(self) -> float: ...
def __index__(self) -> int: ...
def __len__(self) -> int: ...
def __iter__(self) -> Iterator[Tensor]: ...
def __getitem__(self, key: Key, /) -> Tensor: ...
def __setitem__(self, key: Key, value: ArrayLike, /) -> None: ...
def __eq__(self, other: object, /) -> Tensor: ...  # type: ignore[override]
def __ne__(self, other: object, /) -> Tensor: ...  # type: ignore[override]
def __divmod__(self, other: ArrayLike, /) -> tuple[Tensor, Tensor]: ...
def __rdivmod__(self, other: ArrayLike, /) -> tuple[Tensor, Tensor]: ...
"""
UNARY = ["neg", "pos", "abs", "invert"]
COMPARISONS = ["lt", "le", "gt", "ge"]
BINARY = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or", "xor", "lshift", "rshift"]
OUT = "out: ArrayLike | None = None"


def operator_lines() -> Iterator[str]:
    for name in UNARY:
        yield f"def __{name}__(self) -> Tensor: ..."
    for name in COMPARISONS:
        yield f"def __{name}__(self, other: ArrayLike, /) -> Tensor: ..."
    for name in BINARY:
        modulus = "modulus: None = None, " if name == "pow" else ""
        for prefix, result in [("", "Tensor"), ("r", "Tensor"), ("i", "Self")]:
            yield f"def __{prefix}{name}__(self, other: ArrayLike, {modulus}/) -> {result}: ..."


def definition(name: str, parameters: str | None, result: str, doc: str | None) -> str:
    body = indent(repr(doc), "    ")
    if parameters is None:
        return f"@property\ndef {name}(self) -> {result}:\n{body}"
    if OUT not in parameters:
        return f"def {name}({parameters}) -> {result}:\n{body}"
    # Given `out`, an operator returns that very object.
    return (
        f"@overload\ndef {name}({parameters.replace(OUT, 'out: None = None')}) -> {result}:\n{body}\n"
        f"@overload\ndef {name}[Out: SupportsDLPack]({parameters.replace(OUT, 'out: Out')}) -> Out:\n{body}"
    )


def stubs() -> str:
    from suanzi import DType, _core, _methods

    members = [SLOTS, *operator_lines()]
    members += [f"{name} = {f.__module__.removeprefix('suanzi.')}.{f.__name__}" for name, f in _methods.METHODS.items()]
    functions = [f"{name}: DType" for name in _core.__all__ if isinstance(getattr(_core, name), DType)]
    for owner, name, parameters, result in _core._declarations:
        holder, lines = (_core.Tensor, members) if owner == "Tensor" else (_core, functions)
        # The module's own `bool` is a dtype.
        parameters = parameters and parameters.replace(": bool", ": builtins.bool")
        result = "builtins.bool" if result == "bool" else result
        lines.append(definition(name, parameters, result, getattr(holder, name).__doc__))
        if parameters is None and name in ("real", "imag"):
            lines.append(f"@{name}.setter\ndef {name}(self, value: ArrayLike) -> None: ...")
    tensor = "@final\nclass Tensor:\n" + indent("\n".join([repr(_core.Tensor.__doc__), *members]), "    ")
    return "\n".join([HEAD, f"__all__ = {_core.__all__}", tensor, *functions, ""])


if __name__ == "__main__":
    package = Path(sys.argv[1])
    sys.path[0] = str(package.parent)
    (package / "_core.pyi").write_text(stubs())
