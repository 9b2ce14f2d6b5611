"""Takes nested lists, tuples and dicts apart, and puts them together again."""

from collections.abc import Iterable, Iterator
from types import EllipsisType
from typing import Any

type Tree = Any
# A leaf, None (which has no leaves), or a container's type, its keys if it is a dict, and its children. It is hashable.
type Structure = EllipsisType | tuple[type, tuple[Any, ...] | None, tuple[Structure, ...]] | None


def _walk(tree: Tree, leaves: list[Any]) -> Structure:
    if isinstance(tree, (tuple, list)):
        return type(tree), None, tuple([_walk(child, leaves) for child in tree])
    if isinstance(tree, dict):
        return type(tree), tuple(tree), tuple([_walk(child, leaves) for child in tree.values()])
    if tree is None:
        return None
    leaves.append(tree)
    return ...


def flatten(tree: Tree) -> tuple[list[Any], Structure]:
    leaves: list[Any] = []
    return leaves, _walk(tree, leaves)


def _build(structure: Structure, leaves: Iterator[Any]) -> Tree:
    if structure is ...:
        return next(leaves)
    if structure is None:
        return None
    kind, keys, children = structure
    built = [_build(child, leaves) for child in children]
    if keys is not None:
        mapping = kind()
        mapping.update(zip(keys, built, strict=True))
        return mapping
    return kind(*built) if hasattr(kind, "_fields") else kind(built)


def unflatten(structure: Structure, leaves: Iterable[Any]) -> Tree:
    """Takes from an iterator only the leaves that it needs."""
    return _build(structure, iter(leaves))


def _children_like(structure: tuple[type, Any, Any], tree: Tree, what: str) -> list[Any]:
    kind, keys, children = structure
    if keys is None and isinstance(tree, (tuple, list)) and len(tree) == len(children):
        return list(tree)
    if keys is not None and isinstance(tree, dict) and tree.keys() == set(keys):
        return [tree[key] for key in keys]
    wanted = f"a {kind.__name__} of {len(children)}" if keys is None else f"a dict with the keys {list(keys)}"
    raise ValueError(f"{what} has {tree!r:.60} where {wanted} is needed")


def parts_like(structure: Structure, tree: Tree, what: str) -> list[Any]:
    """What `tree` has in the place of each leaf. A list stands for a tuple, and keys may be in any order."""
    if structure is ...:
        return [tree]
    if structure is None:
        return []
    pairs = zip(structure[2], _children_like(structure, tree, what), strict=True)
    return [part for child, subtree in pairs for part in parts_like(child, subtree, what)]


def spread(prefix: Tree, structure: Structure, what: str) -> list[Any]:
    """A value for each leaf, from a tree that may stop short with one value for all the leaves below."""
    if structure is None:
        return []
    is_container = isinstance(prefix, (tuple, list, dict))
    if structure is ...:
        if is_container:
            raise ValueError(f"{what} has {prefix!r:.60} for a single tensor")
        return [prefix]
    below = _children_like(structure, prefix, what) if is_container else [prefix] * len(structure[2])
    return [value for part, child in zip(below, structure[2], strict=True) for value in spread(part, child, what)]
