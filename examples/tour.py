"""A short tour of Suanzi from Python."""

import numpy as np
import suanzi as sz

print(f"Suanzi {sz.__version__}: {sz.thread_count()} threads, {sz.simd_target()}")

# Operators take NumPy arrays as they are, and can write into them.
x = np.array([-2, -1, 0, 1], np.float32)
print("elu     ", repr(sz.elu(x)))
print("power   ", sz.power(x, 2, scale=2, shift=1))
print("padding ", sz.reflection_pad1d(x[None], [2, 1]))
sz.celu(x, alpha=2, out=x)
print("in place", x)

# Tensors behave like NumPy arrays. Heat spreads through a periodic square, where the exact answer is known.
points, steps = 128, 400
spacing = 2 * sz.pi / points
time_step = spacing**2 / 6
axis = sz.arange(points, dtype=sz.float32) * spacing
start = sz.sin(axis)[:, None] * sz.cos(axis)
heat = start.copy()
for _ in range(steps):
    halo = sz.pad(heat, 1, "wrap")
    neighbours = halo[:-2, 1:-1] + halo[2:, 1:-1] + halo[1:-1, :-2] + halo[1:-1, 2:]
    heat += time_step / spacing**2 * (neighbours - 4 * heat)
exact = start * sz.exp(-2 * steps * time_step)
print(f"heat equation after {steps} steps: largest error {abs(heat - exact).max():.1e}")

# Complex numbers: the channel mixing of a Fourier neural operator.
generator = sz.random.Generator(0)
modes = sz.random.normal((4, 8, 6, 6), dtype=sz.complex64, seed=generator)
weights = sz.polar(1, sz.random.uniform((8, 3, 6, 6), -sz.pi, sz.pi, dtype=sz.float32, seed=generator))
mixed = sz.einsum("bixy,ioxy->boxy", modes, weights)
print("einsum  ", mixed.shape, mixed.dtype)
