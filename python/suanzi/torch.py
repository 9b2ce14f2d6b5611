"""Suanzi functions as differentiable PyTorch functions. Import it by name: `import suanzi.torch`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

import torch
from torch.utils.dlpack import from_dlpack

from suanzi import _core, tree
from suanzi._core import Tensor
from suanzi._derivatives import jvp, vjp
from suanzi._flat import Flat, Function, of_chosen
from suanzi._jit import Jitted, Statics, jit
from suanzi._structure import Structure, Tree, flatten, unflatten
from suanzi._vmap import vmap

__all__ = ["wrap"]

# A program takes a flat list of tensors and gives a tree. Equal programs share their plans.
type Program = Callable[..., Tree]
type Positions = tuple[int, ...]


@dataclass(frozen=True)
class _Compiled:
    fun: Jitted
    structure: Structure
    statics: Statics

    def __call__(self, *leaves: Any) -> Tree:
        # A parameter that the function captures then keeps asking for a gradient, and is refused, not ignored.
        with torch.enable_grad():
            return self.fun.call_with(self.statics, *unflatten(self.structure, leaves))


class _Recorded:
    """Calls a function once, and afterwards repeats what it did. So a derivative sees the same branches and draws."""

    def __init__(self, fun: Function, count: int) -> None:
        self.flat = Flat("wrap", fun, flatten([0] * count)[1])
        self.recording: object = None

    def __call__(self, *leaves: Any) -> Tree:
        if self.recording is None:
            with torch.enable_grad():
                values, self.recording = _core._record(self.flat, leaves)
        else:
            values = _core._apply(self.recording, leaves)
        return unflatten(self.flat.results, values)


@dataclass(frozen=True)
class _Reverse:
    """After the inner program's arguments, it takes a cotangent for each of the `given` results."""

    inner: Program
    wanted: Positions
    given: Positions

    def __call__(self, *leaves: Any) -> Tree:
        def chosen_results(*arguments: Any) -> list[Any]:
            results = tree.leaves(self.inner(*arguments))
            return [results[i] for i in self.given]

        count = len(leaves) - len(self.given)
        part = of_chosen(chosen_results, leaves[:count], {}, list(self.wanted))
        return vjp(part, *(leaves[i] for i in self.wanted))[1](leaves[count:])


@dataclass(frozen=True)
class _Forward:
    """After the inner program's arguments, it takes a tangent for each of the `given` ones."""

    inner: Program
    given: Positions

    def __call__(self, *leaves: Any) -> Tree:
        count = len(leaves) - len(self.given)
        part = of_chosen(self.inner, leaves[:count], {}, list(self.given))
        return tree.leaves(jvp(part, [leaves[i] for i in self.given], leaves[count:])[1])


@dataclass(frozen=True)
class _Batched:
    inner: Program
    axes: tuple[int | None, ...]

    def __call__(self, *leaves: Any) -> Tree:
        return vmap(self.inner, self.axes)(*leaves)


def _evaluate(program: Program, *leaves: Any) -> Tree:
    return program(*leaves)


@dataclass
class _Call:
    """One application of a program. PyTorch passes flat tuples, so the tree of the results is left here."""

    evaluate: Function
    program: Program
    results: Structure = field(default=None, init=False)
    captured: Iterable[Tensor] = field(default=(), init=False)

    def derived(self, program: Program, *leaves: Any) -> Any:
        return _Function.apply(_Call(self.evaluate, program), *leaves)


def _shared(leaf: Any) -> Any:
    return _core.asarray(leaf.detach().resolve_conj().resolve_neg()) if isinstance(leaf, torch.Tensor) else leaf


def _plain(leaf: Any) -> Any:
    if isinstance(leaf, torch.nn.ParameterDict):
        return dict(leaf.items())
    return list(leaf) if isinstance(leaf, torch.nn.ParameterList) else leaf


def _present(values: Iterable[Any]) -> Positions:
    return tuple(i for i, value in enumerate(values) if value is not None)


def _saved(ctx: Any) -> list[Any]:
    return [other if tensor is None else tensor for tensor, other in zip(ctx.saved_tensors, ctx.others, strict=True)]


