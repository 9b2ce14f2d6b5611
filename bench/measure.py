"""Runs the libraries in turns, and checks that they agree."""

import statistics
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from bench.worker import Outcome, Worker
from bench.workload import OURS, Workload

LIMIT = "limit"
NATIVE_PROGRAM = Path(__file__).parents[1] / "build/release/bench/suanzi_bench"
BATCH_BYTES = 1200 << 20  # of inputs, in each library's process
TOLERANCES = {"bfloat16": 3e-2, "float16": 5e-3, "float32": 2e-4, "complex64": 2e-4}

type Times = dict[str, dict[str, float]]  # microseconds, by row and then by library


@dataclass
class Settings:
    libraries: list[str]
    rounds: int
    seconds: float
    seed: int
    versions: dict[str, str] = field(default_factory=dict)


def batches(workloads: list[Workload]) -> Iterator[list[Workload]]:
    batch: list[Workload] = []
    for workload in workloads:
        distinct = {spec for member in (*batch, workload) for spec in member.inputs.items()}
        if batch and (sum(array.nbytes for _, array in distinct) > BATCH_BYTES or len(batch) == 300):
            yield batch
            batch = []
        batch.append(workload)
    yield batch


def require_agreement(workload: Workload, peer: str, ours: list[Outcome], theirs: list[Outcome]) -> None:
    for own, other in zip(ours, theirs, strict=True):
        label = f"{workload.name}: Suanzi and {peer} disagree"
        np.testing.assert_equal(own.shape, other.shape, label)
        if workload.compares_values:
            tolerance = workload.tolerance or TOLERANCES.get(own.dtype, 1e-9)
            typical = np.median(np.abs(np.nan_to_num(other.values))) if other.values.size else 0
            np.testing.assert_allclose(own.values, other.values, tolerance, tolerance * typical, err_msg=label)


def time_natively(requests: dict[str, str], seconds: float) -> dict[str, float]:
    distinct = sorted(set(requests.values()))
    if not distinct:
        return {}
    printed = subprocess.run([NATIVE_PROGRAM, str(seconds), *distinct], check=True, stdout=subprocess.PIPE).stdout
    times = dict(zip(distinct, map(float, printed.split()), strict=True))
    return {name: times[request] for name, request in requests.items()}


def prepare(batch: list[Workload], workers: dict[str, Worker]) -> None:
    outcomes = {
        library: worker.call("prepare", [each for each in batch if library in each.code])
        for library, worker in workers.items()
    }
    ours = outcomes.pop(OURS)
    for peer, theirs in outcomes.items():
        unlike = []
        for workload in (each for each in batch if each.name in theirs):
            own, other = ours[workload.name], theirs[workload.name]
            if workload.peers_may_lack_it and [each.dtype for each in own] != [each.dtype for each in other]:
                unlike.append(workload.name)
            else:
                require_agreement(workload, peer, own, other)
        workers[peer].call("drop", unlike)


def time_rounds(batch: list[Workload], workers: dict[str, Worker], settings: Settings) -> Times:
    limits = {each.name: each.limit for each in batch if each.limit}
    natives = {each.name: each.native for each in batch if each.native}
    samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    turns = [*workers, LIMIT]
    for _ in range(settings.rounds):
        for turn in turns:
            if turn == LIMIT:
                times = time_natively(limits, settings.seconds)
            else:
                times = workers[turn].call("time", settings.seconds)
            if turn == OURS:
                times |= time_natively(natives, settings.seconds)
            for name, time in times.items():
                samples[name][turn].append(time)
        turns.reverse()
    return {name: {turn: statistics.median(each) for turn, each in row.items()} for name, row in samples.items()}


def measure(workloads: list[Workload], settings: Settings) -> Iterator[tuple[Workload, dict[str, float]]]:
    """Each workload with its times. Fills in the settings' versions."""
    with ExitStack() as stack:
        workers = {}
        for library in settings.libraries:
            if any(library in workload.code for workload in workloads):
                workers[library] = stack.enter_context(closing(Worker(library, settings.seed)))
                settings.versions[library] = workers[library].call("version")
        for batch in batches(workloads):
            prepare(batch, workers)
            times = time_rounds(batch, workers, settings)
            yield from ((workload, times[workload.name]) for workload in batch)
