"""Prints, for each row: our time, the fastest peer's, the limit, the ratios, and whether the target is met."""

import argparse
import json
import math
import re
import statistics
from pathlib import Path

from bench import calculus, derivatives, fourier, kinds, linalg, operators, recorded, targets
from bench.libraries import LIBRARIES
from bench.measure import LIMIT, Settings, Times, fastest_peer, measure, speedup
from bench.workload import OURS, Workload

# A new family of rows is a module with a `workloads` function, listed here.
FAMILIES = [targets, derivatives, fourier, linalg, calculus, kinds, operators]
ROW = "| {:<44} | {:>9} | {:>9} | {:<8} | {:>7} | {:>8} | {:>8} | {:<10} | {:<6} |"
HEADINGS = ("Workload", "Ours, us", "Peer, us", "Peer", "Speedup", "Limit", "Of limit", "Target", "Met")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("filter", nargs="?", default="^(?!every/)", help="a regular expression for rows; `every/` is the long sweep")
    add("--list", action="store_true", help="name the rows, and time nothing")
    add("--peers", default=",".join(LIBRARIES), help="a list, from: %(default)s")
    add("--rounds", type=int, default=5, help="turns that each library gets (default %(default)s)")
    add("--milliseconds", type=float, default=10, help="time spent on a row in each turn (default %(default)s)")
    add("--settled", type=float, default=math.inf, help="a speedup past which a row has no further rounds")
    add("--rotate", action="store_true", help="pair each dtype with one layout, in place of all of them")
    add("--seed", type=int, default=0, help="draws the values, and the sweep's odd sizes")
    add("--record", type=Path, help="a JSON file of times to update, which also supplies those of peers left out")
    return parser.parse_args()


def figure(microseconds: float) -> str:
    return f"{microseconds:,.0f}" if microseconds >= 100 else f"{microseconds:.3g}"


def report(workload: Workload, times: dict[str, float]) -> bool:
    """Prints a row, and says whether it misses its target."""
    ours, limit, target = times[OURS], times.get(LIMIT), workload.target
    fastest = fastest_peer(times)
    beside_peer = (figure(times[fastest]), fastest, f"{times[fastest] / ours:.2f}") if fastest else ("", "", "")
    beside_limit = (figure(limit), f"{ours / limit:.2f}") if limit else ("", "")
    misses = bool((fastest and times[fastest] / ours < target.speedup) or (limit and ours / limit > target.of_limit))
    verdict = "MISSED" if misses else "yes" if str(target) and (fastest or not target.speedup) else ""
    print(ROW.format(workload.name, figure(ours), *beside_peer, *beside_limit, str(target), verdict), flush=True)
    return misses


def main() -> None:
    arguments = parse_arguments()
    rows = [row for family in FAMILIES for row in family.workloads(arguments.seed)]
    rows = [row for row in rows if re.search(arguments.filter, row.name)]
    if arguments.rotate:
        rows = recorded.in_rotation(rows, arguments.seed)
    if not rows:
        raise SystemExit(f"no row matches {arguments.filter!r}; --list names them")
    if arguments.list:
        print(*(row.name for row in rows), sep="\n")
        return
    settings = Settings(
        libraries=[name for name in LIBRARIES if name in (OURS, *arguments.peers.split(","))],
        rounds=arguments.rounds,
        seconds=arguments.milliseconds / 1000,
        seed=arguments.seed,
        settled=arguments.settled,
    )
    record: Times = json.loads(arguments.record.read_text()) if arguments.record and arguments.record.exists() else {}
    print(ROW.format(*HEADINGS), ROW.format(*["---"] * len(HEADINGS)), sep="\n")
    missed = 0
    timed = []
    try:
        for row, times in measure(rows, settings):
            timed.append(row.name)
            record[row.name] = record.get(row.name, {}) | times
            missed += report(row, record[row.name])
    finally:
        if arguments.record:
            arguments.record.write_text(json.dumps(record))
    print(f"\n{missed} of {len(timed)} rows miss their targets.")
    speedups = [ratio for name in timed if (ratio := speedup(record[name]))]
    if speedups:
        print(f"The geometric mean of the speedups is {statistics.geometric_mean(speedups):.2f}.")
    print("Versions:", ", ".join(f"{name} {version}" for name, version in settings.versions.items()))
    if settings.disagreements:
        raise SystemExit("\n".join(settings.disagreements))


if __name__ == "__main__":
    main()
