"""The CUDA back end without a GPU. NVRTC compiles each kernel for sm_90, and an emulator runs its source."""

import os
from pathlib import Path

import numpy as np
import pytest
import suanzi as sz
from records import RECORDS
from support.processes import run_script
from support.running import Trial, arguments_of, noting

GPU = "cuda:0"
EMULATOR = Path(sz.__file__).parents[2] / "gpu-emulator"
SHARES = 4

pytestmark = pytest.mark.skipif(not EMULATOR.is_dir(), reason="there is no CUDA toolkit")


def run_emulated(call):
    """In a process that loads the emulator in place of NVIDIA's libraries."""
    folders = os.pathsep.join(filter(None, [str(EMULATOR), os.environ.get("LD_LIBRARY_PATH")]))
    run_script(f"import test_cuda_emulated; test_cuda_emulated.{call}", LD_LIBRARY_PATH=folders)


def check_records(share):
    rng, trials = np.random.default_rng(share), []
    for record in RECORDS[share * len(RECORDS) // SHARES : (share + 1) * len(RECORDS) // SHARES]:
        dtype = next(name for name in ("float32", "int32", "complex64", *record.dtypes) if name in record.dtypes)
        trials.append(Trial(record, dtype, arguments_of(record, record.samples[0], dtype, rng), GPU))
    # Nothing is read until all have been queued, so that the host's compiler takes many kernels at once.
    for trial, result in [(trial, trial.run()) for trial in trials]:
        with noting(trial.record.name):
            trial.check(result)


@pytest.mark.parametrize("share", range(SHARES))
def test_every_record_gives_its_reference(share):
    run_emulated(f"check_records({share})")


def check_rewritten_kernels():
    a = (np.arange(2 * 5 * 7) * 37).astype("int8").reshape(2, 5, 7)
    x = sz.asarray(a, device=GPU)
    results = [x @ x[0].T, sz.roll(x, (2, -3), (1, 2)), sz.max(sz.broadcast_to(x[0, 0], (4, 3, 7)), 1)]
    wanted = [a @ a[0].T, np.roll(a, (2, -3), (1, 2)), np.broadcast_to(a[0, 0], (4, 7))]
    for result, want in zip(results, wanted, strict=True):
        np.testing.assert_array_equal(np.asarray(result), want)


def test_integer_products_rolls_and_repeated_results():
    run_emulated("check_rewritten_kernels()")