class _Function(torch.autograd.Function):
    """Each derivative is this same function on another program, so it can be differentiated in turn."""

    @staticmethod
    def forward(call: _Call, *leaves: Any) -> tuple[torch.Tensor, ...]:
        shared = [_shared(leaf) for leaf in leaves]
        values, call.results = flatten(call.evaluate(call.program, *shared))
        if isinstance(call.evaluate, Jitted):
            call.captured = call.evaluate.captured(call.program, *shared)
        return tuple(from_dlpack(_core.to_dense(value)) for value in values)

    @staticmethod
    def setup_context(ctx: Any, inputs: Sequence[Any], output: Sequence[torch.Tensor]) -> None:
        ctx.call, *leaves = inputs
        tensors = [leaf if isinstance(leaf, torch.Tensor) else None for leaf in leaves]
        ctx.others = [None if isinstance(leaf, torch.Tensor) else leaf for leaf in leaves]
        if any(ctx.needs_input_grad):
            # The backward pass reads these again, and PyTorch does not watch them.
            ctx.others = [_core.copy(other) if isinstance(other, Tensor) else other for other in ctx.others]
            ctx.captured = [(x, _core.copy(x)) for x in ctx.call.captured]
        ctx.is_inexact = [y.is_floating_point() or y.is_complex() for y in output]
        ctx.save_for_backward(*tensors)
        ctx.save_for_forward(*tensors)
        ctx.set_materialize_grads(False)

    @staticmethod
    def backward(ctx: Any, *cotangents: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        if not all(_core.all((now == then) | _core.isnan(now) & _core.isnan(then)) for now, then in ctx.captured):
            raise RuntimeError(
                "wrap: a tensor that the function captures has changed since the forward pass; make it an argument"
            )
        wanted, given = tuple(i for i, needs in enumerate(ctx.needs_input_grad[1:]) if needs), _present(cotangents)
        program = _Reverse(ctx.call.program, wanted, given)
        pulled = iter(ctx.call.derived(program, *_saved(ctx), *(cotangents[i] for i in given)))
        return tuple(next(pulled) if needs else None for needs in ctx.needs_input_grad)

    @staticmethod
    def jvp(ctx: Any, _: None, *tangents: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        given = _present(tangents)
        pushed = ctx.call.derived(_Forward(ctx.call.program, given), *_saved(ctx), *(tangents[i] for i in given))
        return tuple(tangent if moves else None for tangent, moves in zip(pushed, ctx.is_inexact, strict=True))

    @staticmethod
    def vmap(_: Any, in_dims: Sequence[int | None], call: _Call, *leaves: Any) -> tuple[Any, int]:
        batched = _Call(call.evaluate, _Batched(call.program, tuple(in_dims[1:])))
        values = _Function.apply(batched, *leaves)
        call.results, call.captured = batched.results, batched.captured
        return values, 0


def wrap(fun: Function) -> Function:
    """`fun` as a function of PyTorch tensors, which autograd and `torch.func` can differentiate to any order.

    Arguments and results may be nested lists, tuples and dicts. Their memory is shared, not copied. If `fun` comes from
    `jit`, it and its derivatives are planned once for each set of shapes. Otherwise it is traced on each call, and may
    branch on values and draw random numbers. Pass as arguments all the tensors that need a gradient.
    """
    if not callable(fun):
        raise TypeError(f"wrap: the argument must be a function, not {fun!r:.60}")
    evaluate = jit(_evaluate, static_argnums=0)

    def prepare(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[_Call, list[Any]]:
        if isinstance(fun, Jitted):
            arguments, statics = fun.without_statics(args, kwargs)
            leaves, structure = flatten(tree.map(_plain, arguments))
            # Converted here, where a hidden parameter still asks for its gradient, and so is refused.
            leaves = [x if isinstance(x, torch.Tensor | int | float | complex) else _core.asarray(x) for x in leaves]
            return _Call(evaluate, _Compiled(fun, structure, statics)), leaves

        def of_leaves(*given: Any) -> Tree:
            args, kwargs = unflatten(structure, given)
            return fun(*args, **kwargs)

        leaves, structure = flatten(tree.map(_plain, (args, kwargs)))
        places = [i for i, leaf in enumerate(leaves) if isinstance(leaf, torch.Tensor)]
        program = _Recorded(of_chosen(of_leaves, leaves, {}, places), len(places))
        return _Call(_evaluate, program), [leaves[i] for i in places]

    @wraps(fun, updated=())
    def wrapped(*args: Any, **kwargs: Any) -> Tree:
        call, leaves = prepare(args, kwargs)
        try:
            values = _Function.apply(call, *leaves)
        except BufferError as error:
            error.add_note("wrap: to keep the gradient of a tensor that the function captures, make it an argument")
            raise
        return unflatten(call.results, values)

    return wrapped
