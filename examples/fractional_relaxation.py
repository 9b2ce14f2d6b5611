"""Recovers the order of a fractional relaxation from noisy measurements.

The model is D^alpha y = -rate y with y(0) = 1, where D is Caputo's derivative. Integrating it gives
y = 1 - rate I^alpha y, whose integral averages the noise that a derivative would amplify.

    ./dev run python examples/fractional_relaxation.py [PLOT.png]
"""

import sys

import suanzi as sz
from matplotlib.figure import Figure
from suanzi import Tensor

ALPHA, RATE, NOISE = 0.6, 1.5, 0.02
SAMPLES, DT = 4001, 0.001


def relaxation(t: Tensor, alpha: float | Tensor, rate: float | Tensor) -> Tensor:
    """The exact solution, from the power series of the Mittag-Leffler function."""
    k = sz.arange(120)[:, None]
    return sz.sum((-rate * t**alpha) ** k / sz.gamma(alpha * k + 1), 0)


def residuals(unknowns: Tensor, y: Tensor) -> Tensor:
    alpha, rate = unknowns
    return y - 1 + rate * sz.fractional.integral_sampled(y, alpha, DT)


@sz.jit
def gauss_newton_step(unknowns: Tensor, y: Tensor) -> Tensor:
    slopes: Tensor = sz.jacfwd(residuals)(unknowns, y)
    return unknowns - sz.linalg.solve(slopes.T @ slopes, slopes.T @ residuals(unknowns, y))


def main(path: str = "fractional_relaxation.png") -> None:
    t = sz.arange(SAMPLES) * DT
    measured = relaxation(t, ALPHA, RATE) + NOISE * sz.random.normal(SAMPLES, seed=0)
    unknowns = sz.asarray([0.95, 1.0])
    for step in range(6):
        print(f"step {step}: misfit {float(sz.std(residuals(unknowns, measured))):.5f}")
        unknowns = gauss_newton_step(unknowns, measured)
    alpha, rate = unknowns
    print(f"fitted: alpha {alpha:.4f}, rate {rate:.4f}\ntrue:   alpha {ALPHA:.4f}, rate {RATE:.4f}")

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(t, measured, ".", color="silver", markersize=2, label="measurements")
    axes.plot(t, relaxation(t, alpha, rate), label=f"fit, with alpha = {alpha:.3f}")
    axes.plot(t, sz.exp(-rate * t), ":", label="ordinary relaxation, with alpha = 1")
    axes.set(title="Fractional relaxation", xlabel="t", ylabel="y")
    axes.legend()
    figure.savefig(path)
    print(f"wrote {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])
