"""A physics-informed network that solves the viscous Burgers equation.

    u_t + u u_x = (0.01 / pi) u_xx,   u(x, 0) = -sin(pi x),   u(-1, t) = u(1, t) = 0

It trains with Adam and then L-BFGS, and plots the result beside the Cole-Hopf solution.
"""

import argparse
import time
from itertools import pairwise
from typing import Any

import numpy as np
import suanzi as sz
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.optimize import OptimizeResult, minimize

type Weights = list[tuple[sz.Tensor, sz.Tensor]]
type Array = NDArray[np.float64]

VISCOSITY = 0.01 / sz.pi
WIDTHS = (2, *[16] * 6, 1)


def initial_weights(seed: int = 0) -> Weights:
    generator = sz.random.Generator(seed)
    return [
        (sz.random.normal((rows, columns), std=(2 / (rows + columns)) ** 0.5, seed=generator), sz.zeros(columns))
        for rows, columns in pairwise(WIDTHS)
    ]


def collocation_points(count: int) -> sz.Tensor:
    """Pairs (x, t), closer together near x = 0, where the front steepens."""
    unit = sz.random.sobol(count, 2, seed=0)
    return sz.stack([sz.sinh(3 * (2 * unit[:, 0] - 1)) / np.sinh(3), unit[:, 1]], axis=1)


def solution(weights: Weights, point: sz.Tensor) -> sz.Tensor:
    """Its form meets the initial and boundary conditions, whatever the weights."""
    h = point
    for w, b in weights[:-1]:
        h = sz.tanh(h @ w + b)
    x, t = point
    return t * (1 - x * x) * (h @ weights[-1][0] + weights[-1][1])[0] - sz.sin(sz.pi * x)


def residual(weights: Weights, point: sz.Tensor) -> sz.Tensor:
    u_x, u_t = sz.grad(solution, 1)(weights, point)
    u_xx = sz.hessian(solution, 1)(weights, point)[0, 0]
    return sz.asarray(u_t + solution(weights, point) * u_x - VISCOSITY * u_xx)


def loss(weights: Weights, points: sz.Tensor) -> sz.Tensor:
    return sz.mean(sz.vmap(residual, (None, 0))(weights, points) ** 2)


def cole_hopf(x: Array, t: Array) -> Array:
    """The exact solution, by Gauss-Hermite quadrature of its two integrals."""
    nodes, weights = np.polynomial.hermite.hermgauss(120)
    y = np.pi * (x[..., None] - np.sqrt(4 * VISCOSITY * t)[..., None] * nodes)
    density = weights * np.exp(-np.cos(y) / (2 * np.pi * VISCOSITY))
    return np.asarray(-(np.sin(y) * density).sum(-1) / density.sum(-1))


class Judge:
    """Compares a network with the exact solution on a grid that it was not trained on."""

    def __init__(self) -> None:
        self.x, self.t = np.meshgrid(np.linspace(-1, 1, 256), np.linspace(0, 1, 101))
        self.exact = cole_hopf(self.x, self.t)
        self.start = time.perf_counter()

    def predict(self, weights: Weights) -> Array:
        points = np.stack([self.x.ravel(), self.t.ravel()], axis=1)
        return np.asarray(sz.vmap(solution, (None, 0))(weights, points)).reshape(self.x.shape)

    def error(self, weights: Weights) -> float:
        return float(np.linalg.norm(self.predict(weights) - self.exact) / np.linalg.norm(self.exact))

    def report(self, method: str, step: int, value: float, weights: Weights) -> None:
        seconds = time.perf_counter() - self.start
        print(
            f"{method:>6} {step:5}   loss {value:.2e}   error {self.error(weights):.2e}   {seconds:5.1f} s", flush=True
        )

    def plot(self, weights: Weights, path: str) -> None:
        predicted, figure = self.predict(weights), Figure(figsize=(13, 3.6), layout="constrained")
        ours, exact, slices = figure.subplots(1, 3)
        for axes, title, field in ((ours, "Network", predicted), (exact, "Cole-Hopf", self.exact)):
            figure.colorbar(axes.pcolormesh(self.t, self.x, field, cmap="RdBu_r", vmin=-1, vmax=1))
            axes.set(title=title, xlabel="t", ylabel="x")
        for row in (25, 50, 100):
            slices.plot(self.x[row], predicted[row], label=f"t = {self.t[row, 0]:g}")
            slices.plot(self.x[row], self.exact[row], "k:")
        slices.set(title="Network, and Cole-Hopf dotted", xlabel="x", ylabel="u")
        slices.legend()
        figure.savefig(path)


def train_with_adam(weights: Weights, points: sz.Tensor, steps: int, judge: Judge) -> Weights:
    adam = sz.optim.Adam(lambda step: 5e-3 * 0.2 ** (step / steps))

    @sz.jit
    def advance(weights: Weights, state: sz.optim.AdamState) -> tuple[Any, ...]:
        value, gradients = sz.value_and_grad(loss)(weights, points)
        return value, *adam.update(weights, gradients, state)

    state = adam.init(weights)
    for step in range(1, steps + 1):
        value, weights, state = advance(weights, state)
        if step % 500 == 0:
            judge.report("Adam", step, float(value), weights)
    return weights


def train_with_lbfgs(weights: Weights, points: sz.Tensor, steps: int, judge: Judge) -> Weights:
    start, unravel = sz.tree.ravel(weights)
    objective = sz.jit(sz.value_and_grad(lambda vector: loss(unravel(vector), points)))
    done = 0

    def show(intermediate_result: OptimizeResult) -> None:
        nonlocal done
        done += 1
        if done % 500 == 0:
            judge.report("L-BFGS", done, float(intermediate_result.fun), unravel(intermediate_result.x))

    options = {"maxiter": steps, "maxcor": 50, "ftol": 0, "gtol": 0}
    return list(unravel(minimize(objective, start, jac=True, method="L-BFGS-B", callback=show, options=options).x))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--points", type=int, default=2560)
    parser.add_argument("--adam", type=int, default=1000, help="steps (default %(default)s)")
    parser.add_argument("--lbfgs", type=int, default=4000, help="iterations (default %(default)s)")
    parser.add_argument("--plot", default="burgers.png")
    arguments = parser.parse_args()

    judge, points = Judge(), collocation_points(arguments.points)
    weights = train_with_adam(initial_weights(), points, arguments.adam, judge)
    weights = train_with_lbfgs(weights, points, arguments.lbfgs, judge)
    judge.plot(weights, arguments.plot)
    print(f"The plot is in {arguments.plot}. Relative L2 error: {judge.error(weights):.2e}")


if __name__ == "__main__":
    main()
