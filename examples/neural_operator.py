"""Trains a Fourier neural operator to solve Poisson's equation on a periodic square: `neural_operator.py [PLOT]`.

It learns the map from a source f to the solution of -laplacian(u) = f. Its weights belong to frequencies and not to
grid points, so it is then tried on a finer grid than it was trained on.
"""

import sys

import suanzi as sz
from matplotlib.figure import Figure
from suanzi import Tensor

type Weights = dict[str, Tensor]

GRID, MODES, CHANNELS, BATCH, STEPS = 32, 6, 6, 16, 400


def problems(count: int, n: int, draws: sz.random.Generator) -> tuple[Tensor, Tensor]:
    """Smooth random sources with zero mean on [0, 2 pi)^2, and their exact solutions."""
    k_squared = sz.fft.fftfreq(n, 1 / n)[:, None] ** 2 + sz.fft.rfftfreq(n, 1 / n) ** 2
    noise = sz.fft.rfft2(sz.random.normal((count, n, n), seed=draws), norm="ortho")
    source = sz.where(k_squared > 0, noise / (4 + k_squared), 0)
    f, u = (sz.fft.irfft2(each, norm="forward") for each in (source, source / sz.maximum(k_squared, 1)))
    return f.astype(sz.float32), u.astype(sz.float32)


def initial_weights(draws: sz.random.Generator) -> Weights:
    def normal(*shape: int, dtype: sz.DType = sz.float32) -> Tensor:
        return sz.random.normal(shape, 0, 1 / CHANNELS, dtype, draws)

    return {
        "lift": normal(CHANNELS),
        "spectral": normal(CHANNELS, CHANNELS, 2 * MODES, MODES, dtype=sz.complex64),
        "local": normal(CHANNELS, CHANNELS),
        "project": normal(CHANNELS),
    }


def spectral_convolution(weights: Tensor, v: Tensor) -> Tensor:
    """Mixes the channels of the lowest frequencies, and drops the others."""
    n = v.shape[-1]
    spectrum = sz.fft.rfft2(v)[..., :MODES]
    low = sz.concat([spectrum[..., :MODES, :], spectrum[..., -MODES:, :]], axis=-2)
    mixed = sz.einsum("bixy,ioxy->boxy", low, weights)
    high = sz.zeros((*mixed.shape[:2], n - 2 * MODES, MODES), mixed.dtype)
    return sz.fft.irfft2(sz.concat([mixed[..., :MODES, :], high, mixed[..., MODES:, :]], axis=-2), (n, n))


def network(weights: Weights, f: Tensor) -> Tensor:
    v = f[:, None] * weights["lift"][:, None, None]
    v = sz.gelu(spectral_convolution(weights["spectral"], v) + sz.einsum("bixy,io->boxy", v, weights["local"]))
    return sz.einsum("bixy,i->bxy", v, weights["project"])


def relative_error(weights: Weights, f: Tensor, u: Tensor) -> Tensor:
    return sz.sqrt(sz.sum((network(weights, f) - u) ** 2) / sz.sum(u**2))


def plot(path: str, history: list[float], fields: dict[str, Tensor]) -> None:
    figure = Figure(figsize=(14, 3), layout="constrained")
    curve, *panels = figure.subplots(1, 1 + len(fields))
    curve.semilogy(history)
    curve.set(title="Training error", xlabel="step")
    for panel, (title, field) in zip(panels, fields.items(), strict=True):
        figure.colorbar(panel.imshow(field, cmap="RdBu_r"))
        panel.set(title=title, xticks=[], yticks=[])
    figure.savefig(path)


def main(path: str = "neural_operator.png") -> None:
    draws = sz.random.Generator(0)
    weights = initial_weights(draws)
    adam = sz.optim.Adam(lambda step: 0.03 * (1 - step / STEPS))
    state = adam.init(weights)

    @sz.jit
    def train(weights: Weights, state: sz.optim.AdamState, f: Tensor, u: Tensor) -> tuple[Tensor, object]:
        error, gradients = sz.value_and_grad(relative_error)(weights, f, u)
        return error, adam.update(weights, gradients, state)

    history = []
    for step in range(STEPS):
        error, (weights, state) = train(weights, state, *problems(BATCH, GRID, draws))
        history.append(float(error))
        if step % 100 == 0:
            print(f"step {step}: relative error {history[-1]:.4f}")

    for n in (GRID, 4 * GRID):
        f, u = problems(BATCH, n, draws)
        print(f"new sources on {n} x {n} points: relative error {float(relative_error(weights, f, u)):.4f}")
    guess = network(weights, f)[0]
    plot(path, history, {"Source": f[0], "Solution": u[0], "Network": guess, "Difference": guess - u[0]})
    print(f"wrote {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])
