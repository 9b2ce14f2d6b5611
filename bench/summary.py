"""Prints the tables of the sweep, and lists its ties and losses: python -m bench.summary RECORD.json docs/behind.csv"""

import csv
import json
import re
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean

from bench.interfaces import INTERFACES
from bench.measure import LIMIT, Times, speedup
from bench.workload import OURS, TIE

SIZES = ("10", "1K", "1M", "30M")
LAYOUTS = ("dense", "transposed", "sliced", "broadcast", "thin")
PYTHON = "python"

type Calls = dict[str, dict[str, float]]  # speedups, by call and then by interface


def calls_of(record: Times) -> Calls:
    calls: Calls = defaultdict(dict)
    for name, times in record.items():
        call, _, interface = name.rpartition("/")
        if name.startswith("every/") and (ratio := speedup(times)):
            calls[call if interface in INTERFACES else name][interface if interface in INTERFACES else PYTHON] = ratio
    return calls


def print_table(corner: str, rows: tuple[str, ...], cell: Callable[[str, str], str]) -> None:
    print(f"| {corner} | {' | '.join(SIZES)} |\n|---|{'--:|' * len(SIZES)}")
    for row in rows:
        print(f"| {row} | {' | '.join(cell(row, size) for size in SIZES)} |")
    print()


def standing(ratios: list[float]) -> str:
    """The geometric mean, and the losses among so many rows."""
    return (
        f"{geometric_mean(ratios):.2f} ({sum(each < 1 / TIE for each in ratios)} of {len(ratios):,})" if ratios else ""
    )


def main(record_path: str, list_path: str) -> None:
    record: Times = json.loads(Path(record_path).read_text())
    calls = calls_of(record)

    def of_interface(interface: str, size: str) -> str:
        return standing(
            [row[interface] for call, row in calls.items() if call.endswith(f"/{size}") and interface in row]
        )

    def named(layout: str, size: str) -> list[str]:
        return [call for call in calls if re.fullmatch(rf"every/[^/]+/[^/]+/{layout}(-\w+)?/{size}", call)]

    def beside_copy(layout: str, size: str) -> str:
        ratios = [record[call][OURS] / record[call][LIMIT] for call in named(layout, size) if LIMIT in record[call]]
        return (
            f"{geometric_mean(ratios):.2f} ({sum(each > TIE for each in ratios)} of {len(ratios):,})" if ratios else ""
        )

    def of_the_rest(_: str, size: str) -> str:
        return standing([calls[call][PYTHON] for call in named("[^/]+", size) if LIMIT not in record[call]])

    print_table("Interface", (PYTHON, *INTERFACES), of_interface)
    print_table("Layout", LAYOUTS, lambda layout, size: standing([calls[call][PYTHON] for call in named(layout, size)]))
    print_table("Of a copy's time", tuple(layout for layout in LAYOUTS if layout != "broadcast"), beside_copy)
    print_table("Not bound by memory", ("all",), of_the_rest)

    with Path(list_path).open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(("row", PYTHON, *INTERFACES))
        for call, row in sorted(calls.items(), key=lambda item: min(item[1].values())):
            if min(row.values()) < TIE:
                cells = (f"{row[each]:.2f}" if each in row else "" for each in (PYTHON, *INTERFACES))
                writer.writerow((call.removeprefix("every/"), *cells))


if __name__ == "__main__":
    main(*sys.argv[1:])
