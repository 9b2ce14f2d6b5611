"""Derivatives of functions of trees, with JAX's signatures."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import wraps
from itertools import repeat
from typing import Any

from suanzi import _core
from suanzi._core import Tensor
from suanzi._flat import Flat, Function, Positions, of_chosen, positions_in
from suanzi._structure import Structure, Tree, flatten, parts_like, unflatten
from suanzi._typing import Integers


def _nested(structures: Sequence[Structure], leaves: Iterator[Tensor]) -> Tree:
    """A tree of the first structure, whose every leaf is a tree of the rest."""
    if not structures:
        return next(leaves)
    return unflatten(structures[0], (_nested(rest, leaves) for rest in repeat(structures[1:])))


def _derivative(
    name: str,
    transform: Callable[..., Any],
    order: int,
    f: Function,
    argnums: Positions,
    has_aux: bool,
    holomorphic: bool,
) -> Callable[[Sequence[Any], Mapping[str, Any]], tuple[Tree, Tree, Tree]]:
    """Makes a function that gives the value, the derivative and the auxiliary data."""
    if not callable(f):
        raise TypeError(f"{name}: the first argument must be a function, not {f!r:.60}")

    def derive(args: Sequence[Any], kwargs: Mapping[str, Any]) -> tuple[Tree, Tree, Tree]:
        positions = positions_in(args, argnums, name)
        leaves, structure = flatten(tuple(args[position] for position in positions))
        flat = Flat(name, of_chosen(f, args, kwargs, positions), structure, has_aux)
        values, derivatives, aux = transform(flat, leaves, holomorphic)
        if isinstance(argnums, int):
            structure = flatten(args[argnums])[1]
        nested = _nested([flat.results] + [structure] * order, iter(derivatives))
        return unflatten(flat.results, values), nested, flat.aux(aux)

    return derive


def _without_value(f: Function, derive: Callable[..., tuple[Tree, Tree, Tree]], has_aux: bool) -> Function:
    @wraps(f, updated=())
    def derivative(*args: Any, **kwargs: Any) -> Any:
        _, result, aux = derive(args, kwargs)
        return (result, aux) if has_aux else result

    return derivative


def grad(fun: Function, argnums: Positions = 0, has_aux: bool = False, holomorphic: bool = False) -> Function:
    """The gradient of a function with a real scalar result, shaped like the arguments at `argnums`.

    For a complex argument it is d/dx + i d/dy, so that subtracting it descends; with `holomorphic` it is f'(z).
    With `has_aux`, `fun` returns (result, aux) and the new function returns (gradient, aux).
    """
    return _without_value(fun, _derivative("grad", _core._grad, 1, fun, argnums, has_aux, holomorphic), has_aux)


def value_and_grad(fun: Function, argnums: Positions = 0, has_aux: bool = False, holomorphic: bool = False) -> Function:
    """As grad, but the new function returns (value, gradient), or ((value, aux), gradient)."""
    derive = _derivative("grad", _core._grad, 1, fun, argnums, has_aux, holomorphic)

    @wraps(fun, updated=())
    def both(*args: Any, **kwargs: Any) -> Any:
        value, gradient, aux = derive(args, kwargs)
        return ((value, aux) if has_aux else value), gradient

    return both


def jacfwd(fun: Function, argnums: Positions = 0, has_aux: bool = False, holomorphic: bool = False) -> Function:
    """The Jacobian, of shape y.shape + x.shape, by a forward pass for each element of x. The options are grad's."""
    return _without_value(fun, _derivative("jacfwd", _core._jacfwd, 1, fun, argnums, has_aux, holomorphic), has_aux)


def jacrev(fun: Function, argnums: Positions = 0, has_aux: bool = False, holomorphic: bool = False) -> Function:
    """The Jacobian, of shape y.shape + x.shape, by a reverse pass for each element of y. The options are grad's."""
    return _without_value(fun, _derivative("jacrev", _core._jacrev, 1, fun, argnums, has_aux, holomorphic), has_aux)


def hessian(fun: Function, argnums: Positions = 0, has_aux: bool = False, holomorphic: bool = False) -> Function:
    """The second derivatives, of shape y.shape + x.shape + x.shape. The options are grad's."""
    return _without_value(fun, _derivative("hessian", _core._hessian, 2, fun, argnums, has_aux, holomorphic), has_aux)


def jvp(fun: Function, primals: Sequence[Tree], tangents: Sequence[Tree], has_aux: bool = False) -> tuple[Tree, ...]:
    """(fun(*primals), its derivative along `tangents`), followed by the auxiliary data if there is any."""
    if not isinstance(primals, (tuple, list)):
        raise TypeError(f"jvp: primals must be a tuple or list of arguments, not {primals!r:.60}")
    leaves, structure = flatten(primals)
    flat = Flat("jvp", fun, structure, has_aux)
    values, pushed, aux = _core._jvp(flat, leaves, parts_like(structure, tangents, "jvp: tangents"))
    pair = unflatten(flat.results, values), unflatten(flat.results, pushed)
    return (*pair, flat.aux(aux)) if has_aux else pair


def vjp(fun: Function, *primals: Tree, has_aux: bool = False) -> tuple[Any, ...]:
    """(fun(*primals), pullback), followed by the auxiliary data if there is any.

    The pullback takes a cotangent shaped like the result, and returns a tuple with one for each argument. It keeps
    copies of the arguments and of what `fun` captured.
    """
    leaves, structure = flatten(primals)
    flat = Flat("vjp", fun, structure, has_aux)
    values, state, aux = _core._vjp(flat, leaves)
    results = flat.results

    def pullback(cotangent: Tree) -> Tree:
        return unflatten(structure, _core._apply(state, parts_like(results, cotangent, "vjp: the cotangent")))

    pair = unflatten(results, values), pullback
    return (*pair, flat.aux(aux)) if has_aux else pair


def value_grad_laplacian(f: Function, argnums: int = 0, coordinates: Integers | None = None) -> Function:
    """A function that gives f's value, its Jacobian and its Laplacian in one real argument, in one forward pass.

    `coordinates` are the row-major positions in that argument to differentiate along; by default, all of them. With
    them, the Jacobian has one axis for the coordinates in place of the argument's shape.
    """
    if not isinstance(argnums, int):
        raise TypeError(f"laplacian: argnums is {argnums!r}, but must be one position")

    @wraps(f, updated=())
    def all_three(*args: Any, **kwargs: Any) -> tuple[Tree, Tree, Tree]:
        chosen = of_chosen(f, args, kwargs, positions_in(args, argnums, "laplacian"))
        flat = Flat("laplacian", chosen, (tuple, None, (...,)))
        values, derivatives, _ = _core._laplacian(flat, args[argnums], coordinates)
        rest = iter(derivatives)
        return unflatten(flat.results, values), unflatten(flat.results, rest), unflatten(flat.results, rest)

    return all_three


def laplacian(f: Function, argnums: int = 0, coordinates: Integers | None = None) -> Function:
    """The sum of f's second derivatives along each coordinate, shaped like f's result. See value_grad_laplacian."""
    all_three = value_grad_laplacian(f, argnums, coordinates)

    @wraps(f, updated=())
    def last(*args: Any, **kwargs: Any) -> Tree:
        return all_three(*args, **kwargs)[2]

    return last
