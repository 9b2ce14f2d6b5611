"""Threads, signals, forks and the end of the process."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import suanzi as sz
from support.processes import run_script
from support.values import assert_same_bits

DIGESTS = """
    import hashlib, numpy as np, suanzi as sz
    rng = np.random.default_rng(0)
    print(sz.thread_count())
    for dtype in ("float16", "float32", "complex128"):
        x = sz.asarray(rng.normal(size=(37, 301, 67)), dtype)
        rows = rng.integers(0, 37, 500)
        results = [x.sum(axis) for axis in (None, 0, 1, 2, (0, 1), (0, 2))] + [
            x[::-1, ::2].T.mean(), x.var(1), x.reshape(-1, 1).sum(0), (1 + x / 100).prod(1), x.cumsum(), x.cumsum(1),
            sz.elu(x.real), sz.tanh(x.T) * x.T, sz.pad(x, 3, "reflect"), x.T.copy(), x[x.real > 0], x[0] @ x[1].T,
            x[:, :9].at[rows].add(x[0, :9]), x[:, 0].at[rows].set(x.reshape(-1, 67)[:500]), sz.linalg.norm(x),
            sz.random.normal(300_000, dtype=dtype, seed=1),
        ]
        print(*(hashlib.sha256(result.tobytes()).hexdigest()[:12] for result in results))
"""


def test_the_thread_count_does_not_change_any_bit():
    outputs = {count: run_script(DIGESTS, SUANZI_NUM_THREADS=count).split() for count in ("1", "2", "5")}
    for count, output in outputs.items():
        assert output == [count, *outputs["1"][1:]]


def test_threads_may_call_at_once(rng):
    x = sz.asarray(rng.normal(size=(300, 500)))

    def work(row):
        return (sz.elu(x[row:]) * np.asarray(x)[row]).sum(0)

    with ThreadPoolExecutor(6) as pool:
        for row, got in enumerate(pool.map(work, range(200))):
            assert_same_bits(got, work(row))


LARGE = sz.ones((700, 700))


@pytest.mark.parametrize(
    "call",
    [
        lambda: sz.exp(LARGE),
        lambda: LARGE[:, :1] + LARGE[0],
        lambda: LARGE.T.reshape(-1),
        lambda: LARGE.astype(sz.float32),
        lambda: LARGE[[0] * 700],
        lambda: sz.ones((700, 700)),
        lambda: sz.eye(700),
        lambda: sz.pad(LARGE[:1, :1], 350),
    ],
)
def test_large_calls_let_other_threads_run(call):
    # With this interval the other thread runs only when this one gives the lock away.
    interval, go, ran = sys.getswitchinterval(), threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    other.start()
    sys.setswitchinterval(1000)
    try:
        go.set()
        for _ in range(5000):
            call()
            if ran:
                break
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


@pytest.mark.parametrize(
    ("call", "shape"),
    [
        ("sz.sum(windows", ()),
        ("sz.std(windows, 1", 2**17),
        ("sz.matmul(windows[:1024], windows[:1024].T", (1024, 1024)),
    ],
)
def test_ctrl_c_stops_a_long_call(call, shape):
    # Each call would take many seconds. Some of `out` is still unwritten if it stopped early.
    printed = run_script(f"""
        import signal, numpy as np, suanzi as sz
        windows = sz.asarray(np.lib.stride_tricks.sliding_window_view(np.ones(2**21 + 2**17 - 1, np.float32), 2**21))
        out = sz.full({shape}, sz.nan, sz.float32)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        try:
            {call}, out=out)
        except KeyboardInterrupt:
            print(sz.isnan(out).any(), sz.ones((1000, 1000)).sum())
    """)
    assert printed == "True 1000000.0"


def test_a_forked_child_can_compute():
    assert (
        run_script("""
        import os, suanzi as sz
        x = sz.ones(2**21)
        x.sum()
        if (child := os.fork()) == 0:
            os._exit(int((x + x).sum() != 2**22))
        print(os.waitpid(child, 0)[1])
    """)
        == "0"
    )


def test_the_process_ends_cleanly_with_tensors_alive_and_threads_at_work():
    assert (
        run_script("""
        import sys, threading, numpy as np, suanzi as sz
        sys.kept = [sz.asarray(np.ones(3)), np.asarray(sz.ones(3)), sz.asarray(np.ones(3)).__dlpack__()]
        started = threading.Barrier(4)
        def work():
            x = np.ones(100_000)
            started.wait()
            while True:
                sz.exp(x)
        for _ in range(3):
            threading.Thread(target=work, daemon=True).start()
        started.wait()
        print("done")
    """)
        == "done"
    )


def test_a_foreign_thread_may_drop_the_last_reference_to_an_array():
    assert (
        run_script("""
        import ctypes, weakref, numpy as np, suanzi as sz
        array = np.ones(3)
        alive = weakref.ref(array)
        capsule = ctypes.py_object(sz.asarray(array).__dlpack__(max_version=(1, 0)))
        del array
        # Take the capsule as a consumer in C would, and call its deleter on a thread that Python has never seen.
        ctypes.pythonapi.PyCapsule_GetPointer.restype = ctypes.POINTER(ctypes.c_void_p)
        managed = ctypes.pythonapi.PyCapsule_GetPointer(capsule, b"dltensor_versioned")
        used = b"used_dltensor_versioned"
        ctypes.pythonapi.PyCapsule_SetName(capsule, used)
        libc, thread = ctypes.CDLL(None), ctypes.c_void_p()
        libc.pthread_create(ctypes.byref(thread), None, ctypes.c_void_p(managed[2]), managed)
        libc.pthread_join(thread, None)
        print(alive() is None)
    """)
        == "True"
    )
