"""Work that is shared between processes, with Dask and with MPI."""

import re
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest
import suanzi as sz
from numpy.testing import assert_allclose
from support.processes import TESTS, run_script

EXAMPLES = TESTS.parent.parent / "examples"


@pytest.mark.parametrize("method", ["plain", "sobol"])
def test_a_dask_cluster_gives_the_same_bits_though_a_worker_is_killed(method, tmp_path):
    printed = run_script(f"""
        import logging, os, signal
        import suanzi as sz
        from distributed import Client, LocalCluster

        home, calls = os.getpid(), {str(tmp_path / "calls")!r}

        def f(x):
            if os.getpid() != home:
                with open(calls, "ab", buffering=0) as log:
                    log.write(b".")
                    if log.tell() == 100:
                        os.kill(os.getpid(), signal.SIGKILL)
            return sz.exp(-sz.sum(x * x, 1))

        def bits(executor):
            found = sz.integrate.monte_carlo(f, [(0, 1)] * 3, 3_000_001, 7, {method!r}, executor)
            return [float(part).hex() for part in found]

        options = dict(host="127.0.0.1", dashboard_address=None, silence_logs=logging.CRITICAL)
        with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
            before = set(client.run(os.getpid).values())
            print(bits(client.get_executor()) == bits(None), len(before - set(client.run(os.getpid).values())))
    """)
    assert printed == "True 1"


def under_mpi(*arguments):
    command = [Path(sys.executable).with_name("mpirun"), "-n", "2", "-genv", "SUANZI_NUM_THREADS", "1", sys.executable]
    return subprocess.run(
        [*command, *arguments], cwd=EXAMPLES, check=True, stdout=subprocess.PIPE, text=True, timeout=200
    ).stdout


def test_two_mpi_processes_find_the_gradient_of_one(tmp_path, monkeypatch):
    source = f"""
        import numpy as np, burgers_mpi
        shared = burgers_mpi.SharedLoss(301)
        np.save(f"{tmp_path}/{{burgers_mpi.WORLD.rank}}", np.hstack(shared.value_and_grad(shared.start)))
    """
    under_mpi("-c", dedent(source))
    monkeypatch.syspath_prepend(EXAMPLES)
    from burgers_pinn import collocation_points, initial_weights, loss

    value, gradients = sz.value_and_grad(loss)(initial_weights(), collocation_points(301))
    for rank in range(2):
        assert_allclose(
            np.load(tmp_path / f"{rank}.npy"), np.hstack([value, sz.tree.ravel(gradients)[0]]), 1e-10, 1e-14
        )


def test_the_mpi_example_trains():
    first, second = map(float, re.findall(r"loss (\S+)", under_mpi("burgers_mpi.py", "--points=300", "--steps=1000")))
    assert second < first < 0.5
