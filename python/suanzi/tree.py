"""Trees of tensors: nested lists, tuples and dicts, in which None is an empty branch."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

from suanzi import _core
from suanzi._core import Tensor
from suanzi._structure import Tree, flatten, parts_like, unflatten
from suanzi._typing import ArrayLike

__all__ = ["leaves", "map", "ravel"]


def leaves(tree: Tree) -> list[Any]:
    """The leaves, in order."""
    return flatten(tree)[0]


def map(f: Callable[..., Any], tree: Tree, *rest: Tree) -> Tree:
    """A tree of the same structure, with f of each leaf and of what the other trees have in its place."""
    own, structure = flatten(tree)
    others = [parts_like(structure, other, "tree.map: a tree") for other in rest]
    return unflatten(structure, [f(*group) for group in zip(own, *others, strict=True)])


def ravel(tree: Tree) -> tuple[Tensor, Callable[[ArrayLike], Tree]]:
    """All the elements as one real vector, and a function that makes such a tree of any vector of that length.

    A complex element takes two places. So the ravelled gradient of a real loss is its gradient in that vector.
    """
    found, structure = flatten(tree)
    tensors = [_core.asarray(leaf) for leaf in found]
    parts = [_core.as_real(x) if _core.is_complex(x) else x for x in tensors]
    layouts = [(part.shape, part.dtype, _core.is_complex(x)) for x, part in zip(tensors, parts, strict=True)]
    length = sum(part.size for part in parts)
    device = parts[0].device if parts else None

    def unravel(vector: ArrayLike) -> Tree:
        flat = _core.asarray(vector, device=device)
        if flat.shape != (length,):
            raise ValueError(f"tree.ravel: the vector has shape {flat.shape}, but must have {(length,)}")
        made, start = [], 0
        for shape, dtype, is_complex in layouts:
            end = start + math.prod(shape)
            part = flat[start:end].reshape(shape).astype(dtype)
            made.append(_core.as_complex(part) if is_complex else part)
            start = end
        return unflatten(structure, made)

    if not parts:
        return _core.zeros(0), unravel
    dtype = reduce(_core.promote, {part.dtype for part in parts})
    return _core.concat([part.reshape(-1).astype(dtype, copy=False) for part in parts]), unravel
