"""The stability map of Ziegler's pendulum: two rods with damped springs, under a load that follows the upper one.

Without damping it flutters above a load of 2.086. The least damping lowers that to 1.464, which is Ziegler's paradox.

    ./dev run python examples/stability_map.py [PLOT.png]
"""

import sys

import suanzi as sz
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure
from suanzi import Tensor

# For the two angles q: MASS q'' + damping FRICTION q' + (SPRINGS + load FOLLOWER) q = 0.
MASS = sz.asarray([[3.0, 1], [1, 1]])
FRICTION = SPRINGS = sz.asarray([[2.0, -1], [-1, 1]])
FOLLOWER = sz.asarray([[-1.0, 1], [0, 0]])


def growth_rate(load: Tensor, damping: Tensor) -> Tensor:
    """Of the least stable mode. The pendulum is stable where this is negative."""
    forces = sz.concat([SPRINGS + load * FOLLOWER, damping * FRICTION], axis=1)
    system = sz.concat([sz.eye(4)[2:], -sz.linalg.solve(MASS, forces)])
    return sz.linalg.eigvals(system)[-1].real


def critical_load(damping: Tensor, guess: Tensor) -> Tensor:
    """Newton's method, with the derivative taken through the eigenvalues."""
    load = guess
    for _ in range(4):
        rate, slope = sz.value_and_grad(growth_rate)(load, damping)
        load = load - rate / slope
    return load


def main(path: str = "stability_map.png") -> None:
    loads, dampings = (sz.arange(400) + 0.5) / 100, (sz.arange(300) + 0.5) / 150
    rates = sz.vmap(sz.vmap(growth_rate, (None, 0)), (0, None))(loads, dampings)
    stable = rates < 0
    print(f"of {rates.size:,} pendulums, {100 * float(stable.mean()):.1f}% are stable")

    chosen = dampings[10::40]
    critical = sz.vmap(critical_load)(chosen, loads[stable.sum(0)[10::40]])
    for damping, load in zip(chosen.tolist(), critical.tolist(), strict=True):
        print(f"damping {damping:.8f}: flutter begins at load {load:.8f}")

    figure = Figure(figsize=(7, 5), layout="constrained")
    axes = figure.subplots()
    colours = axes.pcolormesh(dampings, loads, rates, cmap="RdBu_r", norm=TwoSlopeNorm(0))
    figure.colorbar(colours, label="growth rate of the least stable mode")
    axes.contour(dampings, loads, rates, [0], colors="black")
    axes.plot(chosen, critical, "ko", label="critical load, by Newton's method")
    axes.axhline(3.5 - 2**0.5, color="black", linestyle=":", label="critical load without damping")
    axes.set(title="Ziegler's pendulum", xlabel="damping", ylabel="load")
    axes.legend(loc="lower right")
    figure.savefig(path)
    print(f"wrote {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])
