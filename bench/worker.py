"""One library in a process of its own."""

import multiprocessing
import statistics
import time
import timeit
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.interfaces import NativeTimer
from bench.libraries import LIBRARIES, Library
from bench.workload import OURS, Workload

SAMPLES = 5
# A call that takes so long is timed once, and one that takes a hundredth of that once more.
SLOW_SECONDS = 0.3

type Timer = timeit.Timer | NativeTimer


@dataclass(frozen=True)
class Outcome:
    """Enough of a result to compare it with another library's."""

    shape: tuple[int, ...]
    dtype: str
    values: NDArray[Any]


def leaves(result: Any) -> list[Any]:
    if isinstance(result, dict):
        result = [result[key] for key in sorted(result)]
    return [leaf for part in result for leaf in leaves(part)] if isinstance(result, list | tuple) else [result]


def outcome_of(array: NDArray[Any]) -> Outcome:
    picks = np.linspace(0, array.size - 1, min(array.size, 2003)).astype(np.int64)
    return Outcome(array.shape, array.dtype.name, array.flat[picks].astype(np.complex128))


def microseconds(timer: Timer, seconds: float) -> float:
    """The median time of a call, from samples that together last about `seconds`. A slow call is made only once."""
    calls = 1
    while (spent := timer.timeit(calls)) < seconds / SAMPLES / 2:
        calls *= 2
    if spent > SLOW_SECONDS:
        return spent / calls * 1e6
    return (
        statistics.median(
            timer.timeit(calls) for _ in range(1 if spent > max(seconds, SLOW_SECONDS / 100) else SAMPLES)
        )
        / calls
        * 1e6
    )


def wait_until_idle() -> None:
    """A pool's threads spin for a while after their last job, and would slow the next library."""
    for _ in range(200):
        before = time.process_time()
        time.sleep(0.01)
        if time.process_time() - before < 0.002:
            return


class Session:
    def __init__(self, name: str, seed: int) -> None:
        self.name, self.seed = name, seed
        self.library: Library = LIBRARIES[name]()  # type: ignore[operator]
        self.timers: dict[str, Timer] = {}

    def version(self) -> str:
        return self.library.version

    def prepare(self, workloads: list[Workload]) -> dict[str, list[Outcome]]:
        self.timers.clear()
        made: dict[object, NDArray[Any]] = {}
        outcomes = {}
        # Rows that differ only in Suanzi's interface are neighbours, and share the rest.
        for _, group in groupby(workloads, lambda row: (row.code[self.name], row.setup, row.inputs)):
            rows = list(group)
            for spec in rows[0].inputs.items():
                if spec not in made:
                    made[spec] = spec[1].make(self.seed + 1000 * sum(spec[0].encode()))
            outcomes |= self.prepare_alike(rows, {spec[0]: made[spec] for spec in rows[0].inputs.items()})
        return outcomes

    def prepare_alike(self, rows: list[Workload], arrays: dict[str, NDArray[Any]]) -> dict[str, list[Outcome]]:
        first = rows[0]
        try:
            statement, names = self.library.prepare(first, first.code[self.name], arrays)
            result = eval(statement, names)
            results = [self.library.to_numpy(leaf) for leaf in leaves(names.get("out", result))]
        except Exception as error:
            if first.peers_may_lack_it and self.name != OURS:
                return {}
            error.add_note(f"in {self.name}'s code for {first.name}")
            raise
        outcome = [outcome_of(array) for array in (first.comparable(*results) if first.comparable else results)]
        inputs = [array for name, array in arrays.items() if name != "out"]
        in_python = timeit.Timer(statement, globals=names)
        for row in rows:
            if timer := NativeTimer(row.native, inputs, results[0]) if row.native and self.name == OURS else in_python:
                self.timers[row.name] = timer
        return {row.name: outcome for row in rows if row.name in self.timers}

    def drop(self, names: list[str]) -> None:
        for name in names:
            self.timers.pop(name, None)

    def time(self, seconds: float) -> dict[str, float]:
        times = {timer: microseconds(timer, seconds) for timer in dict.fromkeys(self.timers.values())}
        return {name: times[timer] for name, timer in self.timers.items()}


def serve(name: str, seed: int, driver: Connection) -> None:
    np.seterr(all="ignore")
    warnings.simplefilter("ignore")
    session = Session(name, seed)
    while True:
        method, *arguments = driver.recv()
        reply = getattr(session, method)(*arguments)
        wait_until_idle()
        driver.send(reply)


class Worker:
    """Calls the methods of a Session in another process."""

    def __init__(self, name: str, seed: int) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, other_end = context.Pipe()
        self.process = context.Process(target=serve, args=(name, seed, other_end))
        self.process.start()
        other_end.close()

    def start(self, method: str, *arguments: object) -> Callable[[], Any]:
        """Returns what waits for the reply."""
        self.connection.send((method, *arguments))
        return self.connection.recv

    def call(self, method: str, *arguments: object) -> Any:
        return self.start(method, *arguments)()

    def close(self) -> None:
        self.process.terminate()
        self.process.join()
