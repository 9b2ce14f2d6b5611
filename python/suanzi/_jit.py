"""Traces a function once for each kind of arguments, and then runs its plan."""

import inspect
from collections.abc import Hashable, Iterable
from functools import partial, update_wrapper
from threading import Lock
from types import MethodType
from typing import Any

from suanzi._core import Tensor, _captured, _compile, _explain, _is_tracing, _jit, _run
from suanzi._flat import Flat, Function, Positions
from suanzi._structure import Structure, Tree, flatten, unflatten

MAX_COMPILED = 64
ONE_TENSOR = flatten(((0,), {}))[1]

type Arguments = tuple[tuple[Any, ...], dict[str, Any]]
type Statics = tuple[tuple[int | str, type, Any], ...]


class Jitted:
    """What `jit` returns. Many threads may call it at once."""

    def __init__(self, fun: Function, static: set[int | str]) -> None:
        update_wrapper(self, fun, updated=())
        self._fun, self._static = fun, static
        self._compiled: dict[Hashable, tuple[object, Structure]] = {}
        self._lock = Lock()

    def __call__(self, /, *args: Any, **kwargs: Any) -> Tree:
        if _is_tracing():
            return self._fun(*args, **kwargs)
        leaves, (compiled, results) = self._find(args, kwargs)
        values = _run(compiled, leaves)
        return values[0] if results is ... else unflatten(results, values)

    def __get__(self, instance: object, owner: type | None = None) -> Function:
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> str | tuple[Any, ...]:
        # As a decorator it has taken its function's name, by which pickle would not find that function.
        if getattr(inspect.getmodule(self._fun), getattr(self, "__qualname__", ""), None) is self:
            return str(self.__dict__["__qualname__"])
        return Jitted, (self._fun, self._static)

    def explain(self, /, *args: Any, **kwargs: Any) -> str:
        """The plan for these arguments, to print: a line for each kernel, which lists what was fused into it."""
        leaves, (compiled, _) = self._find(args, kwargs)
        return _explain(compiled, leaves)

    def captured(self, /, *args: Any, **kwargs: Any) -> Iterable[Tensor]:
        """The tensors besides these arguments that a call reads."""
        return _captured(self._find(args, kwargs)[1][0])

    def _find(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Iterable[Any], tuple[object, Structure]]:
        statics: Statics = ()
        leaves: Iterable[Any]
        if self._static:
            (args, kwargs), statics = self.without_statics(args, kwargs)
        if len(args) == 1 and not kwargs and type(args[0]) is Tensor:
            leaves, structure = args, ONE_TENSOR
        else:
            leaves, structure = flatten((args, kwargs))
        key = _jit(leaves), structure, statics
        return leaves, self._compiled.get(key) or self._trace(key, leaves)

    def without_statics(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Arguments, Statics]:
        positional = dict(enumerate(args))
        places = {len(args) + place if isinstance(place, int) and place < 0 else place for place in self._static}
        given: list[tuple[int | str, Any]] = [*positional.items(), *kwargs.items()]
        # With its type, 1 is told from 1.0 and True.
        statics = tuple((place, type(value), value) for place, value in given if place in places)
        for place, _, value in statics:
            if not isinstance(value, Hashable):
                raise TypeError(f"jit: the static argument {place!r} is {value!r:.60}, but must be hashable")
        traced = tuple(None if place in places else value for place, value in positional.items())
        return (traced, {name: value for name, value in kwargs.items() if name not in places}), statics

    def call_with(self, statics: Statics, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Tree:
        """The function itself, on what `without_statics` took apart."""
        fixed = {place: value for place, _, value in statics}
        named = {place: value for place, value in fixed.items() if isinstance(place, str)}
        return self._fun(*(fixed.get(place, value) for place, value in enumerate(args)), **kwargs, **named)

    def _trace(self, key: tuple[bytes, Structure, Statics], leaves: Iterable[Any]) -> tuple[object, Structure]:
        _, structure, statics = key
        flat = Flat("jit", partial(self.call_with, statics), structure)
        entry = _compile(flat, leaves), flat.results
        with self._lock:
            self._compiled[key] = entry
            if len(self._compiled) > MAX_COMPILED:
                del self._compiled[next(iter(self._compiled))]
        return entry


def jit(fun: Function, *, static_argnums: Positions = (), static_argnames: str | Iterable[str] = ()) -> Jitted:
    """A function that runs `fun` as one fused plan.

    `fun` is called once for each new set of argument dtypes, shapes and devices, on tensors without values. Static
    arguments reach it as they are, and each new value of one calls it again. The tensors and arrays that it captures
    are read on every call, so a change in place is seen, but a name that is bound anew is not.
    """
    if not callable(fun):
        raise TypeError(f"jit: the first argument must be a function, not {fun!r:.60}")
    static: set[int | str] = {static_argnums} if isinstance(static_argnums, int) else {*static_argnums}
    static |= {static_argnames} if isinstance(static_argnames, str) else {*static_argnames}
    # An argument is static whether it is passed by position or by name.
    for position, parameter in enumerate(inspect.signature(fun).parameters.values() if static else ()):
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD and static & {position, parameter.name}:
            static |= {position, parameter.name}
    return Jitted(fun, static)
