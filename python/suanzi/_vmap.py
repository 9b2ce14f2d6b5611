"""Maps a function over an axis of its arguments."""

from functools import wraps
from typing import Any

from suanzi import _core
from suanzi._core import Tensor
from suanzi._flat import Function
from suanzi._structure import Structure, Tree, flatten, spread, unflatten


def vmap(fun: Function, in_axes: Tree = 0, out_axes: Tree = 0, *, axis_size: int | None = None) -> Function:
    """A function that applies `fun` to each slice of its arguments along an axis, and stacks the results.

    `in_axes` is an axis, None for an argument that all the slices share, or a tuple with one of these, or a tree of
    them, for each positional argument. Keyword arguments are mapped along axis 0. `out_axes` is the same for the
    results. `axis_size` is needed only when no argument is mapped.
    """
    if not callable(fun):
        raise TypeError(f"vmap: the first argument must be a function, not {fun!r:.60}")

    @wraps(fun, updated=())
    def mapped(*args: Any, **kwargs: Any) -> Tree:
        leaves, structure = flatten((args, kwargs))
        axes = spread((in_axes, 0), structure, "vmap: in_axes")
        batches = [(leaf, axis) for leaf, axis in zip(leaves, axes, strict=True) if axis is not None]
        if axis_size is not None:
            batches.append((_core.broadcast_to(False, axis_size), 0))
        results: Structure = None
        result_axes: list[int | None] = []

        def on_slices(slices: tuple[Tensor, ...]) -> tuple[list[Any], list[Any]]:
            nonlocal results
            rest = iter(slices)
            given = [leaf if axis is None else next(rest) for leaf, axis in zip(leaves, axes, strict=True)]
            positional, keywords = unflatten(structure, given)
            values, results = flatten(fun(*positional, **keywords))
            result_axes.extend(spread(out_axes, results, "vmap: out_axes"))
            return values, []

        stacked = _core._vmap(on_slices, [leaf for leaf, _ in batches], [axis for _, axis in batches], result_axes)
        return unflatten(results, stacked)

    return mapped
