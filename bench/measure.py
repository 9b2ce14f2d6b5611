"""Runs the libraries in turns, and checks that they agree."""

import math
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from bench.worker import Outcome, Worker
from bench.workload import OURS, SAME_BYTES, Workload, copying, dtype_named

LIMIT = "limit"
LIMITS_PROGRAM = Path(__file__).parents[1] / "build/release/bench/suanzi_bench_limits"
BATCH_BYTES = 1200 << 20  # of inputs, in each library's process
TOLERANCES = {"bfloat16": 3e-2, "float16": 5e-3, "float32": 2e-4, "complex64": 2e-4}

type Times = dict[str, dict[str, float]]  # microseconds, by row and then by library


@dataclass
class Settings:
    libraries: list[str]
    rounds: int
    seconds: float
    seed: int
    # A row that leads by this much has no further rounds.
    settled: float
    versions: dict[str, str] = field(default_factory=dict)
    disagreements: list[str] = field(default_factory=list)


def fastest_peer(times: dict[str, float]) -> str | None:
    return min(times.keys() - {OURS, LIMIT}, key=times.__getitem__, default=None)


def speedup(times: dict[str, float]) -> float | None:
    return times[peer] / times[OURS] if (peer := fastest_peer(times)) else None


def batches(workloads: list[Workload]) -> Iterator[list[Workload]]:
    batch: list[Workload] = []
    held: dict[object, int] = {}
    for workload in workloads:
        needs: dict[object, int] = {spec: spec[1].nbytes for spec in workload.inputs.items()}
        # These interfaces keep a result, or a copy of the inputs.
        if workload.native and workload.native.interface in ("aclnn", "ge"):
            needs[workload.name] = sum(needs.values())
        is_full = sum((held | needs).values()) > BATCH_BYTES or len(batch) >= 300
        if batch and is_full and (workload.code, workload.inputs) != (batch[-1].code, batch[-1].inputs):
            yield batch
            batch, held = [], {}
        batch.append(workload)
        held |= needs
    yield batch


def require_agreement(workload: Workload, peer: str, ours: list[Outcome], theirs: list[Outcome]) -> None:
    for own, other in zip(ours, theirs, strict=True):
        label = f"{workload.name}: Suanzi and {peer} disagree"
        np.testing.assert_equal(own.shape, other.shape, label)
        if workload.compares_values:
            tolerance = workload.tolerance or TOLERANCES.get(own.dtype, 1e-9)
            typical = np.median(np.abs(np.nan_to_num(other.values))) if other.values.size else 0
            np.testing.assert_allclose(own.values, other.values, tolerance, tolerance * typical, err_msg=label)


def time_limits(requests: dict[str, str], seconds: float) -> dict[str, float]:
    distinct = sorted(set(requests.values()))
    if not distinct:
        return {}
    printed = subprocess.run([LIMITS_PROGRAM, str(seconds), *distinct], check=True, stdout=subprocess.PIPE).stdout
    times = dict(zip(distinct, map(float, printed.split()), strict=True))
    return {name: times[request] for name, request in requests.items()}


@cache
def usual_time(limit: str) -> float:
    return statistics.median(time_limits({"": limit}, 0.01)[""] for _ in range(3))


def time_of_same_bytes(workload: Workload, results: list[Outcome]) -> float:
    """Scaled from the nearest power of two, which is timed once for a whole run."""
    written = sum(math.prod(each.shape) * dtype_named(each.dtype).itemsize for each in results)
    moved = sum(array.nbytes for array in workload.inputs.values()) + written
    nearest = 1 << max(round(math.log2(moved + 1)), 12)
    return usual_time(copying(nearest, 0) if written * 8 < moved else copying(0, nearest)) * moved / nearest


def prepare(batch: list[Workload], workers: dict[str, Worker], settings: Settings) -> dict[str, list[Outcome]]:
    """Suanzi's results, for the rows that it can run."""
    # Nothing is timed meanwhile, except by the planners of FFTW and the compilers, whose rows take turns.
    is_eager = all(row.code.keys() <= {OURS, "numpy", "scipy", "torch"} for row in batch)
    rows = {name: [row for row in batch if name in row.code] for name in workers}
    outcomes: dict[str, dict[str, list[Outcome]]] = {}
    for together in [list(workers)] if is_eager else [[name] for name in workers]:
        replies = {name: workers[name].start("prepare", rows[name]) for name in together}
        outcomes |= {name: reply() for name, reply in replies.items()}
    ours = outcomes.pop(OURS)
    for peer, theirs in outcomes.items():
        unlike, agreed = [name for name in theirs if name not in ours], set()
        for row in (row for row in batch if row.name in theirs and row.name in ours):
            own, other = ours[row.name], theirs[row.name]
            if row.peers_may_lack_it and [each.dtype for each in own] != [each.dtype for each in other]:
                unlike.append(row.name)
            elif id(own) not in agreed:
                try:
                    require_agreement(row, peer, own, other)
                except AssertionError as error:
                    settings.disagreements.append(str(error))
                agreed.add(id(own))
        workers[peer].call("drop", unlike)
    return ours


def time_rounds(batch: list[Workload], workers: dict[str, Worker], settings: Settings) -> Times:
    limits = {each.name: each.limit for each in batch if each.limit not in ("", SAME_BYTES)}
    samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    turns = [*workers, LIMIT]
    for _ in range(settings.rounds):
        for turn in turns:
            seconds = settings.seconds
            times = time_limits(limits, seconds) if turn == LIMIT else workers[turn].call("time", seconds)
            for name, time in times.items():
                samples[name][turn].append(time)
        turns.reverse()
        medians = {name: {turn: statistics.median(row[turn]) for turn in row} for name, row in samples.items()}
        settled = [name for name, row in medians.items() if (speedup(row) or math.inf) > settings.settled]
        for worker in workers.values():
            worker.call("drop", settled)
    return medians


def measure(workloads: list[Workload], settings: Settings) -> Iterator[tuple[Workload, dict[str, float]]]:
    """Each workload with its times. Fills in the settings' versions and disagreements."""
    with ExitStack() as stack:
        workers = {}
        for library in settings.libraries:
            if any(library in workload.code for workload in workloads):
                workers[library] = stack.enter_context(closing(Worker(library, settings.seed)))
                settings.versions[library] = workers[library].call("version")
        for batch in batches(workloads):
            results = prepare(batch, workers, settings)
            times = time_rounds(batch, workers, settings)
            for row in (row for row in batch if row.name in results):
                if row.limit == SAME_BYTES:
                    times[row.name][LIMIT] = time_of_same_bytes(row, results[row.name])
                yield row, times[row.name]
