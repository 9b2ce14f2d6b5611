import runpy
from pathlib import Path

import numpy as np
from support.processes import run_python

EXAMPLE = Path(__file__).parents[2] / "examples/burgers_pinn.py"


def test_the_exact_solution_has_the_known_slope_at_the_front():
    # A standard check for this problem: the slope at x = 0 is steepest, -152.005, at t = 1.6037 / pi.
    u = runpy.run_path(EXAMPLE)["cole_hopf"](np.array([1e-6]), np.array([1.6037 / np.pi]))
    np.testing.assert_allclose(u / 1e-6, -152.005, rtol=1e-5)


def test_it_trains_to_one_percent(tmp_path):
    printed = run_python(EXAMPLE, "--plot", tmp_path / "plot.png")
    assert float(printed.split()[-1]) < 1e-2
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
