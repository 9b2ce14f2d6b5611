"""Hypothesis strategies. They choose shapes, layouts and seeds; NumPy draws the elements, which is far quicker."""

import numpy as np
from hypothesis import strategies as st

from support.layouts import LAYOUTS

generators = st.integers(0, 2**32).map(np.random.default_rng)
layouts = st.lists(st.sampled_from(LAYOUTS), min_size=3, max_size=3)


@st.composite
def shapes(draw, min_rank=0, min_length=0):
    """Mostly small. One in five has up to a few hundred thousand elements, for several threads and tiles."""
    lengths = st.sampled_from([n for n in (3, 2, 1, 4, 5, 7, 3, 2, 1, 17, 0) if n >= min_length])
    shape = draw(st.lists(lengths, min_size=min_rank, max_size=max(min_rank, 4)))
    if shape and draw(st.integers(0, 4)) == 4:
        for _ in range(draw(st.integers(1, 2))):
            axis = draw(st.integers(0, len(shape) - 1))
            room = 300_000 // max(1, int(np.prod(shape[:axis] + shape[axis + 1 :])))
            shape[axis] = max(1, min(room, draw(st.sampled_from([64, 130, 515, 4097, 70_001]))))
    return tuple(shape)


@st.composite
def broadcastable_to(draw, shape):
    trailing = shape[draw(st.sampled_from([0, 0, *range(len(shape) + 1)])) :]
    return tuple(draw(st.sampled_from([length, length, 1])) for length in trailing)


def axis_of(rank):
    return st.integers(-rank, rank - 1)


def axes_of(rank):
    if rank == 0:
        return st.sampled_from([None, ()])
    return st.none() | axis_of(rank) | st.lists(axis_of(rank), unique_by=lambda axis: axis % rank).map(tuple)
