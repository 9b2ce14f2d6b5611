"""Presents a function of trees to the compiled transforms, which work on flat lists of tensors."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from suanzi._core import Tensor
from suanzi._structure import Structure, Tree, flatten, unflatten

type Function = Callable[..., Any]
type Positions = int | Sequence[int]


def positions_in(args: Sequence[Any], argnums: Positions, name: str) -> list[int]:
    chosen = [argnums] if isinstance(argnums, int) else list(argnums)
    for position in chosen:
        if not -len(args) <= position < len(args):
            raise TypeError(f"{name}: argnums has {position}, but there are {len(args)} positional arguments")
    chosen = [position % len(args) for position in chosen]
    if len(set(chosen)) < len(chosen):
        raise ValueError(f"{name}: argnums is {argnums}, which names an argument twice")
    return chosen


def of_chosen(f: Function, args: Sequence[Any], kwargs: Mapping[str, Any], positions: list[int]) -> Function:
    """f as a function of the arguments at `positions` alone."""

    def call(*chosen: Any) -> Any:
        given = list(args)
        for position, value in zip(positions, chosen, strict=True):
            given[position] = value
        return f(*given, **kwargs)

    return call


class Flat:
    """A function of the leaves of some arguments. Once it has been called, it knows the trees of its results."""

    def __init__(self, name: str, f: Function, arguments: Structure, has_aux: bool = False) -> None:
        self.name, self.f, self.arguments, self.has_aux = name, f, arguments, has_aux
        self.results: Structure = None
        self._aux: tuple[list[Any], Structure] = [], None

    def __call__(self, leaves: tuple[Tensor, ...]) -> tuple[list[Any], list[Any]]:
        returned = self.f(*unflatten(self.arguments, leaves))
        if self.has_aux:
            if not isinstance(returned, (tuple, list)) or len(returned) != 2:
                raise TypeError(f"{self.name}: with has_aux the function must return a pair, not {returned!r:.60}")
            returned, self._aux = returned[0], flatten(returned[1])
        values, self.results = flatten(returned)
        return values, [leaf for leaf in self._aux[0] if isinstance(leaf, Tensor)]

    def aux(self, tensors: Iterable[Tensor]) -> Tree:
        """The auxiliary data. Whatever in it is not a tensor comes back as it was."""
        (leaves, structure), computed = self._aux, iter(tensors)
        return unflatten(structure, [next(computed) if isinstance(leaf, Tensor) else leaf for leaf in leaves])

    def with_aux(self, result: Tree, tensors: Iterable[Tensor]) -> Tree:
        return (result, self.aux(tensors)) if self.has_aux else result
