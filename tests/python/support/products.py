"""What the tests of products, norms and random numbers share."""

import numpy as np

from support.layouts import WRITABLE, place
from support.processes import run_script

FULL_PRECISION = ["float32", "float64", "complex64", "complex128"]


def small_integers(rng, shape, dtype):
    """Values whose products and sums are exact in every dtype, whatever their order."""
    values = rng.integers(-3, 4, shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.integers(-3, 4, shape)
    return np.asarray(values).astype(dtype)


def scattered(rng, values, device):
    """A tensor of the values in a random layout, most often a dense one."""
    return place(values, rng.choice([*WRITABLE, "dense", "dense", "transposed"]), device, as_tensor=True).view


def digest_under(expressions, **variables):
    """A hash of the bytes of some results, computed in a new process with the given environment variables."""
    script = f"""
        import hashlib, numpy as np, suanzi as sz
        rng = np.random.default_rng(0)
        def floats(*shape): return rng.random(shape, np.float32)
        results = [{" ".join(expressions.split())}]
        print(hashlib.sha256(b"".join(np.asarray(result).tobytes() for result in results)).hexdigest())
    """
    return run_script(script, **variables)
