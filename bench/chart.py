"""Draws the README's chart from the record of a run: python -m bench.chart RECORD.json docs/speed.svg"""

import json
import sys
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from bench.measure import LIMIT
from bench.workload import OURS

HEADLINES = {
    "elu/float32/1M": "ELU, 1M floats",
    "power/2.5/1M": "Power 2.5, 1M floats",
    "pad/reflect/2x32x32x64x64": "3-D reflection padding",
    "network/burgers": "Burgers training step",
    "network/laplacian": "Laplacian of a network",
    "einsum/bixy,ioxy/complex64": "Complex einsum",
    "fourier/fft2/complex64/640x64x64": "fft2, 640 of 64 x 64",
    "eig/float64/10000x3x3": "eig, 10,000 of 3 x 3",
    "monte-carlo/plain/10Mx5": "Monte Carlo, 10M points",
    "add/1M": "Add, 1M floats",
    "matmul/1024x1024x1024": "matmul, 1024",
}
PEERS = {"compiled": "torch.compile", "torch": "PyTorch", "jax": "JAX", "numpy": "NumPy", "scipy": "SciPy"}
PEERS |= {"onnx": "ONNX Runtime", "fftw": "FFTW"}


def main(record: str, path: str) -> None:
    rows = [json.loads(Path(record).read_text())[name] for name in HEADLINES]
    peers = [min(row.keys() - {OURS, LIMIT}, key=row.__getitem__) for row in rows]
    speedups = [row[peer] / row[OURS] for row, peer in zip(rows, peers, strict=True)]

    figure = Figure(figsize=(7.5, 3.6), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(list(HEADLINES.values()), speedups, color="#2b6cb0")
    axes.bar_label(bars, [f"{x:.1f}x {PEERS[peer]}" for x, peer in zip(speedups, peers, strict=True)], padding=4)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xlabel="Speed relative to the fastest peer, on two cores", xlim=(0, 1.35 * max(speedups)))
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    main(*sys.argv[1:])
