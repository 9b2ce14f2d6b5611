"""Trains the Burgers network data-parallel: each process has a share of the points, and the gradients are summed.

    ./dev run mpirun -n 2 python examples/burgers_mpi.py

Set SUANZI_NUM_THREADS to the cores that each process may use.
"""

import argparse

import numpy as np
import suanzi as sz
from burgers_pinn import Array, Judge, collocation_points, initial_weights, loss
from mpi4py import MPI

WORLD = MPI.COMM_WORLD


class SharedLoss:
    """The mean loss over all processes' points, as a function of the weights in one vector."""

    def __init__(self, count: int) -> None:
        self.start, self.unravel = sz.tree.ravel(initial_weights())
        points = collocation_points(count)[WORLD.rank :: WORLD.size].copy()
        share = len(points) / count
        self.own_part = sz.jit(sz.value_and_grad(lambda vector: share * loss(self.unravel(vector), points)))

    def value_and_grad(self, vector: sz.Tensor) -> tuple[float, Array]:
        value, gradient = self.own_part(vector)
        total = np.asarray(sz.concat([value[None], gradient]))
        WORLD.Allreduce(MPI.IN_PLACE, total)
        return total[0], total[1:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--points", type=int, default=2560)
    parser.add_argument("--steps", type=int, default=3000)
    arguments = parser.parse_args()

    shared, judge = SharedLoss(arguments.points), Judge()
    adam = sz.optim.Adam(lambda step: 5e-3 * 0.1 ** (step / arguments.steps))
    vector, state = shared.start, adam.init(shared.start)
    for step in range(1, arguments.steps + 1):
        value, gradient = shared.value_and_grad(vector)
        vector, state = adam.update(vector, gradient, state)
        if WORLD.rank == 0 and step % 500 == 0:
            judge.report("Adam", step, value, shared.unravel(vector))


if __name__ == "__main__":
    main()
