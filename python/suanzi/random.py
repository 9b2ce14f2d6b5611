"""Random numbers that depend on the seed and their position alone, and so on neither threads nor devices.

`seed` is an integer from 0 to 2**64 - 1, which gives the same numbers each time, or a Generator, which moves on with
each draw. Without one, each call differs.
"""

from typing import SupportsIndex

from suanzi._core import _new_generator, _peek, normal, permutation, sobol, uniform

__all__ = ["Generator", "normal", "permutation", "sobol", "uniform"]


class Generator:
    """A seed that moves on with each draw. Threads may share one; a copy or a pickle carries on from the same place."""

    __slots__ = ("_state",)

    def __init__(self, seed: SupportsIndex | None = None) -> None:
        self._state = _new_generator(seed)

    def __getstate__(self) -> tuple[int, int]:
        return _peek(self._state)

    def __setstate__(self, state: tuple[int, int]) -> None:
        self._state = _new_generator(*state)
