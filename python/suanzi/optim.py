"""Optimisers for trees of weights. They change nothing in place, so a whole training step can be jitted."""

from collections.abc import Callable
from typing import NamedTuple

from suanzi import _core, tree
from suanzi._core import Tensor
from suanzi._jit import jit
from suanzi._structure import Tree, flatten, parts_like, unflatten
from suanzi._typing import ArrayLike

__all__ = ["Adam", "AdamState"]


class AdamState(NamedTuple):
    step: Tensor
    """The updates made so far, as float64."""
    mean: Tree
    square: Tree


class Adam:
    """Kingma and Ba's Adam. A complex weight is scaled by its gradient's modulus, which keeps the direction.

    >>> adam = Adam(1e-3)
    >>> state = adam.init(weights)
    >>> weights, state = adam.update(weights, gradients, state)

    `learning_rate` is a number, or a function of the traced count of earlier updates.
    """

    def __init__(
        self,
        learning_rate: float | Callable[[Tensor], ArrayLike] = 1e-3,
        b1: float = 0.9,
        b2: float = 0.999,
        eps: float = 1e-8,
    ) -> None:
        if not (0 <= b1 < 1 and 0 <= b2 < 1 and eps >= 0):
            raise ValueError(f"Adam: b1, b2 and eps are {b1}, {b2} and {eps}; they must be in [0, 1), [0, 1) and >= 0")
        self.learning_rate = learning_rate
        """A new number takes effect at the next update that is not inside a jitted function."""
        self._b1, self._b2, self._eps = b1, b2, eps

    def init(self, weights: Tree) -> AdamState:
        """The state before the first update. Moments of half-precision weights are float32."""
        mean = tree.map(lambda w: _core.zeros_like(w, _core.promote(_core.asarray(w).dtype, _core.float32)), weights)
        return AdamState(_core.zeros(()), mean, tree.map(lambda m: _core.zeros_like(m.real), mean))

    def update(self, weights: Tree, gradients: Tree, state: AdamState) -> tuple[Tree, AdamState]:
        """The new weights and the new state."""
        rate = self.learning_rate(state.step) if callable(self.learning_rate) else self.learning_rate
        weights, state = _update(weights, gradients, state, rate, self._b1, self._b2, self._eps)
        return weights, state


def _advance(
    weights: Tree, gradients: Tree, state: AdamState, rate: ArrayLike, b1: float, b2: float, eps: float
) -> tuple[Tree, AdamState]:
    step = state.step + 1
    # The moments' bias is corrected once, in these two numbers, and not in each element.
    correction = _core.sqrt(1 - b2**step)
    size, floor = rate * correction / (1 - b1**step), eps * correction
    leaves, structure = flatten(weights)
    others = [parts_like(structure, other, "Adam: a tree") for other in (gradients, state.mean, state.square)]
    moved, means, squares = [], [], []
    for leaf, given, mean, square in zip(leaves, *others, strict=True):
        weight, gradient = _core.asarray(leaf), _core.asarray(given, mean.dtype)
        if gradient.shape != weight.shape:
            raise ValueError(f"Adam: a gradient has shape {gradient.shape}, but its weight has {weight.shape}")
        means.append(b1 * mean + (1 - b1) * gradient)
        squares.append(b2 * square + (1 - b2) * (gradient * gradient.conj()).real)
        factor = size.astype(square.dtype) / (_core.sqrt(squares[-1]) + floor.astype(square.dtype))
        moved.append((weight - means[-1] * factor).astype(weight.dtype))
    return unflatten(structure, moved), AdamState(step, unflatten(structure, means), unflatten(structure, squares))


_update = jit(_advance, static_argnames=("b1", "b2", "eps"))
